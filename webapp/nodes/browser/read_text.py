from collections.abc import Iterable
from functools import partial
from typing import Any

from webapp.engine.settings import Choice, VariableName
from webapp.engine.step import Step
from webapp.nodes.browser import tools
from webapp.nodes.browser.base import TARGET_HELP, BrowserNode, Target
from webapp.nodes.outside.decimal_mark import MARKS, decimal_setting
from webapp.values import as_text


class ReadText(BrowserNode):
    type = "read-text"
    title = "Read Text"
    rank = 2
    icon = "scan-text"
    hint = "Read words, a number or a time from the open page, even from a picture."
    gives = "{text, value}: what was seen, and what it was read as."

    target = Target("Read", TARGET_HELP, required=True, placeholder="Next Cycle")
    kind = Choice(
        "As",
        {"text": "Text", "number": "Number", "time": "Time"},
        "What cannot be read this way fails. Nothing is guessed.",
        key="as",
    )
    part = Choice(
        "Part",
        {"total-seconds": "All of it, in seconds", "hours": "Hours", "minutes": "Minutes", "seconds": "Seconds"},
        when={"as": ["time"]},
    )
    two_parts = Choice(
        "04:20 means",
        {"hours-minutes": "4 hours, 20 minutes", "minutes-seconds": "4 minutes, 20 seconds"},
        when={"as": ["time"]},
    )
    variable = VariableName("Keep in variable", "Later nodes can use the value by this name.", suggest="variables")
    decimal = decimal_setting(when={"as": ["number"]}, more=True)
    ocr = Choice(
        "Read it as a picture (OCR)",
        {"auto": "If it is a picture or canvas", "true": "Always", "false": "Never"},
        more=True,
    )

    def summary(self) -> str:
        return as_text(self.typed("target")) + (f" → {self.variable}" if self.variable else "")

    def remarks(self, timezone: str) -> Iterable[str]:
        yield from super().remarks(timezone)
        if self.ocr != "false" and not tools.find_tesseract():
            yield tools.OCR_ADVICE

    def variables_written(self) -> Iterable[str]:
        return [self.variable] if self.variable else []

    def each(self, step: Step) -> None:
        from webapp.nodes.browser.driving.reader import Reader

        reader = Reader(self.target, self._interpret, is_value=self.kind != "text", use_ocr=self.ocr)
        text, value = self.on_page(partial(reader.read, seconds=self.timeout))
        if self.variable:
            step.set_variable(self.variable, value)
        step.give({"text": text, "value": value})

    def _interpret(self, text: str, language: str) -> Any:
        from webapp.nodes.browser.driving.times import time_in
        from webapp.nodes.outside.markup.numbers import Notation, number_in

        if self.kind == "number":
            return number_in(text, Notation(MARKS[self.decimal], language))
        if self.kind == "time":
            return time_in(text, two_parts_are_minutes=self.two_parts == "minutes-seconds").part(self.part)
        return text
