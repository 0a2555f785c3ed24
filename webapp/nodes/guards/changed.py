from typing import Any

from webapp.engine.settings import Choice, Number, Values
from webapp.engine.step import Step
from webapp.errors import Refusal
from webapp.nodes.guards.base import Watcher
from webapp.nodes.guards.differences import compare_lines, lines_of, subtract
from webapp.nodes.guards.missing_fields import FieldFormula
from webapp.values import UNDEFINED, as_number, as_text, canonical, is_number


class Reading(FieldFormula):
    def convert(self, value: Any) -> Any:
        if value is UNDEFINED:
            raise Refusal("it gave undefined, which is no change. Check the field's name.")
        return value


class Phrases(Values):
    def convert(self, value: Any) -> list[Any]:
        lines = (line.strip() for part in super().convert(value) for line in as_text(part).splitlines())
        return list(filter(None, lines))


class Changed(Watcher):
    type = "changed"
    title = "Changed"
    rank = 2
    icon = "diff"
    question = "Has it changed?"
    hint = "Let an item through when a price, a text or any value differs from the last one delivered."
    gives = (
        "Its input. At `changed` it has `change: {previous, current, diff}`, "
        "where `diff` is the difference of two numbers, or a text's `{added, removed}` lines."
    )
    ports = ("changed", "same")

    value = Reading("Value to watch", required=True, placeholder="input.price")
    key = Watcher.key
    by = Number("By at least", "For a number. Small steps add up until they come to this.", least=0)
    ignore = Phrases("Ignore lines that contain", "For a text, such as a page with a “Last updated” line.", more=True)
    first_run = Choice("The first value of a key", {"skip": "Is only remembered", "pass": "Counts as a change"})

    def summary(self) -> str:
        return as_text(self.typed("value")) + (f", by {as_text(self.typed('by'))}" if self.has("by") else "")

    def each(self, step: Step) -> None:
        key, current, collection = self.key or "value", self._reading(), self.open(step)
        previous = collection.latest(key)
        if previous is UNDEFINED and self.first_run == "skip":
            collection.set(key, current)
            why = "This is the first value, so there is nothing to compare it with."
        else:
            why = self._why_same(previous, current)
        if why:
            self.explain(step, collection, (step.item, why, key))
            step.pass_on("same")
            return
        change = {"previous": None if previous is UNDEFINED else previous, "current": current}
        change["diff"] = self._diff(previous, current)
        self.let_through(step, "changed", {"change": change}, collection.claim(key, current))

    def _reading(self) -> Any:
        value = self.value
        try:
            return value if self.by is None else as_number(value)
        except Refusal as refusal:
            raise Changed.value.refusal(f"{refusal} Watch a number, or leave “By at least” blank.") from None

    def _why_same(self, previous: Any, current: Any) -> str:
        if previous is UNDEFINED:
            return ""
        if canonical(previous) == canonical(current):
            return "The value is the same as the last one let through."
        if self.by and is_number(previous) and abs(difference := subtract(current, previous)) < self.by:
            return f"It differs by {as_text(abs(difference))}, which is less than {as_text(self.by)}."
        are_texts = isinstance(previous, str) and isinstance(current, str)
        if are_texts and self.ignore and lines_of(previous, self.ignore) == lines_of(current, self.ignore):
            return "Only ignored lines differ."
        return ""

    def _diff(self, previous: Any, current: Any) -> Any:
        if is_number(previous) and is_number(current):
            return subtract(current, previous)
        if isinstance(current, str):
            return compare_lines(lines_of(as_text(previous), self.ignore), lines_of(current, self.ignore))
        return None
