"""Finds the one element that a target names, or says what is there instead."""

import asyncio
from difflib import SequenceMatcher
from functools import partial
from heapq import nlargest
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
from playwright.async_api import ElementHandle, Error, Frame, Page

from webapp.database.masking import mask
from webapp.nodes.browser.driving.faults import NotYet
from webapp.values import quoted, shorten

Purpose = Literal["read", "value", "click", "type", "see"]  # a value is a number or a time

_SCRIPT = f"({Path(__file__).with_suffix('.js').read_text(encoding='utf-8')})"
_FRAME_SECONDS = 3


class Facts(msgspec.Struct, rename="camel"):
    count: int
    # Of the one match.
    text: str = ""
    is_picture: bool = False
    holds_picture: bool = False
    is_busy: bool = False
    is_plain_text: bool = False  # it shows the target's own words, and does not look clickable
    is_choice: bool = False
    language: str = ""
    # Of the page, when there is none or several.
    matches: list[tuple[str, str]] = []
    names: list[str] = []
    is_hidden: bool = False
    asks_for_password: bool = False


class Found(NamedTuple):
    element: ElementHandle
    facts: Facts


async def find(page: Page, target: str, purpose: Purpose) -> Found:
    """Raises NotYet unless there is exactly one."""
    element, facts = await _look(page, target, purpose)
    if not element:
        listed = "; ".join(f"{name} ({_short(text)})" if text else name for name, text in facts.matches)
        more = "; …" if facts.count > len(facts.matches) else ""
        raise NotYet(f"{quoted(target)} matches {facts.count:,} things. Name one of them: {listed}{more}.")
    return Found(element, facts)


async def see(page: Page, target: str) -> None:
    """Raises NotYet unless there is at least one."""
    await _look(page, target, "see")


async def spots(page: Page, width: int, height: int, most: int) -> list[Any]:
    return list(
        await page.evaluate(f"asked => {_SCRIPT}.spots(asked)", {"width": width, "height": height, "most": most})
    )


async def _look(page: Page, target: str, purpose: Purpose) -> tuple[ElementHandle | None, Facts]:
    """In the page itself, and failing that in its frames."""
    element, facts = await _look_in(page.main_frame, target, purpose)
    if facts.count:
        return element, facts
    framed = await asyncio.gather(
        *(_look_in_frame(frame, target, purpose) for frame in page.frames if frame.parent_frame)
    )
    hits = [hit for hit in framed if hit[1].count]
    if len(hits) > 1:
        matches = [match for _, one in hits for match in one.matches or [("one in a frame", one.text)]]
        return None, Facts(sum(one.count for _, one in hits), matches=matches[:5])
    if not hits:
        raise NotYet(_absence(target, purpose, facts))
    return hits[0]


async def _look_in_frame(frame: Frame, target: str, purpose: Purpose) -> tuple[ElementHandle | None, Facts]:
    try:
        return await asyncio.wait_for(_look_in(frame, target, purpose), _FRAME_SECONDS)
    except (Error, TimeoutError):
        return None, Facts(0)  # an advertisement that never loads must not hold up the page


async def _look_in(frame: Frame, target: str, purpose: Purpose) -> tuple[ElementHandle | None, Facts]:
    result = await frame.evaluate_handle(f"asked => {_SCRIPT}.find(asked)", {"target": target, "purpose": purpose})
    facts, element = await asyncio.gather(result.evaluate("found => found.facts"), result.get_property("element"))
    return element.as_element(), msgspec.convert(facts, Facts)


def _absence(target: str, purpose: Purpose, facts: Facts) -> str:
    if facts.is_hidden:
        return f"{quoted(target)} is on the page, but hidden."
    near = ", ".join(map(_short, nlargest(5, facts.names, key=partial(_likeness, target.lower()))))
    sentences = [f"{'No field' if purpose == 'type' else 'Nothing'} on the page matches {quoted(target)}."]
    if near:
        sentences.append(f"Nearest: {near}.")
    if facts.asks_for_password and purpose != "type":
        sentences.append("The page asks for a password, so you may need to sign in under Settings → Instances.")
    return " ".join(sentences)


def _likeness(target: str, name: str) -> float:
    name = name.lower()
    # The exact ratio is too slow for all of a large page's names, so those with few letters in common are spared it.
    matcher = SequenceMatcher(None, name, target)
    rough = matcher.quick_ratio()
    return (target in name) + (matcher.ratio() if rough > 0.5 else rough / 4)


def _short(text: str) -> str:
    return quoted(shorten(mask(text), 60))
