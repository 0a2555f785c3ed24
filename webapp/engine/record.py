"""What the journal keeps of a step: exact counts, and samples of bounded size with secrets masked."""

from collections.abc import Iterable, Sequence
from itertools import islice
from operator import is_
from typing import Any

import msgspec

from webapp.database.masking import masker
from webapp.engine.clipping import Mask, bounded, small
from webapp.engine.lineage import Item
from webapp.memory.address import Address
from webapp.memory.rows import Entry
from webapp.memory.store import Access
from webapp.values import Object, shorten

SAMPLE_ITEMS = 50
_VALUE_CHARACTERS = 500


class Port(msgspec.Struct):
    count: int = 0
    sample: list[Object] = []


class MemoryEvent(msgspec.Struct):
    kind: str  # read, changed or cleared
    address: Address
    key: str
    before: str | None  # JSON, perhaps cut short; None where there was no entry
    after: str | None


class Failure(msgspec.Struct):
    item: Object
    cause: str


class Skip(msgspec.Struct):
    """Why an item was stopped, and the entry that stopped it."""

    item: Object
    why: str
    address: Address
    key: str
    since: float | None
    run: int | None
    until: float | None


class StepRecord(msgspec.Struct, omit_defaults=True):
    workflow: str
    node: str
    depth: int = 0  # of Sub Flows
    seconds: float = 0
    input: Port = msgspec.field(default_factory=Port)
    ports: dict[str, Port] = {}
    dropped: Port | None = None
    failure_count: int = 0
    failures: list[Failure] = []
    memory: list[MemoryEvent] = []
    skips: list[Skip] = []
    would: list[Object] = []
    notes: list[str] = []
    picture: bytes | None = None  # PNG or JPEG
    suggestions: dict[str, dict[str, str]] = {}  # for the settings that `suggest` them, each with a hint
    is_abridged: bool = False

    def masked(self) -> "StepRecord":
        """Without what has become a secret since it was recorded."""
        mask: Mask = masker()

        def hidden(part: Any, *names: str) -> Any:
            return part and msgspec.structs.replace(part, **{name: mask(getattr(part, name)) for name in names})

        record: StepRecord = hidden(self, "would", "notes", "suggestions")
        return msgspec.structs.replace(
            record,
            input=hidden(self.input, "sample"),
            dropped=hidden(self.dropped, "sample"),
            ports={name: hidden(port, "sample") for name, port in self.ports.items()},
            failures=[hidden(failure, "item", "cause") for failure in self.failures],
            skips=[hidden(skip, "item", "why", "key") for skip in self.skips],
            memory=[hidden(event, "key", "before", "after") for event in self.memory],
        )

    def left_undone(self) -> list[Object]:
        """Of a dry run's step."""
        changes = (event for event in self.memory if event.kind != "read" and event.address.scope != "run")
        return [{"node": self.node, "action": action} for action in self.would] + [
            {
                "node": self.node,
                "memory": {
                    "scope": address.scope,
                    "collection": address.collection,
                    "change": kind,
                    "key": key,
                    "before": before,
                    "after": after,
                },
            }
            for kind, address, key, before, after in map(msgspec.structs.astuple, changes)
        ]


class Recorder:
    """Gathers a step's record while it runs."""

    def __init__(self, workflow: str, node: str, depth: int) -> None:
        self.live = StepRecord(workflow, node, depth)  # its counts are what the page shows as progress
        self.accesses: list[Access] = []
        self.seconds = 0.0
        self._given = 0

    def took(self, items: Sequence[Item]) -> None:
        _add(self.live.input, items)

    def gave(self, port: str, items: Sequence[Item]) -> int:
        """Gives the number of items given so far, by all ports."""
        if port not in self.live.ports:
            self.live.ports[port] = Port()
        _add(self.live.ports[port], items)
        self._given += len(items)
        return self._given

    def drop(self, count: int, items: Iterable[Item]) -> None:
        dropped = self.live.dropped = self.live.dropped or Port()
        dropped.sample += [item.value for item in islice(items, SAMPLE_ITEMS - len(dropped.sample))]
        dropped.count += count

    def suggest(self, kind: str, suggestions: dict[str, str]) -> None:
        self.live.suggestions[kind] = suggestions

    def failed(self, item: Object, cause: str) -> None:
        self.live.failure_count += 1
        _append(self.live.failures, Failure(item, cause))

    def rehearsed(self, would: Object) -> None:
        _append(self.live.would, would)

    def note(self, text: str) -> None:
        """A sentence for the run view."""
        if text not in self.live.notes:
            _append(self.live.notes, text)

    def attach(self, picture: bytes) -> None:
        self.live.picture = picture

    @property
    def wants_skips(self) -> bool:
        """False once the sample is full, so that a guard can spare itself looking entries up."""
        return len(self.live.skips) < SAMPLE_ITEMS

    def skipped(self, item: Object, why: str, address: Address, key: str, entry: Entry | None) -> None:
        """Explains an item that was stopped. `entry` is None if a claim, not yet memory, stopped it."""
        since, run, until = (entry.modified, entry.run, entry.expires) if entry else (None, None, None)
        _append(self.live.skips, Skip(item, why, address, key, since, run, until))

    def finish(self, *, abridged: bool) -> StepRecord:
        """An abridged record has counts and failures, and no other samples."""
        live = self.live
        record = StepRecord(live.workflow, live.node, live.depth, self.seconds, failure_count=live.failure_count)
        record.is_abridged = abridged and not live.failures
        if record.is_abridged:
            record.input = Port(live.input.count)
            record.ports = {name: Port(port.count) for name, port in live.ports.items()}
            return record
        mask: Mask = masker()
        taken = bounded(live.input.sample, mask)

        def kept(port: Port) -> Port:
            is_passed_on = len(port.sample) == len(live.input.sample) and all(map(is_, port.sample, live.input.sample))
            return Port(port.count, taken if is_passed_on else bounded(port.sample, mask))

        record.input = Port(live.input.count, taken)
        record.ports = {name: kept(port) for name, port in live.ports.items()}
        record.dropped = live.dropped and kept(live.dropped)
        record.memory = [_event(access, mask) for access in self.accesses]
        if live.failures or live.skips or live.would or live.notes or live.picture or live.suggestions:
            record.failures = [Failure(small(one.item, mask), shorten(mask(one.cause), 4000)) for one in live.failures]
            record.skips = [
                msgspec.structs.replace(skip, item=small(skip.item, mask), why=mask(skip.why), key=mask(skip.key))
                for skip in live.skips
            ]
            record.would, record.notes, record.picture = bounded(live.would, mask), mask(live.notes), live.picture
            record.suggestions = mask(live.suggestions)
        return record


def _add(port: Port, items: Sequence[Item]) -> None:
    if port.count < SAMPLE_ITEMS:
        port.sample += [item.value for item in items[: SAMPLE_ITEMS - port.count]]
    port.count += len(items)


def _append(sample: list[Any], value: Any) -> None:
    if len(sample) < SAMPLE_ITEMS:
        sample.append(value)


def _event(access: Access, mask: Mask) -> MemoryEvent:
    before, after = (shorten(mask(entry.text), _VALUE_CHARACTERS) if entry else None for entry in access[3:])
    return MemoryEvent(access.kind, access.address, mask(access.key), before, after)
