from typing import Any

from webapp.engine.node import Node, Trait
from webapp.engine.settings import Body, Choice
from webapp.engine.step import Step
from webapp.values import UNDEFINED

MODES = {"each": "Once for each item", "all": "Once for all items"}


class Code(Node):
    type = "code"
    title = "Code"
    group = "logic"
    rank = 4
    icon = "code"
    keywords = "javascript function script"
    hint = "Write JavaScript, for what no other node does."
    gives = "What the script returns: an object, one item for each element of a list, or nothing."
    starts_with = {"script": "return { ...input };"}

    script = Body("Script", "A function's body. It can read input, items, outputs and variables.", required=True)
    mode = Choice("Run", MODES)

    def traits(self) -> Trait:
        return Trait.WHOLE if self.mode == "all" else Trait.NONE

    def summary(self) -> str:
        return MODES[self.mode]

    def run(self, step: Step) -> None:
        if self.mode == "all":
            step.give_merged(_as_list(step.evaluate(Code.script)))
        else:
            results = zip(*step.evaluated(Code.script), strict=True)
            step.send([step.derived(item, value) for item, result in results for value in _as_list(result)])


def _as_list(result: Any) -> list[Any]:
    return result if isinstance(result, list) else [] if result is None or result is UNDEFINED else [result]
