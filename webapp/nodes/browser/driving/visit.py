"""One run's use of its instance's browser. Other threads call it, and it works on the browser's."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError, Future
from typing import Any, Self, TypeVar

from playwright.async_api import Error, Page

from webapp.errors import Cancelled, Refusal, Transient
from webapp.nodes.browser.driving import pool
from webapp.nodes.browser.driving.browser import Browser
from webapp.nodes.browser.driving.faults import first_line
from webapp.nodes.browser.driving.profile import Profile
from webapp.nodes.browser.driving.tab import REQUEST_SECONDS, Tab

T = TypeVar("T")
Job = Callable[[Tab], Awaitable[T]]

MAX_OPEN = 12
HUNG_SECONDS = REQUEST_SECONDS + 15  # beyond a job's own waits


class Visit:
    def __init__(self, instance: str) -> None:
        self.picture: bytes | None = None  # of the page, when the last job failed
        self._profile = Profile(instance)
        self._browser: Browser | None = None
        self._open: list[Tab] = []  # the one used last, last
        self._job: Future[Any] | None = None
        self._has_ended = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._has_ended = True
        pool.submit(self._end(at_once=bool(self._job and self._job.cancel())))

    def do(self, tab: Tab, job: Job[T], seconds: float) -> T:
        """Does the job on the tab, which is loaded first if need be. `seconds` is how long the job itself may wait."""
        self._job = outcome = pool.submit(self._do(tab, job, seconds))
        try:
            return outcome.result()
        except CancelledError:
            raise Cancelled from None

    async def _do(self, tab: Tab, job: Job[T], seconds: float) -> T:
        if self._has_ended:
            raise Cancelled
        self.picture = None
        try:
            await self._bring_up(tab)
            async with asyncio.timeout(2 * seconds + HUNG_SECONDS):
                return await job(tab)
        except Refusal:
            self.picture = await tab.picture()
            raise
        except TimeoutError:
            await tab.close(at_once=True)
            raise Refusal("The page stopped answering, so it was closed. Its scripts may be stuck.") from None
        except Error as error:
            if not (tab.is_loaded and tab.is_open):
                raise Transient("The page crashed, or the browser was closed.") from None
            self.picture = await tab.picture()
            raise Refusal(f"The browser says: {first_line(error)}") from None
        finally:
            if self._browser and not self._has_ended:
                await self._browser.save_cookies()

    async def _bring_up(self, tab: Tab) -> None:
        self._open = [*(other for other in self._open if other is not tab), tab]
        if tab.is_loaded and tab.is_open:
            return
        if tab.acted_at:
            raise Refusal(
                "This item's page has closed since it was clicked or typed on, and loading it again would lose that. "
                f"Either it crashed, or the run opened more than {MAX_OPEN} pages. For that many, put the browser "
                "nodes in a Sub Flow, which takes one item at a time."
            )
        await tab.close()
        if len(self._open) > MAX_OPEN:
            # One that was only read can be loaded again.
            spared = min(self._open[:-1], key=lambda other: bool(other.acted_at))
            self._open.remove(spared)
            await spared.close()
        try:
            browser, page = await self._new_page()
        except Transient:
            browser, page = await self._new_page()  # a browser that died while idle is noticed only now
        await tab.load(browser, page)

    async def _new_page(self) -> tuple[Browser, Page]:
        if self._browser and self._browser.is_closing:
            self._browser.leave()
            self._browser = None
        self._browser = self._browser or await pool.borrow(self._profile)
        return self._browser, await self._browser.new_page()

    async def _end(self, *, at_once: bool) -> None:
        if browser := self._browser:
            try:
                if not at_once:
                    await asyncio.gather(*(tab.linger() for tab in self._open))
                await asyncio.gather(*(tab.close(at_once=at_once) for tab in self._open))
                await browser.save_cookies()
            finally:
                browser.leave()
