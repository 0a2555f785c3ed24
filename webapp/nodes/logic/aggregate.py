from webapp.engine.node import Node, Trait
from webapp.engine.step import Step


class Aggregate(Node):
    type = "aggregate"
    title = "Aggregate"
    group = "logic"
    rank = 6
    icon = "group"
    keywords = "combine merge collect"
    hint = "Gather all items into one."
    gives = "One `{items, count}`."
    can_fail = False

    def traits(self) -> Trait:
        return Trait.WHOLE

    def run(self, step: Step) -> None:
        step.give_merged([{"items": step.values, "count": len(step.values)}])
