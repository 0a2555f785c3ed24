"""Reads a picture with Tesseract, several times over in different sizes, and believes only what they agree on."""

import asyncio
import base64
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from playwright.async_api import Page

from webapp.errors import Refusal
from webapp.nodes.browser import tools
from webapp.nodes.outside.programs.running import Programs
from webapp.values import quoted

STYLES = [(22, 1), (26, 1.2), (30, 0.85), (34, 1), (40, 1.1)]  # a letter's height in pixels, and how it is stretched
SURE = 80  # Tesseract's confidence, out of 100
_LEAST_HEIGHT = 8  # pixels: below it a 0 and a 6 can look alike at every size
_RING = 0.65  # of the digits, only a zero has flanks as whole as this
_SECONDS = 30
_SCRIPT = Path(__file__).with_name("ink.js").read_text(encoding="utf-8")


class Reading(NamedTuple):
    text: str
    confidence: float  # of its least certain word


class Sighting(NamedTuple):
    readings: list[Reading]
    signs: list[float]  # for each separate mark in the picture, how unbroken its flanks are
    is_tiny: bool = False

    def agreed(self, interpret: Callable[[str], Any], *, checks_signs: bool) -> tuple[str, Any]:
        """The text and its value."""
        readings = sorted((one for one in self.readings if one.text), key=lambda one: -one.confidence)
        if not readings:
            raise Refusal("the picture shows no writing.")
        votes: dict[Any, list[Reading]] = {}
        refusals = []
        for reading in readings:
            try:
                value = interpret(reading.text)
            except Refusal as refusal:
                refusals.append(refusal)
                continue
            if not checks_signs or self._fits(reading.text):
                votes.setdefault(value, []).append(reading)
        if len(refusals) == len(readings):
            raise refusals[0]
        for value, backers in votes.items():
            doubts = [other for rivals in votes.values() if rivals is not backers for other in rivals]
            if _is_convincing(backers, doubts) and not self.is_tiny:
                return backers[0].text, value
        seen = " or ".join(map(quoted, dict.fromkeys(reading.text for reading in readings)))
        lack = "large" if self.is_tiny else "clear"
        raise Refusal(f"the writing is not {lack} enough to be sure. It looks like {seen}.")

    def _fits(self, text: str) -> bool:
        """Catches the two mistakes that Tesseract makes with confidence, and at every size."""
        characters = "".join(text.split())
        if len(characters) != len(self.signs):
            return len(characters) > len(self.signs)  # marks may touch, but with fewer a digit or point was overlooked
        # It takes a zero with a dot or a slash for a 6 or an 8.
        return not any(seen in "689" and sign >= _RING for seen, sign in zip(characters, self.signs, strict=True))


def _is_convincing(backers: list[Reading], doubts: list[Reading]) -> bool:
    return sum(one.confidence >= SURE for one in backers) >= 3 and all(one.confidence < SURE for one in doubts)


async def look_at(page: Page, png: bytes) -> Sighting:
    program = tools.find_tesseract()
    if not program:
        raise Refusal(tools.OCR_ADVICE)
    ink = await page.evaluate(_SCRIPT, {"png": base64.b64encode(png).decode(), "styles": list(map(list, STYLES))})
    pictures = list(map(base64.b64decode, ink["pictures"]))
    readings = await asyncio.to_thread(_recognise, program, pictures, ink["lines"] == 1) if pictures else []
    return Sighting(readings, ink["signs"], ink["letterHeight"] < _LEAST_HEIGHT)


def _recognise(program: str, pictures: list[bytes], is_one_line: bool) -> list[Reading]:
    """All in one call, as starting Tesseract takes longer than reading."""
    names = [f"{number}.pgm" for number in range(len(pictures))]
    with tempfile.TemporaryDirectory() as folder:
        for name, picture in zip(names, pictures, strict=True):
            Path(folder, name).write_bytes(picture)
        Path(folder, "list.txt").write_text("\n".join(names), newline="\n")
        done = Programs().run(
            [program, "list.txt", "-", "--psm", "7" if is_one_line else "6", "-c", "tessedit_create_tsv=1"],
            timeout=_SECONDS,
            folder=folder,
            variables={"OMP_THREAD_LIMIT": "1"},  # threads only slow small pictures down
        )
    if done.code:
        raise Refusal(f"Tesseract failed. Is its English data installed? It says {quoted(done.stderr.strip())}.")
    return _readings(done.stdout)


def _readings(table: str) -> list[Reading]:
    pages: dict[str, dict[tuple[str, ...], list[str]]] = {}
    confidences: dict[str, float] = {}
    for level, page, *line, _, _, _, _, _, confidence, word in (row.split("\t") for row in table.splitlines()):
        if level == "5" and word.strip():
            pages.setdefault(page, {}).setdefault(tuple(line), []).append(word.strip())
            confidences[page] = min(confidences.get(page, 100), float(confidence))
    return [Reading("\n".join(map(" ".join, lines.values())), confidences[page]) for page, lines in pages.items()]
