"""Entries from a file. A preview is the same import, made on memory that keeps nothing."""

from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from webapp.database import preferences
from webapp.database.masking import mask
from webapp.engine import instances
from webapp.errors import Refusal
from webapp.formats.store_file.reading import Contents
from webapp.memory.address import Address
from webapp.memory.collection import Collection
from webapp.memory.rows import Author, Entry
from webapp.memory.store import Memory, by_hand
from webapp.values import counted, quoted, shorten

SAMPLE = 20

_AT_ONCE = 10_000
_REASON = "Import"


class Replacement(NamedTuple):
    address: Address
    key: str
    before: str  # JSON, masked, and perhaps cut short
    after: str


@dataclass
class ImportPreview:
    new: int = 0
    replaced: int = 0
    same: int = 0
    expired: int = 0
    left_out: int = 0  # the notes say why
    sample: list[Replacement] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        counts = [f"{self.new:,} new", f"{self.replaced:,} replaced", f"{self.same:,} unchanged"]
        rare = {"already expired": self.expired, "left out": self.left_out}
        return ", ".join(counts + [f"{count:,} {what}" for what, count in rare.items() if count])


def preview_import(path: Path) -> ImportPreview:
    """Refuses whatever the import would, and holds up no run."""
    with closing(Memory(Author(None, _REASON), preferences.current(), lambda: None, dry=True)) as memory:
        return _take(Contents(path), memory)


def import_entries(path: Path) -> ImportPreview:
    """All or nothing. Entries that the file does not name stay, and replaced values go into the history."""
    contents = Contents(path)
    with by_hand(_REASON) as memory:
        outcome = _take(contents, memory)
        for name in _new_instances(contents):
            instances.create(name)
    return outcome


def _take(contents: Contents, memory: Memory) -> ImportPreview:
    outcome = ImportPreview(expired=contents.expired, left_out=contents.sealed + contents.homeless.total())
    outcome.notes = _notes(contents)
    for address, entries in contents.entries.items():
        remaining = iter(entries.values())
        while batch := list(islice(remaining, _AT_ONCE)):
            _take_batch(batch, memory.collection(address), outcome)
    return outcome


def _take_batch(batch: list[Entry], collection: Collection, outcome: ImportPreview) -> None:
    present = collection.get_all([entry.key for entry in batch])
    changes: list[tuple[Entry | None, Entry]] = []
    for after in batch:
        if (before := present.get(after.key)) is None:
            outcome.new += 1
        elif before.text == after.text and _same_moment(before.expires, after.expires):
            outcome.same += 1
            continue
        else:
            outcome.replaced += 1
            if len(outcome.sample) < SAMPLE:
                old, new = (shorten(mask(entry.text), 200) for entry in (before, after))
                outcome.sample.append(Replacement(collection.address, mask(after.key), old, new))
        changes.append((before, after))
    try:
        if changes:
            collection.put_all(changes)
    except Refusal as refusal:
        raise Refusal(f"Nothing was imported. {mask(str(refusal))}") from None


def _new_instances(contents: Contents) -> list[str]:
    known = {"", *instances.names()}
    return list(dict.fromkeys(address.instance for address in contents.entries if address.instance not in known))


def _notes(contents: Contents) -> list[str]:
    notes = [
        f"Left out: {counted(count, 'entry', 'entries')} of the workflow {quoted(name)}, which is not here. "
        "Import that workflow, and then this file again."
        for name, count in contents.homeless.most_common(SAMPLE)
    ]
    if contents.sealed:
        notes.append(
            f"Left out: {counted(contents.sealed, 'entry', 'entries')} that held a secret. Only the data folder "
            "that the file came from can put it back, and only while that secret is unchanged."
        )
    if added := _new_instances(contents):
        notes.append(f"Added as instances: {shorten(', '.join(map(quoted, added)), 500)}.")
    return notes


def _same_moment(one: float | None, other: float | None) -> bool:
    """A file has whole milliseconds."""
    return one is other if one is None or other is None else abs(one - other) < 0.001001
