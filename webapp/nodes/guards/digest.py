from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from webapp.engine.node import MemoryUse, Problem, Trait
from webapp.engine.settings import Choice, Text
from webapp.engine.step import Step
from webapp.engine.survey import Survey
from webapp.errors import Refusal
from webapp.memory.collection import Collection
from webapp.nodes.guards.base import Guard
from webapp.nodes.memory.base import collection_setting, scope_setting
from webapp.values import Object, as_item, as_text

_last_arrival = datetime.min.replace(tzinfo=UTC)


class Digest(Guard):
    type = "digest"
    title = "Digest"
    rank = 5
    icon = "layers"
    keywords = "summary batch collect daily evening"
    question = "Can it wait for a summary?"
    hint = "Collect items over many runs, and send them as one message."
    gives = "Add gives its input. Release gives one `{items, count, text}` in order of arrival, or nothing if empty."

    operation = Choice(
        "Operation", {"add": "Add", "release": "Release"}, "Use two nodes: one adds items, and one releases them all."
    )
    line = Text(
        "Line",
        "The digest's text has one for each item. Blank uses its title and link.",
        placeholder="{{ input.title }}",
    )
    scope = scope_setting("workflow", more=True)
    collection = collection_setting(
        "Collection", "Add and Release meet here. Another name makes another digest.", default="digest", more=True
    )

    def traits(self) -> Trait:
        return Trait.WHOLE if self.operation == "release" else Trait.NONE

    def summary(self) -> str:
        return f"{'Add to' if self.operation == 'add' else 'Release'} {as_text(self.typed('collection'))}"

    def memory_use(self) -> MemoryUse:
        return self.use(reads=self.operation == "release", writes=self.operation == "add")

    def warnings(self, survey: Survey) -> Iterable[Problem]:
        from webapp.nodes.memory.checks import unwritten

        return unwritten(self, survey) if self.operation == "release" else ()

    def run(self, step: Step) -> None:
        if self.operation == "add":
            step.for_each(self._add)
        else:
            self._release(step)

    def _add(self, step: Step) -> None:
        kept = {"item": step.input} | ({"line": self.line} if self.line else {})
        collection = self.open(step)
        collection.set(_arrival_key(collection, step.now()), kept)
        step.pass_on()

    def _release(self, step: Step) -> None:
        collection = self.open(step)
        claimed = collection.claimed_keys()
        waiting = {entry.key: _unpacked(entry.value) for entry in collection.entries() if entry.key not in claimed}
        if not waiting:
            step.record.note("The digest is empty, so there is nothing to release.")
            return
        items, lines = [item for item, _ in waiting.values()], []
        for (item, added), own in zip(waiting.values(), step.evaluate_over(Digest.line, "input", items), strict=True):
            if isinstance(own, Refusal):  # failing would keep back the whole digest, every time
                step.record.note(f"An item has the plain line instead of its own. {own}")
            lines.append((own if isinstance(own, str) else "") or added or _plain_line(item))
        digest = step.derived(step.merged(step.items), {"items": items, "count": len(items), "text": "\n".join(lines)})
        step.send([step.claiming(digest, *map(collection.claim_deletion, waiting))])


def _arrival_key(collection: Collection, now: float) -> str:
    """Sorts after those before it, also when the clock stands still or goes back."""
    global _last_arrival
    while True:
        _last_arrival = max(datetime.fromtimestamp(now, UTC), _last_arrival + timedelta(microseconds=1))
        if collection.get(key := f"{_last_arrival:%Y-%m-%dT%H:%M:%S.%fZ}") is None:
            return key


def _unpacked(value: Any) -> tuple[Object, str]:
    """An item and its line. An entry that something else wrote is an item too."""
    if isinstance(value, dict) and "item" in value and value.keys() <= {"item", "line"}:
        return as_item(value["item"]), as_text(value.get("line"))
    return as_item(value), ""


def _plain_line(item: Object) -> str:
    words = next((item[field] for field in ("title", "name", "message", "text") if item.get(field)), None)
    link = item.get("link") or item.get("url")
    return " ".join(as_text(part) for part in (words, link) if part) or as_text(item)
