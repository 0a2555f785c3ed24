"""An instance's browser profile in the data folder. One process at a time can use it, so they take turns."""

import asyncio
import contextlib
import hashlib
import re
import time
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any

import msgspec
from playwright.async_api import BrowserContext, Error

from webapp.database import folder, processes
from webapp.errors import Refusal
from webapp.values import quoted

if TYPE_CHECKING:
    from filelock import BaseFileLock

PATIENCE = 120  # seconds to wait for another process
_APP_COOKIE = re.compile(r"^scrubjay_\d+$")


class Profile:
    def __init__(self, instance: str) -> None:
        name = hashlib.sha256(instance.encode()).hexdigest()[:16]  # any name is safe, whatever the file system
        self.instance = instance
        self.folder = folder.path("browser", name)
        self._jar = self.folder / "cookies.json"
        self._saved = b""
        self._holder = processes.file_lock(f"browser-{name}")
        self._next_in_line = processes.file_lock(f"browser-{name}-next")

    @contextlib.asynccontextmanager
    async def held(self, patience: float = PATIENCE) -> AsyncIterator[None]:
        deadline = time.monotonic() + patience
        await self._take(self._next_in_line, deadline)
        try:
            await self._take(self._holder, deadline)
        finally:
            self._next_in_line.release()
        try:
            yield
        finally:
            self._holder.release()

    def is_wanted(self) -> bool:
        """Whether another process is waiting for it."""
        if not processes.try_to_lock(self._next_in_line):
            return True
        self._next_in_line.release()
        return False

    def busy(self) -> Refusal:
        return Refusal(
            f"The browser of the instance {quoted(self.instance)} is in use. "
            "Let its other runs end, close its Sign in window, and try again."
        )

    async def _take(self, lock: "BaseFileLock", deadline: float) -> None:
        while not processes.try_to_lock(lock):
            if time.monotonic() > deadline:
                raise self.busy()
            await asyncio.sleep(0.05)

    # A browser drops session cookies when it closes, and its newest others when it crashes. So a copy is kept.

    async def save_cookies(self, context: BrowserContext) -> None:
        cookies = await context.cookies()
        if not cookies and not context.pages:
            return  # a browser that is quitting after its last window says that it has none
        if any(_APP_COOKIE.match(cookie["name"]) for cookie in cookies):
            # Someone opened the app itself here. Pages on any port of its host would be sent its cookie.
            await context.clear_cookies(name=_APP_COOKIE)
            cookies = await context.cookies()
        if (content := msgspec.json.encode(cookies)) != self._saved:
            draft = self._jar.with_suffix(".new")
            draft.write_bytes(content)
            draft.replace(self._jar)
            self._saved = content

    async def restore_cookies(self, context: BrowserContext) -> None:
        try:
            saved: list[Any] = msgspec.json.decode(self._jar.read_bytes(), type=list[dict[str, Any]])
        except (FileNotFoundError, msgspec.DecodeError):
            return
        present = set(map(_identity, await context.cookies()))
        for cookie in saved:
            if _identity(cookie) not in present:
                with contextlib.suppress(Error):  # one that the browser now rejects must not cost the others
                    await context.add_cookies([cookie])


def _identity(cookie: Any) -> tuple[str, ...]:
    return cookie["domain"], cookie["path"], cookie["name"], cookie["value"]
