"""The requests that a tab has under way, so that a step can wait for those that it caused."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from typing import Any

from playwright.async_api import BrowserContext, Error, Page, Request, Response

_BODY_SECONDS = 2  # after an answer's headers: a stream, or a body that the page does not read, never ends
_ROUNDS = 6  # of requests that follow on others: a page that polls is never quiet


class Traffic:
    def __init__(self, context: BrowserContext, pages: list[Page]) -> None:
        self.pending: set[Request] = set()
        self.rejected: dict[str, str] = {}  # the sendings that failed, as sentences, each with its address
        self._context = context
        self._pages = pages
        self._listeners: dict[Any, Callable[[Any], None]] = {
            "request": self._began,
            "response": self._answered,
            "requestfinished": lambda request: self.pending.discard(request),
            "requestfailed": self._failed,
        }
        for event, listener in self._listeners.items():
            self._context.on(event, listener)

    def stop(self) -> None:
        for event, listener in self._listeners.items():
            self._context.remove_listener(event, listener)

    def forget_earlier(self) -> None:
        self.pending.clear()
        self.rejected.clear()

    async def settle(self, seconds: float, *, pause_ms: int) -> bool:
        """Waits for the requests, and for those that follow within the pause. False if the time ran out."""
        deadline = time.monotonic() + seconds
        for _ in range(_ROUNDS):
            with contextlib.suppress(Error, TimeoutError):
                # Timed in the page, so that what it has begun by then is known here, however busy the computer is.
                pause = self._pages[-1].evaluate("ms => new Promise(done => setTimeout(done, ms))", pause_ms)
                await asyncio.wait_for(pause, 2)
            if not (awaited := set(self.pending)):
                break
            while awaited & self.pending and not all(page.is_closed() for page in self._pages):
                if time.monotonic() > deadline:
                    return False
                await asyncio.sleep(0.005)
        return True

    def _began(self, request: Request) -> None:
        # A new window's first request and a service worker's have no frame, so they may be this tab's.
        with contextlib.suppress(Error):
            if request.frame.page not in self._pages:
                return
        if request.resource_type not in ("eventsource", "media") and not request.url.endswith("/favicon.ico"):
            self.pending.add(request)

    def _answered(self, response: Response) -> None:
        request = response.request
        if request in self.pending:
            if response.status >= 400:
                self._reject(request, f"was answered with status {response.status}")
            ended = {request}
            with contextlib.suppress(Error):
                if request.is_navigation_request() and not request.frame.parent_frame:
                    # The old page's requests go with it, unannounced.
                    ended |= {old for old in self.pending if old.frame.page is request.frame.page}
            asyncio.get_running_loop().call_later(_BODY_SECONDS, self.pending.difference_update, ended)

    def _failed(self, request: Request) -> None:
        if request in self.pending:
            self.pending.remove(request)
            if "ABORTED" not in (request.failure or ""):
                self._reject(request, f"failed with {request.failure}")

    def _reject(self, request: Request, outcome: str) -> None:
        if request.method != "GET" and request.resource_type != "ping":
            self.rejected[f"The page's {request.method} to {request.url.partition('?')[0]} {outcome}."] = request.url
