"""What the nodes that use the store have in common."""

from collections.abc import Iterable

from webapp.engine.node import MemoryUse, Node, Touch
from webapp.engine.settings import Choice, Key
from webapp.engine.step import Step
from webapp.memory.address import MAX_COLLECTION, SCOPES
from webapp.memory.collection import Collection


def scope_setting(default: str, *, among: Iterable[str] = SCOPES, more: bool = False) -> Choice:
    choices = {scope: SCOPES[scope] for scope in [default, *among]}
    return Choice("Scope", choices, "Who else sees these entries, and how long they last.", more=more)


def collection_setting(
    label: str, help: str, *, key: str = "", default: str = "", more: bool = False, from_name: bool = False
) -> Key:
    required = not default and not from_name
    return Key(
        label, help, max_length=MAX_COLLECTION, suggest="collections",
        key=key, default=default, required=required, more=more, from_name=from_name,
    )  # fmt: skip


class MemoryNode(Node):
    """It declares `scope` and `collection` with the two functions above."""

    group = "memory"

    scope: Choice
    collection: Key

    def open(self, step: Step) -> Collection:
        return step.memory(self.scope, self.collection)

    def use(self, *, reads: bool = False, writes: bool = False, fields: frozenset[str] | None = None) -> MemoryUse:
        return MemoryUse(self.scope, vars(self).get("collection"), reads, writes, fields)

    def touches(self) -> Iterable[Touch]:
        if self.scope not in ("run", "workflow"):
            yield Touch("memory", f"{self.typed(type(self).collection.key)} ({SCOPES[self.scope]})")
