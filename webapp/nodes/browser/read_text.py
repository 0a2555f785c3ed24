from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from webapp.engine.settings import Choice, VariableName
from webapp.engine.step import Step
from webapp.nodes.browser import readings, tools
from webapp.nodes.browser.base import TARGET_HELP, BrowserNode, Target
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
    decimal = Choice(
        "1,234 means",
        {"page": "What it does in the page's language", "point": "1234", "comma": "1.234"},
        when={"as": ["number"]},
        more=True,
    )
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

        reader = Reader(self.target, self._interpreter(), is_value=self.kind != "text", use_ocr=self.ocr)
        text, value = self.on_page(partial(reader.read, seconds=self.timeout))
        if self.variable:
            step.set_variable(self.variable, value)
        step.give({"text": text, "value": value})

    def _interpreter(self) -> Callable[[str, bool], Any]:
        """From a text, and whether its page writes a decimal comma, to the value."""
        if self.kind == "number":
            chosen = {"point": False, "comma": True}
            return lambda text, comma: readings.number(text, decimal_comma=chosen.get(self.decimal, comma))
        if self.kind == "time":
            in_minutes = self.two_parts == "minutes-seconds"
            return lambda text, _: readings.time(text, two_parts_are_minutes=in_minutes).part(self.part)
        return lambda text, _: text
