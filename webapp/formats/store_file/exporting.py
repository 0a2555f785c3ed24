"""Entries to a file, a batch at a time, so that neither memory nor other users feel its size."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import msgspec

from webapp import clock
from webapp.engine import workflows
from webapp.errors import Refusal
from webapp.formats.sealing import Seal
from webapp.formats.store_file import as_csv, as_json
from webapp.formats.store_file.record import Record
from webapp.memory import browse
from webapp.memory.browse import Found, Selection
from webapp.values import quoted

FORMATS = {"json": as_json.write, "csv": as_csv.write}

_BATCH = 200


def export_entries(selection: Selection, format: str) -> Iterator[bytes]:
    """The live entries. A secret in one is written as a placeholder, which an import on this data folder puts back."""
    if format not in FORMATS:
        raise Refusal(f"{quoted(format)} is not a format for entries. Use {' or '.join(FORMATS)}.")
    seal, names = Seal(), workflows.labels()
    records = (_record(found, names, seal) for found in browse.entries(replace(selection, with_hidden=False)))
    return FORMATS[format](iter(lambda: list(islice(records, _BATCH)), []))


def _record(found: Found, names: dict[str, str], seal: Seal) -> Record:
    address, entry = found
    workflow = address.holder if address.scope == "workflow" else None
    return Record(
        scope=address.scope,
        workflow=workflow,
        workflow_name=names.get(workflow or ""),
        instance=address.instance or None,
        collection=seal.close(address.collection),
        key=seal.close(entry.key),
        value=msgspec.Raw(seal.close_json(entry.text)),
        last_modified=clock.iso(entry.modified),
        expires=None if entry.expires is None else clock.iso(entry.expires),
    )
