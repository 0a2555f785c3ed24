from webapp.engine.step import Step
from webapp.nodes.memory.base import collection_setting, scope_setting
from webapp.nodes.memory.blocks import MemoryBlock, key_setting, seconds_left


class MemoryGet(MemoryBlock):
    type = "memory-get"
    title = "Memory Get"
    rank = 5
    icon = "key-round"
    hint = "Prefer it to Data Store's Get when you also need the time that an entry has left."
    gives = "`{collection, key, found, value, ttl}`, with no `value` when not found. `ttl` is seconds left, or null."

    collection = collection_setting("Collection", "The name and scope that Memory Set stores under.")
    key = key_setting()
    scope = scope_setting("workflow")

    def each(self, step: Step) -> None:
        entry = self.open(step).get(self.key)
        found = {"found": True, "value": entry.value} if entry else {"found": False}
        step.give({"collection": self.collection, "key": self.key, **found, "ttl": seconds_left(entry, step.now())})
