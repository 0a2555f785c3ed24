"""One profile's browser, from its launch to its end.

It is driven through pipes, not a port: no page can reach them, and it quits when they close, however Scrubjay ends.
"""

import asyncio
import contextlib
import os
import sys
from collections.abc import AsyncIterator

from playwright.async_api import BrowserContext, Error, Page, Playwright, async_playwright

from webapp import clock
from webapp.errors import Refusal, Transient
from webapp.nodes.browser import tools
from webapp.nodes.browser.driving.faults import first_line
from webapp.nodes.browser.driving.profile import Profile

IDLE_SECONDS = 180
WIDTH, HEIGHT = 1280, 800

_TICK = 0.25
_SPARES = 4
_ANSWER_SECONDS = 30  # a browser that takes longer to open a tab or to close is hung
_LAUNCH_ATTEMPTS = 8


class Browser:
    def __init__(self, profile: Profile, *, visible: bool) -> None:
        self.profile = profile
        self.is_visible = visible
        self.is_closing = False
        self.users = 0
        self.idle_since = clock.now()
        self._context: asyncio.Future[BrowserContext] = asyncio.Future()
        self._spares: list[Page] = []
        self._stop = asyncio.Event()
        self.life = asyncio.create_task(self._live())

    async def new_page(self) -> Page:
        context = await asyncio.shield(self._context)
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                page = self._spares.pop() if self._spares else await context.new_page()
                await page.evaluate("0")  # a spare may have crashed while it waited
                return page
        except (Error, TimeoutError):
            self.close()
            raise Transient("The browser crashed or stopped answering. It will be started again.") from None

    async def first_page(self) -> Page:
        """The blank tab that a visible window opens with, or else a new one."""
        pages = (await asyncio.shield(self._context)).pages
        return pages[0] if [page.url for page in pages] == ["about:blank"] else await self.new_page()

    async def take_back(self, page: Page, *, reusable: bool) -> None:
        """Opening a tab is a good part of a short run's time, so a few are emptied and kept."""
        if reusable and self._is_up() and not self.is_visible and len(self._spares) < _SPARES:
            with contextlib.suppress(Error, TimeoutError):
                await asyncio.wait_for(page.evaluate("sessionStorage.clear(); window.name = ''"), 2)
                await page.goto("about:blank", timeout=2000)
                self._spares.append(page)
                return
        with contextlib.suppress(Error, TimeoutError):
            await asyncio.wait_for(page.close(), 5)

    async def save_cookies(self) -> None:
        if self._is_up():
            with contextlib.suppress(Error, OSError):  # the profile itself still has most of them
                await asyncio.wait_for(self.profile.save_cookies(self._context.result()), _ANSWER_SECONDS)

    def leave(self) -> None:
        self.users -= 1
        self.idle_since = clock.now()
        if self._is_up() and self._is_unneeded():
            self.close()

    def close(self) -> None:
        self.is_closing = True
        self._stop.set()

    def _is_up(self) -> bool:
        return self._context.done() and not self.is_closing

    def _is_unneeded(self) -> bool:
        if self.users:
            return False
        if self.is_visible:
            return not self._context.result().pages  # on macOS it outlives its last window
        return clock.now() - self.idle_since > IDLE_SECONDS or self.profile.is_wanted()

    async def _live(self) -> None:
        try:
            async with self.profile.held(), self._running() as context:
                context.on("close", lambda _: self.close())
                await self.profile.restore_cookies(context)
                self._context.set_result(context)
                await self._serve()
        except Exception as error:
            if not self._context.done():
                cause = Transient(f"The browser could not be started: {first_line(error)}")
                self._context.set_exception(error if isinstance(error, Refusal) else cause)
        finally:
            self.close()

    async def _serve(self) -> None:
        while not self.is_closing and not self._is_unneeded():
            if self.is_visible:
                await self.save_cookies()  # once its owner closes the window, it is too late to ask
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._stop.wait(), _TICK)
        self.close()

    @contextlib.asynccontextmanager
    async def _running(self) -> AsyncIterator[BrowserContext]:
        program = tools.find_browser()
        if not program:
            raise Refusal(tools.BROWSER_ADVICE)
        async with async_playwright() as playwright:
            context = await self._launch(playwright, program)
            try:
                yield context
            finally:
                await asyncio.wait_for(context.close(), _ANSWER_SECONDS)

    async def _launch(self, playwright: Playwright, program: str, attempt: int = 1) -> BrowserContext:
        try:
            return await playwright.chromium.launch_persistent_context(
                self.profile.folder / "profile",
                executable_path=program,
                headless=not self.is_visible,
                chromium_sandbox=sys.platform == "win32" or os.geteuid() != 0,  # it refuses to start with one as root
                viewport=None if self.is_visible else {"width": WIDTH, "height": HEIGHT},
                no_viewport=self.is_visible,
                accept_downloads=False,
                artifacts_dir=self.profile.folder / "scratch",  # a kill would leave a temporary folder behind
                args=["--disk-cache-size=50000000", "--hide-crash-restore-bubble"],
                timeout=60_000,
            )
        except Error as error:
            # The browser of a Scrubjay that was just killed may still be closing this profile.
            is_taken = any(sign in error.message for sign in ("ProcessSingleton", "existing browser session"))
            if is_taken and attempt < _LAUNCH_ATTEMPTS:
                await asyncio.sleep(0.5)
                return await self._launch(playwright, program, attempt + 1)
            if "sandbox" in error.message.partition("<launching>")[0].lower():
                raise Refusal(
                    f"{program} cannot set up its sandbox on this system, and Scrubjay does not browse without one. "
                    "Install the browser from its maker's or your system's package."
                ) from None
            raise
