"""What the nodes that use the store have in common."""

from collections.abc import Iterable

from webapp.engine.node import MemoryUse, Node, Touch
from webapp.engine.settings import Choice, Key
from webapp.engine.step import Step
from webapp.memory.address import MAX_COLLECTION, SCOPES
from webapp.memory.collection import Collection

# What surprises people about a scope. Only they can tell whether it is what they want, so these are no warnings.
_SCOPE_REMARKS = {
    "run": f"These entries go when the run ends. To keep them, choose the scope “{SCOPES['persist']}”.",
    "session": f"These entries go when Scrubjay quits. To keep them, choose the scope “{SCOPES['persist']}”.",
    "shared": f"All instances see and overwrite these entries. To keep them apart, choose “{SCOPES['persist']}”.",
}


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

    def where(self, collection: str) -> str:
        return f"“{collection}” ({SCOPES[self.scope]})"

    def remarks(self, timezone: str) -> Iterable[str]:
        return [_SCOPE_REMARKS[self.scope]] if self.scope in _SCOPE_REMARKS else []

    def touches(self) -> Iterable[Touch]:
        if self.scope not in ("run", "workflow"):
            yield Touch("memory", f"{self.typed(type(self).collection.key)} ({SCOPES[self.scope]})")
