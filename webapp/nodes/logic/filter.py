from itertools import compress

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
    hint = "Keep only the items that meet a condition."
    gives = "The items for which the condition holds."

    condition = Condition("Condition", "An item is kept if this holds.", required=True)

    def summary(self) -> str:
        return as_text(self.typed("condition"))

    def run(self, step: Step) -> None:
        step.send(list(compress(*step.evaluated(Filter.condition))))
