"""What the guards have in common."""

from typing import Any

from webapp.engine.lineage import Item
from webapp.engine.node import MemoryUse
from webapp.engine.step import Step
from webapp.errors import Refusal
from webapp.memory.collection import Claim, Collection
from webapp.nodes.guards.keys import AnyKey
from webapp.nodes.memory.base import MemoryNode, collection_setting, scope_setting
from webapp.values import Object, quoted

COLLECTION_HELP = "Where it keeps its entries. Guards with the same scope and collection share them."


class Guard(MemoryNode):
    group = "guards"

    scope = scope_setting("workflow", more=True)
    collection = collection_setting("Collection", COLLECTION_HELP, more=True, from_name=True)

    def memory_use(self) -> MemoryUse | None:
        return self.use(reads=True, writes=True)

    def let_through(self, step: Step, port: str, added: Object, *claims: Claim) -> None:
        """Sends the current item on with more fields."""
        item = step.derived(step.item, step.input | added)
        step.send([step.claiming(item, *claims) if claims else item], port)

    def explain(self, step: Step, collection: Collection, *stopped: tuple[Item, str, str]) -> None:
        """Tells the run view of items that were stopped, each with why, and the key of the entry that did it."""
        if step.record.wants_skips and stopped:
            entries = collection.get_all([key for _, _, key in stopped])
            for item, why, key in stopped:
                step.record.skipped(item.value, why, collection.address, key, entries.get(key))


class Watcher(Guard):
    """A guard that follows one thing, or one for each key."""

    key = AnyKey(
        "Key", "Tells apart the things watched. Needed when more than one item arrives.", placeholder="input.url"
    )

    _items_taken = 0  # by this step, which an atomic stretch feeds one at a time

    def run(self, step: Step) -> None:
        self._items_taken += len(step.items)
        if self._items_taken > 1 and not self.has("key"):
            raise Refusal(
                "More than one item arrived, and there is no Key to tell them apart. Give it one, such as input.id."
            )
        step.for_each(self.each)


def not_its_own(key: str, value: Any) -> Refusal:
    return Refusal(
        f"The entry {quoted(key)} holds {quoted(value)}, which this guard did not write. "
        "Delete the entry, or give the guard another Collection."
    )
