"""Each entry's changes, and taking them back."""

from typing import NamedTuple

from webapp import clock
from webapp.database import db
from webapp.database.tables import ChangeRow
from webapp.errors import NotFound
from webapp.memory.address import Address
from webapp.memory.disk_rows import find_collection
from webapp.memory.store import Memory, by_hand
from webapp.values import from_json


class Undone(NamedTuple):
    restored: int
    left: list[tuple[Address, str]]  # changed since, by something else


def of_entry(address: Address, key: str, limit: int) -> list[ChangeRow]:
    """Newest first."""
    changes = ChangeRow.select().where((ChangeRow.collection == find_collection(address)) & (ChangeRow.key == key))
    return list(changes.order_by(ChangeRow.id.desc()).limit(limit))


def count_of_run(run: int) -> int:
    count: int = db.run("SELECT count(*) FROM change WHERE run = ?", (run,)).fetchone()[0]
    return count


def restore(address: Address, key: str, change: int) -> None:
    """Gives the entry the value that a change left. A live entry keeps its expiry."""
    with by_hand("Restored") as memory:
        row = ChangeRow.get_or_none(id=change, collection=find_collection(address), key=key)
        if row is None or row.after is None:
            raise NotFound("That value is no longer in the history.")
        memory.collection(address).edit(key, from_json(row.after))


def undo(run: int) -> Undone:
    """Puts back what a run changed, with its expiry, except where something else has changed the entry since."""
    restored, left = 0, []
    with by_hand("Undo") as memory:
        for collection, key, first, last, *place in db.run(
            """SELECT change.collection, key, min(change.id), max(change.id), scope, holder, instance, name
            FROM change JOIN collection ON change.collection = collection.id JOIN owner ON owner = owner.id
            WHERE run = ? GROUP BY change.collection, key""",
            (run,),
        ).fetchall():
            address = Address(*place)
            foreign = "SELECT 1 FROM change WHERE collection = ? AND key = ? AND id > ? AND run IS NOT ? LIMIT 1"
            is_untouched = not db.run(foreign, (collection, key, first, run)).fetchall()
            if is_untouched and _put_back(memory, address, key, first, last):
                restored += 1
            else:
                left.append((address, key))
    return Undone(restored, left)


def _put_back(memory: Memory, address: Address, key: str, first: int, last: int) -> bool:
    collection, now = memory.collection(address), clock.now()
    before, expires = db.run("SELECT before, before_expires FROM change WHERE id = ?", (first,)).fetchone()
    (after,) = db.run("SELECT after FROM change WHERE id = ?", (last,)).fetchone()
    present = collection.get(key)
    if present and present.text != after:
        return False  # changed by something whose history is gone
    if before is None or (expires is not None and expires <= now):
        collection.delete(key)
    else:
        collection.put(key, from_json(before), expires)
    return True
