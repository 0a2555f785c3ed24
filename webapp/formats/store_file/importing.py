"""Entries from a file. A preview is the same import, made on memory that keeps nothing."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from webapp import clock
from webapp.database import preferences
from webapp.database.masking import mask
from webapp.engine import instances, workflows
from webapp.errors import Refusal
from webapp.formats.sealing import Seal, is_sealed
from webapp.formats.store_file import as_csv, as_json
from webapp.formats.store_file.record import Record
from webapp.memory.address import DEFAULT_COLLECTION, DEFAULT_INSTANCE, Address, as_key, locate
from webapp.memory.browse import STORED_SCOPES
from webapp.memory.rows import Author
from webapp.memory.store import Memory, by_hand
from webapp.values import MIB, counted, describe_size, from_json, quoted, shorten, to_stored

SAMPLE = 20

_FILE_SIZE_IN_SCOPES = 2  # a file may be this many times the limit of one scope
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
    memory = Memory(Author(None, _REASON), preferences.current(), lambda: None, dry=True)
    return _Import(memory).take(_read(path))


def import_entries(path: Path) -> ImportPreview:
    """All or nothing. Entries that the file does not name stay, and replaced values go into the history."""
    records = _read(path)
    with by_hand(_REASON) as memory:
        outcome = (work := _Import(memory)).take(records)
        for name in work.new_instances:
            instances.create(name)
    return outcome


def _read(path: Path) -> Iterator[tuple[str, Record]]:
    limit = preferences.current().scope_mib * MIB * _FILE_SIZE_IN_SCOPES
    if (size := path.stat().st_size) > limit:
        raise Refusal(
            f"The file is {describe_size(size)}, and the limit is {describe_size(limit)}, "
            f"twice that of one scope. {preferences.RAISE_IT}"
        )
    content = path.read_bytes()
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Refusal(f"Line {line:,}: This is not UTF-8 text. In a spreadsheet, save it as “CSV UTF-8”.") from None
    return as_json.read(text) if re.match(r"\s*[{\[]", text) else as_csv.read(text)


class _Import:
    def __init__(self, memory: Memory) -> None:
        self.new_instances: list[str] = []
        self._memory = memory
        self._outcome = ImportPreview()
        self._seal = Seal()
        self._instances = set(instances.names())
        self._by_name = {saved.name: saved.id for saved in workflows.every()}
        self._live, self._known = set(self._by_name.values()), workflows.labels()
        self._keys: defaultdict[Address, set[str]] = defaultdict(set)
        self._homeless: Counter[str] = Counter()  # by workflow
        self._sealed = 0

    def take(self, records: Iterator[tuple[str, Record]]) -> ImportPreview:
        for place, record in records:
            try:
                self._take(record)
            except Refusal as refusal:
                raise Refusal(f"{place}: {mask(str(refusal))}") from None
        self._outcome.left_out = self._sealed + self._homeless.total()
        self._outcome.notes = self._notes()
        return self._outcome

    def _take(self, record: Record) -> None:
        if record.scope not in STORED_SCOPES:
            raise Refusal(f"{quoted(record.scope)} is not a scope. Use one of {', '.join(STORED_SCOPES)}.")
        name, key = self._seal.open(record.collection or DEFAULT_COLLECTION), as_key(self._seal.open(str(record.key)))
        text = to_stored(from_json(bytes(record.value)))
        value = from_json(text := self._seal.open_json(text))
        modified, expires = _moment(record.last_modified, "lastModified"), _moment(record.expires, "expires")
        if expires is not None and expires <= clock.now():
            self._outcome.expired += 1
        elif is_sealed(f"{name} {key} {text}"):
            self._sealed += 1
        elif address := self._address(record, name):
            if key in self._keys[address]:
                raise Refusal(f"The key {quoted(key)} is in the file twice for the same collection. Remove one.")
            self._keys[address].add(key)
            collection = self._memory.collection(address)
            before = collection.get(key)
            if before and before.text == text and _same_moment(before.expires, expires):
                self._outcome.same += 1
                return
            collection.put(key, value, expires, modified)
            if before is None:
                self._outcome.new += 1
                return
            self._outcome.replaced += 1
            if len(self._outcome.sample) < SAMPLE:
                old, new = (shorten(mask(one), 200) for one in (before.text, text))
                self._outcome.sample.append(Replacement(address, mask(key), old, new))

    def _address(self, record: Record, collection: str) -> Address | None:
        workflow = ""
        if record.scope == "workflow":
            id, name = record.workflow or "", record.workflow_name or record.workflow
            if not name:
                raise Refusal("The scope “workflow” needs a workflow or a workflowName.")
            # A workflow that was imported again has a new ID and its old name.
            workflow = id if id in self._live else self._by_name.get(name, id)
            if workflow not in self._known:
                self._homeless[name] += 1
                return None
        address = locate(record.scope, collection, workflow=workflow, instance=record.instance or DEFAULT_INSTANCE)
        if address.instance and address.instance not in self._instances:
            instances.check_name(address.instance)
            self._instances.add(address.instance)
            self.new_instances.append(address.instance)
        return address

    def _notes(self) -> list[str]:
        notes = [
            f"Left out: {counted(count, 'entry', 'entries')} of the workflow {quoted(name)}, which is not here. "
            "Import that workflow, and then this file again."
            for name, count in self._homeless.most_common(SAMPLE)
        ]
        if self._sealed:
            notes.append(
                f"Left out: {counted(self._sealed, 'entry', 'entries')} that held a secret. Only the data folder "
                "that the file came from can put it back, and only while that secret is unchanged."
            )
        if self.new_instances:
            notes.append(f"Added as instances: {shorten(', '.join(map(quoted, self.new_instances)), 500)}.")
        return notes


def _moment(text: str | None, column: str) -> float | None:
    """In UTC, as exported, unless it names a zone."""
    if not text or text.isspace():
        return None
    try:
        moment = datetime.fromisoformat(text.strip())
        seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        clock.iso(seconds)  # it must be possible to show it again
    except (ValueError, OverflowError, OSError):
        raise Refusal(f"{column} is {quoted(text)}. Write it like 2031-12-24T18:00:00Z, or leave it empty.") from None
    return seconds


def _same_moment(one: float | None, other: float | None) -> bool:
    """A file has whole milliseconds."""
    return one is other if one is None or other is None else abs(one - other) < 0.001001
