from typing import Any

from webapp.engine.node import Node
from webapp.engine.settings import Formula
from webapp.engine.step import Step
from webapp.errors import Refusal
from webapp.values import as_text, quoted


class ListFormula(Formula):
    def convert(self, value: Any) -> Any:
        if not isinstance(value, list):
            raise Refusal(f"it gave {quoted(value)}, which is not a list.")
        return value


class Split(Node):
    type = "split"
    title = "Split"
    group = "logic"
    rank = 5
    icon = "ungroup"
    keywords = "loop each array"
    hint = "Turn a list inside an item into an item for each element."
    gives = "One item for each element."

    elements = ListFormula("List", key="list", required=True, placeholder="input.orders")

    def summary(self) -> str:
        return as_text(self.typed("list"))

    def each(self, step: Step) -> None:
        step.give_each(self.elements)
