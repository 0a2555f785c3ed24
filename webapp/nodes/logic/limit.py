from webapp.engine.node import Node, Trait
from webapp.engine.settings import Number
from webapp.engine.step import Step
from webapp.values import as_text


class Limit(Node):
    type = "limit"
    title = "Limit"
    group = "logic"
    rank = 8
    icon = "scissors"
    hint = "Keep the first few items. After a guard, the rest come next time."
    gives = "The first items."

    count = Number("Items to keep", required=True, least=0, whole=True, placeholder="10")

    def traits(self) -> Trait:
        return Trait.WHOLE

    def summary(self) -> str:
        return f"First {as_text(self.typed('count'))}"

    def run(self, step: Step) -> None:
        count = step.evaluate(Limit.count)
        step.send(step.items[:count])
        step.cut(step.items[count:])
