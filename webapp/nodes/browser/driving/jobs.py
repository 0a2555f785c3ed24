"""What the nodes do on a tab, reading apart."""

import time

from playwright.async_api import Error
from playwright.async_api import TimeoutError as PlaywrightTimeout

from webapp.errors import Refusal
from webapp.nodes.browser.driving import targets
from webapp.nodes.browser.driving.faults import NotYet, is_page_changing, obstacle
from webapp.nodes.browser.driving.tab import Tab
from webapp.values import Object, quoted

_LEAST_SECONDS = 2  # that an element is given to hold still and be uncovered


async def contents(tab: Tab, *, wait_for: str, seconds: float) -> Object:
    async def attempt() -> Object:
        if wait_for:
            await targets.see(tab.page, wait_for)
        return {"url": tab.page.url, "title": await tab.page.title(), "html": await tab.page.content()}

    return await tab.until(seconds, attempt)


async def click(tab: Tab, *, target: str, seconds: float) -> None:
    patience = time.monotonic() + min(seconds / 2, _LEAST_SECONDS)

    async def attempt() -> None:
        element, facts = await targets.find(tab.page, target, "click")
        if facts.is_plain_text:
            if time.monotonic() < patience:  # a heading often comes before the button of the same name
                raise NotYet(f"{quoted(target)} is no button or link.")
            tab.notes.append(f"{quoted(target)} is no button or link, so the click may have done nothing.")
        try:
            async with tab.acting(seconds):
                await element.click(timeout=_milliseconds(seconds), no_wait_after=True)
        except PlaywrightTimeout as error:
            raise Refusal(f"{quoted(target)} cannot be clicked: {obstacle(error)}.") from None
        except Error as error:
            # Only an element that was gone beforehand is looked for again, so that nothing is clicked twice.
            if "not attached" in error.message or not is_page_changing(error):
                raise
            raise Refusal(f"The page changed during the click on {quoted(target)}, which may have counted.") from None

    await tab.until(seconds, attempt)


async def fill(tab: Tab, *, target: str, text: str, hide: bool, enter: bool, seconds: float) -> None:
    async def attempt() -> None:
        element, facts = await targets.find(tab.page, target, "type")
        if hide:  # from the picture that a failed step keeps
            await element.evaluate("field => field.style.setProperty('-webkit-text-security', 'disc')")
        try:
            async with tab.acting(seconds):
                if facts.is_choice:
                    await element.select_option(text, timeout=_milliseconds(seconds))
                else:
                    await element.fill(text, timeout=_milliseconds(seconds))
                if enter:
                    await tab.page.keyboard.press("Enter")
        except Error as error:
            if is_page_changing(error) or not tab.is_open:
                raise
            raise Refusal(f"{quoted(target)} cannot be filled in: {obstacle(error)}.") from None

    await tab.until(seconds, attempt)


async def photograph(tab: Tab, *, target: str, whole: bool, as_jpeg: bool, seconds: float) -> bytes:
    async def attempt() -> bytes:
        if not target:
            return await tab.page.screenshot(type="jpeg" if as_jpeg else "png", full_page=whole)
        element, _ = await targets.find(tab.page, target, "see")
        return await element.screenshot(type="jpeg" if as_jpeg else "png")

    return await tab.until(seconds, attempt)


def _milliseconds(seconds: float) -> float:
    return max(seconds, _LEAST_SECONDS) * 1000
