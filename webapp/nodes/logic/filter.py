from itertools import compress
from operator import not_

from webapp.engine.node import Node
from webapp.engine.settings import Condition
from webapp.engine.step import Step
from webapp.values import as_text


class Filter(Node):
    type = "filter"
    title = "Filter"
    group = "logic"
    rank = 2
    icon = "funnel"
    keywords = "contains only where keep"
    hint = "Keep only the items that meet a condition."
    gives = "The items for which the condition holds."

    condition = Condition("Condition", "An item is kept if this holds.", required=True)

    def summary(self) -> str:
        return as_text(self.typed("condition"))

    def run(self, step: Step) -> None:
        items, holds = step.evaluated(Filter.condition)
        step.send(kept := list(compress(items, holds)))
        if len(kept) < len(items):
            step.record.drop(len(items) - len(kept), compress(items, map(not_, holds)))
