from itertools import islice

from webapp.engine.settings import Number
from webapp.engine.step import Step
from webapp.nodes.memory.base import collection_setting, scope_setting
from webapp.nodes.memory.blocks import KeyFormula, MemoryBlock, seconds_left


class MemoryList(MemoryBlock):
    type = "memory-list"
    title = "Memory List"
    rank = 6
    icon = "list"
    hint = "Prefer it to Data Store's List keys to go through a large collection a page at a time."
    gives = (
        "`{items: [{collection, key, value, ttl}], nextStartingKey}`. That is the last key, or null for an empty page."
    )

    collection = collection_setting("Collection", "The name and scope that Memory Set stores under.")
    starting_key = KeyFormula(
        "Starting key",
        "An expression. The page begins after this key; blank or null begins at the first.",
        placeholder="input.nextStartingKey",
    )
    limit = Number("Limit", "Entries on a page.", default=100, least=1, most=100, whole=True)
    scope = scope_setting("workflow")

    def each(self, step: Step) -> None:
        collection, now = self.collection, step.now()
        page = [
            {"collection": collection, "key": entry.key, "value": entry.value, "ttl": seconds_left(entry, now)}
            for entry in islice(self.open(step).entries(self.starting_key), self.limit)
        ]
        step.give({"items": page, "nextStartingKey": page[-1]["key"] if page else None})
