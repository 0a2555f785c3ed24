"""This process's browsers, one for each profile in use, and the thread that they live on."""

import asyncio
import atexit
import threading
import time
from collections.abc import Coroutine
from concurrent.futures import Future
from pathlib import Path
from typing import Any, TypeVar

from webapp.nodes.browser.driving.browser import Browser
from webapp.nodes.browser.driving.profile import Profile

T = TypeVar("T")

MAX_IDLE = 2  # each takes a few hundred MiB

_browsers: dict[Path, Browser] = {}
_loop = asyncio.new_event_loop()
threading.Thread(target=_loop.run_forever, name="browser", daemon=True).start()


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    """The way in for other threads."""
    return asyncio.run_coroutine_threadsafe(work, _loop)


async def borrow(profile: Profile, *, visible: bool = False) -> Browser:
    """The profile's browser, started if need be. It stays until each borrower has called `leave`."""
    while (browser := _browsers.get(profile.folder)) and not browser.life.done():
        if not browser.is_closing and (browser.is_visible or not visible):
            break
        await close(profile)
    else:
        idle = sorted((one for one in _browsers.values() if _is_idle(one)), key=lambda one: -one.idle_since)
        for surplus in idle[MAX_IDLE:]:
            surplus.close()
        browser = _browsers[profile.folder] = Browser(profile, visible=visible)
    browser.users += 1
    return browser


async def close(profile: Profile, patience: float = 20) -> None:
    """Closes the profile's browser, once no run is using it."""
    if browser := _browsers.get(profile.folder):
        if not await _falls_idle(browser, patience):
            raise profile.busy()
        browser.close()
        await asyncio.wait([browser.life])


def _is_idle(browser: Browser) -> bool:
    return not (browser.users or browser.is_visible or browser.is_closing)


async def _falls_idle(browser: Browser, patience: float) -> bool:
    deadline = time.monotonic() + patience
    while browser.users and not browser.is_closing:
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(0.02)
    return True


@atexit.register
def close_all() -> None:
    """Lets the last clicks finish, and the browsers write their profiles."""

    async def close_one(browser: Browser) -> None:
        await _falls_idle(browser, 3)
        browser.close()
        await asyncio.wait([browser.life], timeout=10)

    for closing in [submit(close_one(browser)) for browser in list(_browsers.values())]:
        closing.result()
