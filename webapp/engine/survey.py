"""A workflow's problems, and what its nodes may look at to find theirs."""

from collections.abc import Callable, Iterable
from functools import cached_property

from webapp.engine.graph import reachable
from webapp.engine.node import Node, Problem
from webapp.engine.plan import Place, Plan


class Survey:
    def __init__(self, plan: Plan, saved: Callable[[], Iterable[Plan]]) -> None:
        """`saved` gives all saved workflows. It is called only if a node needs them."""
        self.plan = plan
        self._saved = saved

    @cached_property
    def others(self) -> list[Plan]:
        return [plan for plan in self._saved() if plan.id != self.plan.id]

    def place(self, node: Node) -> Place:
        return self.plan.by_name[node.spec.name]

    def upstream(self, node: Node) -> set[Place]:
        """Without the wires that loop back."""
        return set(self.place(node).earlier)

    def downstream(self, node: Node) -> set[Place]:
        """Without the wires that loop back."""
        return reachable([self.place(node)], Place.targets)

    def problems(self) -> list[Problem]:
        valid = (place.node for place in self.plan.places if not place.node.invalid)
        return [*self.plan.errors, *(warning for node in valid for warning in node.warnings(self))]
