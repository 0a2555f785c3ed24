import re
from collections.abc import Iterable
from itertools import compress

from webapp.engine.graph import reachable
from webapp.engine.node import Node, Problem
from webapp.engine.plan import Place
from webapp.engine.settings import Condition
from webapp.engine.step import Step
from webapp.engine.survey import Survey
from webapp.values import as_text

_TRUTH_ONLY = re.compile(r"(?:[\s!({]|Boolean)*+[\w.?\[\]'\"]+[\s)};]*")


class If(Node):
    type = "if"
    title = "If"
    group = "logic"
    rank = 1
    icon = "split"
    keywords = "branch condition else switch contains"
    hint = "Send each item one of two ways."
    gives = "Its input, at `then` or `else`."
    ports = ("then", "else")

    condition = Condition("Condition", "Items for which it holds go to then, and the rest to else.", required=True)

    def summary(self) -> str:
        return as_text(self.typed("condition"))

    def warnings(self, survey: Survey) -> Iterable[Problem]:
        paths = self.paths() - {("Boolean",)}
        if len(paths) != 1 or not _TRUTH_ONLY.fullmatch(as_text(self.typed("condition"))):
            return
        *item, field = paths.pop()
        if field == "value" and (get := _get_behind(item, survey.place(self), survey)):
            yield self.warning(
                "branch-on-value",
                f"It tests the value from “{get.name}”, so a stored 0, false, null or empty text looks like a missing "
                f"key. Test {'.'.join(map(str, item))}.found instead, or compare the value with what it should be.",
            )

    def run(self, step: Step) -> None:
        items, holds = step.evaluated(If.condition)
        step.send(list(compress(items, holds)), "then")
        step.send([item for item, held in zip(items, holds, strict=True) if not held], "else")


def _get_behind(item: list[str | int], branch: Place, survey: Survey) -> Place | None:
    """The Get that gives this item, unless a node on the way has looked at `found` already."""

    def sources(place: Place) -> list[Place]:
        passes_it_on = place is branch or item != ["input"] or place.node.gives.startswith("Its input")
        return place.sources if passes_it_on and not any(path[-1] == "found" for path in place.node.paths()) else []

    for place in sorted(reachable([branch], sources), key=lambda place: -place.number):
        node = place.node
        is_get = node.type == "memory-get" or (node.type == "data-store" and node.fixed("operation") == "get")
        if is_get and item in (["input"], ["outputs", place.output_name]):
            return place
    return None
