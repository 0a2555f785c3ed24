"""Reads a target, waiting until it holds what was asked for."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from playwright.async_api import ElementHandle

from webapp.database.masking import mask
from webapp.errors import Refusal
from webapp.nodes.browser import tools
from webapp.nodes.browser.driving import ocr, targets
from webapp.nodes.browser.driving.faults import NotYet
from webapp.nodes.browser.driving.tab import Tab
from webapp.values import quoted

_PLACEHOLDER = re.compile(r"(loading.{0,20}|please wait)? ?(…|\.\.\.)", re.IGNORECASE)


class Reader:
    def __init__(self, target: str, interpret: Callable[[str, str], Any], *, is_value: bool, use_ocr: str) -> None:
        """`interpret` is given a text and its page's language, and gives the value or raises Refusal."""
        self._target = target
        self._interpret = interpret
        self._is_value = is_value
        self._ocr = use_ocr
        self._picture = b""
        self._sighting = ocr.Sighting([], [])

    async def read(self, tab: Tab, *, seconds: float) -> tuple[str, Any]:
        """The text and its value."""
        return await tab.until(seconds, partial(self._attempt, tab))

    async def _attempt(self, tab: Tab) -> tuple[str, Any]:
        element, facts = await targets.find(tab.page, self._target, "value" if self._is_value else "read")
        name = quoted(self._target)
        if facts.is_busy or _PLACEHOLDER.fullmatch(facts.text):
            raise NotYet(f"{name} is still loading. It shows {quoted(facts.text)}.")

        if facts.is_plain_text and not self._is_value:
            tab.notes.append(f"{name} found only those words themselves. To read a value near them, pick that value.")

        def interpret(text: str) -> Any:
            if self._is_value and text != self._target:
                text = _without_caption(text, self._target)
            return self._interpret(text, facts.language)

        # A picture inside it may be no more than a spinner, which is no reason to ask for Tesseract.
        is_picture = facts.is_picture or (facts.holds_picture and tools.find_tesseract())
        if self._ocr == "true" or (self._ocr == "auto" and is_picture):
            await self._look_at(tab, element)
            read = partial(self._sighting.agreed, interpret, checks_signs=self._is_value)
        elif facts.text:
            read = partial(lambda text: (text, interpret(text)), facts.text)
        else:
            raise NotYet(f"{name} is a picture, and OCR is off." if facts.is_picture else f"{name} is empty.")
        try:
            return read()
        except Refusal as refusal:
            raise NotYet(f"{name} cannot be read: {mask(str(refusal))}") from None

    async def _look_at(self, tab: Tab, element: ElementHandle) -> None:
        picture = await element.screenshot(animations="disabled")
        if picture != self._picture:
            self._sighting = await ocr.look_at(tab.page, picture)
            self._picture = picture


def _without_caption(text: str, target: str) -> str:
    """In “Slot 2: 50”, found as “Slot 2”, the 2 is no part of the value."""
    if re.fullmatch(r"[^\W\d][^:]*\d[^:]*:?", target):
        return re.sub(rf"{re.escape(target)}(?!\d)", "…", text, count=1, flags=re.IGNORECASE)
    return text
