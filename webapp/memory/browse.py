"""Reading the store as a whole: what it holds, pages of entries, and search. None of it waits for a writer."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from webapp import clock
from webapp.database import db, processes
from webapp.errors import Refusal
from webapp.memory.address import SCOPES, Address
from webapp.memory.rows import Entry
from webapp.values import in_json, quoted, to_json

STORED_SCOPES = tuple(scope for scope in SCOPES if scope != "run")

_BATCH = 500
_CLIP = 20_000  # far more than is shown, so that a secret in what is shown is whole, and can be masked


@dataclass(frozen=True)
class Selection:
    """A part of the store. What is left blank is not narrowed."""

    scope: str = ""
    workflow: str = ""  # an ID; it implies the workflow scope
    instance: str = ""
    collection: str = ""
    key: str = ""
    with_hidden: bool = False  # instance variables and triggers' state

    def __post_init__(self) -> None:
        if self.scope and self.scope not in SCOPES:
            raise Refusal(f"{quoted(self.scope)} is not a scope. Use one of {', '.join(STORED_SCOPES)}.")

    @classmethod
    def of(cls, address: Address, key: str = "") -> "Selection":
        workflow = address.holder if address.scope == "workflow" else ""
        return cls(address.scope, workflow, address.instance, address.collection, key)


class Shelf(NamedTuple):
    """A collection, with what it holds."""

    id: int
    address: Address
    entries: int  # live ones
    bytes: int


class Found(NamedTuple):
    address: Address
    entry: Entry

    @property
    def cursor(self) -> str:
        """Opaque text that continues a listing after this entry."""
        return to_json([*self.address, self.entry.key]).encode().hex()


def shelves(selection: Selection) -> list[Shelf]:
    """In order of address. Emptied ones are among them while they have a history."""
    conditions, parameters = ["(scope != 'session' OR holder = ?)"], [processes.session()]
    if not selection.with_hidden:
        conditions.append(f"scope IN {STORED_SCOPES}")
    narrowed = {"scope": selection.scope, "name": selection.collection}
    if selection.scope in ("", "workflow"):
        narrowed["holder"] = selection.workflow
    if selection.scope != "shared":
        narrowed["instance"] = selection.instance
    conditions += [f"{column} = ?" for column, value in narrowed.items() if value]
    parameters += filter(None, narrowed.values())
    expired = dict(
        db.run(
            "SELECT collection, count(*) FROM entry INDEXED BY entry_expiry WHERE expires <= ? GROUP BY +collection",
            (clock.now(),),
        )
    )
    rows = db.run(
        f"""SELECT collection.id, scope, holder, instance, name, collection.entries, collection.bytes
        FROM owner JOIN collection ON owner = owner.id WHERE {" AND ".join(conditions)}
        ORDER BY scope, holder, instance, name""",
        parameters,
    )
    return [Shelf(id, Address(*address), count - expired.get(id, 0), size) for id, *address, count, size in rows]


def count(selection: Selection) -> int:
    return sum(1 for _ in entries(selection)) if selection.key else sum(shelf.entries for shelf in shelves(selection))


def entries(
    selection: Selection, *, after: str = "", search: str = "", batch: int = _BATCH, clipped: bool = False
) -> Iterator[Found]:
    """Live entries in order of address and key. `search` looks in keys and values, ignoring the case of A to Z.

    Entries that are `clipped` have only the start of their text, which is enough to list them.
    """
    start, start_key = _read_cursor(after)
    conditions, parameters = "", []
    if selection.key:
        conditions, parameters = "AND key = ?", [selection.key]
    if search:
        conditions += r" AND (key LIKE ? ESCAPE '\' OR value LIKE ? ESCAPE '\')"
        parameters += [_containing(search), _containing(in_json(search))]
    text = f"substr(value, 1, {_CLIP})" if clipped else "value"
    sql = f"""SELECT key, {text}, expires, modified, run FROM entry
        WHERE collection = ? AND key > ? AND (expires IS NULL OR expires > ?) {conditions} ORDER BY key LIMIT {batch}"""
    for shelf in shelves(selection):
        if shelf.entries and (start is None or shelf.address >= start):
            key = start_key if start in (None, shelf.address) else ""
            while True:
                rows = db.run(sql, (shelf.id, key, clock.now(), *parameters)).fetchall()
                yield from (Found(shelf.address, Entry(*row)) for row in rows)
                if len(rows) < batch:
                    break
                key = rows[-1][0]


def page(selection: Selection, limit: int, **options: Any) -> tuple[list[Found], str | None]:
    """Up to `limit` entries, and the cursor of the next page if there is one. The options are those of `entries`."""
    found = list(islice(entries(selection, batch=limit + 1, **options), limit + 1))
    return found[:limit], found[limit - 1].cursor if len(found) > limit else None


def describe(found: Found) -> dict[str, Any]:
    """An entry as the API, the command line and exports give it."""
    address, entry = found
    return {
        "scope": address.scope,
        "workflow": address.holder if address.scope == "workflow" else None,
        "instance": address.instance or None,
        "collection": address.collection,
        "key": entry.key,
        "value": entry.value,
        "lastModified": clock.iso(entry.modified),
        "expires": None if entry.expires is None else clock.iso(entry.expires),
    }


def _containing(text: str) -> str:
    return "%" + text[:1000].replace("\\", "\\\\").replace("%", r"\%").replace("_", r"\_") + "%"


def _read_cursor(cursor: str) -> tuple[tuple[str, ...] | None, str]:
    """An address and a key. Any other text is a key, after which every collection is listed."""
    try:
        *address, key = msgspec.json.decode(bytes.fromhex(cursor), type=tuple[str, str, str, str, str])
    except ValueError:
        return None, cursor
    return tuple(address), key
