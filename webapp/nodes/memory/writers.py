"""Which nodes, of all workflows, write the memory that a node reads."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple
from weakref import WeakKeyDictionary

from webapp.engine.graph import reachable
from webapp.engine.node import MemoryUse, Node
from webapp.engine.plan import Plan
from webapp.engine.survey import Survey
from webapp.expressions.scanner import split_template
from webapp.nodes.logic.sub_flow import CallSubFlow
from webapp.nodes.memory.base import MemoryNode


class Writer(NamedTuple):
    workflow: str  # its name
    node: Node
    use: MemoryUse
    key: str | None  # the one that it always writes, if there is such


class Facts(NamedTuple):
    writers: list[Writer]
    calls: list[str]  # the names of its Sub Flows


# A saved workflow's plan lasts until it is edited, so an edit elsewhere does not study it again.
_facts: WeakKeyDictionary[Plan, Facts] = WeakKeyDictionary()
_indexes: WeakKeyDictionary[Survey, "_Index"] = WeakKeyDictionary()


def called_by(node: Node) -> list[str]:
    return [node.workflow] if isinstance(node, CallSubFlow) else []


def _facts_of(plan: Plan) -> Facts:
    if plan not in _facts:
        nodes = [place.node for place in plan.places]
        writers = [
            Writer(plan.name, node, use, _key_of(node)) for node in nodes if (use := node.memory_use()) and use.writes
        ]
        _facts[plan] = Facts(writers, [name for node in nodes for name in called_by(node)])
    return _facts[plan]


def _key_of(node: Node) -> str | None:
    return (node.fixed("key") or None) if "key" in node.settings else None


class _Index:
    """The other workflows, gone through once for all the nodes of a survey."""

    def __init__(self, plan: Plan, others: list[Plan]) -> None:
        self._own = plan.name
        self._facts = {other.name: _facts_of(other) for other in [*others, plan]}
        self.writers: dict[str | None, dict[str | None, list[Writer]]] = {}  # by collection, then by key
        for other in others:
            for writer in _facts_of(other).writers:
                self.writers.setdefault(writer.use.collection, {}).setdefault(writer.key, []).append(writer)

    @cached_property
    def same_run(self) -> set[str]:
        """The workflows that Sub Flows can bring into one run with this one."""
        callers = defaultdict(list)
        for name, facts in self._facts.items():
            for called in facts.calls:
                callers[called].append(name)
        above = {self._own} | reachable([self._own], callers.__getitem__)
        return above | reachable(above, lambda name: self._facts[name].calls if name in self._facts else ())


def _index(survey: Survey) -> _Index:
    if survey not in _indexes:
        _indexes[survey] = _Index(survey.plan, survey.others)
    return _indexes[survey]


def own_writers(survey: Survey) -> list[Writer]:
    return _facts_of(survey.plan).writers


def written_names(survey: Survey) -> list[str]:
    return [name for name in _index(survey).writers if name]


def writers_of(use: MemoryUse, survey: Survey, key: str | None = None) -> Iterator[tuple[Writer, bool]]:
    """Those that may write a collection of that name, or that key in it, each with whether the reader sees it.

    Its own workflow's come first, and the others are not looked at unless they are asked for.
    """
    name = use.collection or ""
    for writer in own_writers(survey):
        if (key is None or writer.key in (key, None)) and _may_write(writer, name):
            yield writer, writer.use.scope == use.scope
    index = _index(survey)
    for collection in (name, None):
        by_key = index.writers.get(collection, {})
        for writer in chain(*by_key.values()) if key is None else chain(by_key.get(key, ()), by_key.get(None, ())):
            if collection or _may_write(writer, name):
                is_apart = use.scope == "workflow" or (use.scope == "run" and writer.workflow not in index.same_run)
                yield writer, writer.use.scope == use.scope and not is_apart


def _may_write(writer: Writer, name: str) -> bool:
    node = writer.node
    if writer.use.collection is not None or not isinstance(node, MemoryNode):
        return writer.use.collection in (name, None)
    typed = node.typed(type(node).collection.key)
    literals = split_template(typed)[0] if isinstance(typed, str) else [""]
    return name.startswith(literals[0]) and name.endswith(literals[-1])
