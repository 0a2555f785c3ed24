from typing import Any

from webapp.engine.node import Node, Trait
from webapp.engine.settings import Choice, Formula
from webapp.engine.step import Step
from webapp.values import UNDEFINED, as_text, canonical

_NO_VALUE = {type(None), type(UNDEFINED)}


class Sort(Node):
    type = "sort"
    title = "Sort"
    group = "logic"
    rank = 7
    icon = "arrow-down-up"
    hint = "Put the items in order."
    gives = "The items. Numbers come before text; equal items keep their order; those without a value come last."

    by = Formula(
        "Sort by", "A value, or a list of values to compare in turn.", required=True, placeholder="input.price"
    )
    order = Choice("Order", {"ascending": "Ascending", "descending": "Descending"})

    def traits(self) -> Trait:
        return Trait.WHOLE

    def summary(self) -> str:
        return f"{as_text(self.typed('by'))}, {self.order}"

    def run(self, step: Step) -> None:
        items, keys = step.evaluated(Sort.by)
        kinds, present, absent = set(map(type, keys)), list(range(len(keys))), []
        if not kinds.isdisjoint(_NO_VALUE):
            absent = [index for index in present if type(keys[index]) in _NO_VALUE]
            present = [index for index in present if type(keys[index]) not in _NO_VALUE]
        if not (kinds <= {int, float, *_NO_VALUE} or kinds <= {str, *_NO_VALUE}):
            keys = [_comparable(key) for key in keys]
        present.sort(key=keys.__getitem__, reverse=self.order == "descending")
        step.send([items[index] for index in present + absent])


def _comparable(value: Any) -> tuple[int, Any]:
    if isinstance(value, int | float):
        return 0, value
    if isinstance(value, str):
        return 1, value
    if isinstance(value, list):
        return 2, [_comparable(inner) for inner in value]
    return 3, canonical(value) if isinstance(value, dict) else ""
