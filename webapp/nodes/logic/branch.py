from itertools import compress

from webapp.engine.node import Node
from webapp.engine.settings import Condition
from webapp.engine.step import Step
from webapp.values import as_text


class If(Node):
    type = "if"
    title = "If"
    group = "logic"
    rank = 1
    icon = "split"
    hint = "Send each item one of two ways."
    gives = "Its input, at `then` or `else`."
    ports = ("then", "else")

    condition = Condition("Condition", "Items for which it holds go to then, and the rest to else.", required=True)

    def summary(self) -> str:
        return as_text(self.typed("condition"))

    def run(self, step: Step) -> None:
        items, holds = step.evaluated(If.condition)
        step.send(list(compress(items, holds)), "then")
        step.send([item for item, held in zip(items, holds, strict=True) if not held], "else")
