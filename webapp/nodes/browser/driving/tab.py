"""One opened page, and the windows that clicks on it open."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, NamedTuple, TypeVar

from playwright.async_api import Dialog, Error, Page
from playwright.async_api import TimeoutError as PlaywrightTimeout

from webapp.database import vault
from webapp.errors import Refusal, Transient
from webapp.nodes.browser.driving.browser import Browser
from webapp.nodes.browser.driving.faults import NotYet, is_page_changing, network_cause
from webapp.nodes.browser.driving.traffic import Traffic
from webapp.nodes.outside.url import checked_url, host_of, named
from webapp.values import quoted

T = TypeVar("T")

REQUEST_SECONDS = 30  # the least that an action's requests are given
_EXTRAS_SECONDS = 3  # for a page's pictures and first data, which may never all come
_LINGER_SECONDS = 1  # a page may put off sending what was done on it


class Destination(NamedTuple):
    url: str
    seconds: float = 30
    any_status: bool = False


class Tab:
    def __init__(self, destination: Destination) -> None:
        self.destination = destination
        self.acted_at: float | None = None
        self.is_loaded = False
        self.notes: list[str] = []  # for the run view
        self._pages: list[Page] = []
        self._is_acting = False

    @property
    def page(self) -> Page:
        """The newest window that is still open."""
        return next((page for page in reversed(self._pages) if not page.is_closed()), self._pages[0])

    @property
    def is_open(self) -> bool:
        return bool(self._pages) and not self.page.is_closed()

    async def load(self, browser: Browser, page: Page) -> None:
        url, seconds, any_status = self.destination
        self._browser, self._pages = browser, []
        self._adopt(page)
        self._traffic = Traffic(page.context, self._pages)
        try:
            response = await page.goto(browsable(url), wait_until="domcontentloaded", timeout=seconds * 1000)
        except PlaywrightTimeout:
            raise Transient(f"{named(url)} did not load within {seconds:g} s.", timed_out=True) from None
        except Error as error:
            raise Transient(f"{named(url)} could not be opened: {network_cause(error)}.") from None
        if response and response.status >= 400 and not any_status:
            advice = " Sign in under Settings → Instances." if response.status in (401, 403) else ""
            kind = Transient if response.status >= 500 or response.status == 429 else Refusal
            raise kind(f"{named(url)} answered with status {response.status}.{advice}")
        await self._traffic.settle(_EXTRAS_SECONDS, pause_ms=0)
        self.is_loaded = True

    async def until(self, seconds: float, attempt: Callable[[], Awaitable[T]]) -> T:
        """Tries again while the page is not ready. When the time is up, the last reason is the failure."""
        began, reason = time.monotonic(), "The page kept changing."
        while True:
            try:
                return await attempt()
            except NotYet as not_yet:
                reason = str(not_yet)
            except Error as error:
                if not is_page_changing(error):
                    raise
            if (waited := time.monotonic() - began) >= seconds:
                raise Refusal(f"{reason} (Waited {seconds:g} s.)")
            await asyncio.sleep(min(0.025 + waited / 10, 0.5))

    @contextlib.asynccontextmanager
    async def acting(self, seconds: float) -> AsyncIterator[None]:
        """Around a click or typing. It ends once the requests that were started have ended."""
        self._traffic.forget_earlier()
        self._is_acting, self.acted_at = True, time.monotonic()
        own_host = host_of(self.page.url)
        try:
            yield
            if not await self._traffic.settle(seconds := max(seconds, REQUEST_SECONDS), pause_ms=30):
                self.notes.append(f"A request that the page started had no answer after {seconds:g} s.")
            for sentence, url in self._traffic.rejected.items():
                # Other hosts are mostly trackers. If the site itself said no, the item must not count as delivered.
                if host_of(url) == own_host and not self.destination.any_status:
                    raise Refusal(f"{sentence} If that does no harm, tick “Accept error answers” on Open Page.")
                self.notes.append(sentence)
        finally:
            self._is_acting, self.acted_at = False, time.monotonic()

    async def picture(self) -> bytes | None:
        """For a failed step's record."""
        if self.is_open and self.page.url != "about:blank":
            with contextlib.suppress(Error, TimeoutError):
                return await asyncio.wait_for(self.page.screenshot(type="jpeg", quality=60), 5)
        return None

    async def linger(self) -> None:
        if self.acted_at and self.is_open:
            await asyncio.sleep(self.acted_at + _LINGER_SECONDS - time.monotonic())
            if any(request.method != "GET" for request in self._traffic.pending):
                await self._traffic.settle(REQUEST_SECONDS, pause_ms=0)

    async def close(self, *, at_once: bool = False) -> None:
        pages, reusable = self._pages, self.is_loaded and not at_once
        self._pages, self.is_loaded = [], False
        if pages:
            self._traffic.stop()
        for page in reversed(pages):
            for event, listener in self._listeners().items():
                page.remove_listener(event, listener)
            await self._browser.take_back(page, reusable=reusable and page is pages[0])

    def _adopt(self, page: Page) -> None:
        self._pages.append(page)
        for event, listener in self._listeners().items():
            page.on(event, listener)

    def _listeners(self) -> dict[Any, Callable[[Any], Any]]:
        return {"popup": self._on_popup, "dialog": self._on_dialog, "crash": self._on_crash}

    async def _on_popup(self, page: Page) -> None:
        if self._is_acting:
            self._adopt(page)
        else:
            with contextlib.suppress(Error):
                await page.close()

    async def _on_dialog(self, dialog: Dialog) -> None:
        """Whoever clicks a button means its “Are you sure?” too. A question that nobody caused is declined."""
        self.notes.append(f"The page asked {quoted(dialog.message)}, and got {'OK' if self._is_acting else 'Cancel'}.")
        with contextlib.suppress(Error):
            await (dialog.accept() if self._is_acting else dialog.dismiss())

    def _on_crash(self, page: Page) -> None:
        self.is_loaded = False


def browsable(url: str) -> str:
    """Files and the app's own token stay out of the reach of pages."""
    if vault.read().token in url:
        raise Refusal("The address holds Scrubjay's own token, which no page may see. Leave it out.")
    return checked_url(url)
