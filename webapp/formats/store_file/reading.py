"""The entries that a file holds, each checked and given its address. Nothing is written, so no run waits for it."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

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
from webapp.memory.rows import Entry
from webapp.memory.store import look_at
from webapp.values import MIB, describe_size, from_json, quoted, to_stored

_FILE_SIZE_IN_SCOPES = 2  # a file may be this many times the limit of one scope


class Contents:
    def __init__(self, path: Path) -> None:
        self.entries: defaultdict[Address, dict[str, Entry]] = defaultdict(dict)
        self.expired = 0
        self.sealed = 0  # they hold a secret that is not known here
        self.homeless: Counter[str] = Counter()  # by the name of a workflow that is not here
        self._limits = preferences.current()
        self._seal = Seal()
        self._by_name = {saved.name: saved.id for saved in workflows.every()}
        self._live, self._known = set(self._by_name.values()), workflows.labels()
        address_of = cache(self._address)  # not kept on itself, where the cycle would hold all the entries
        for place, record in self._records(path):
            try:
                self._take(record, address_of)
            except Refusal as refusal:
                raise Refusal(f"{place}: {mask(str(refusal))}") from None

    def _records(self, path: Path) -> Iterator[tuple[str, Record]]:
        limit = self._limits.scope_mib * MIB * _FILE_SIZE_IN_SCOPES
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

    def _take(self, record: Record, address_of: Callable[..., Address | None]) -> None:
        if record.scope not in STORED_SCOPES:
            raise Refusal(f"{quoted(record.scope)} is not a scope. Use one of {', '.join(STORED_SCOPES)}.")
        name, key = self._seal.open(record.collection or DEFAULT_COLLECTION), as_key(self._seal.open(str(record.key)))
        text, now = self._seal.open_json(to_stored(from_json(bytes(record.value)))), clock.now()
        modified, expires = _moment(record.last_modified, "lastModified"), _moment(record.expires, "expires")
        if expires is not None and expires <= now:
            self.expired += 1
        elif is_sealed(f"{name} {key} {text}"):
            self.sealed += 1
        elif address := address_of(record.scope, record.workflow, record.workflow_name, record.instance, name):
            self._add(address, Entry(key, text, expires, modified or now, None))
        else:
            self.homeless[record.workflow_name or record.workflow or ""] += 1

    def _add(self, address: Address, entry: Entry) -> None:
        entries, limit = self.entries[address], self._limits.scope_entries
        if entry.key in entries:
            raise Refusal(f"The key {quoted(entry.key)} is in the file twice for the same collection. Remove one.")
        # Writing would refuse it too, but only after all the rest had been read.
        if len(entries) >= limit and len(entries) >= look_at(address).count():
            raise Refusal(
                f"This takes one collection past a scope's limit of {limit:,} entries. {preferences.RAISE_IT}"
            )
        entries[entry.key] = entry

    def _address(
        self, scope: str, id: str | None, name: str | None, instance: str | None, collection: str
    ) -> Address | None:
        """None where its workflow is not here."""
        workflow = ""
        if scope == "workflow":
            if not (name := name or id):
                raise Refusal("The scope “workflow” needs a workflow or a workflowName.")
            # A workflow that was imported again has a new ID and its old name.
            workflow = id if id in self._live else self._by_name.get(name, id or "")
            if workflow not in self._known:
                return None
        address = locate(scope, collection, workflow=workflow, instance=instance or DEFAULT_INSTANCE)
        if address.instance:
            instances.check_name(address.instance)
        return address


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
