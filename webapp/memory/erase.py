"""Clearing by hand. Unlike a node's delete, it takes the entries' history too, and cannot be undone."""

from webapp.database import db, folder
from webapp.errors import Busy
from webapp.memory import browse
from webapp.memory.browse import Selection

_BATCH = 5_000  # rows in one transaction, so that runs get their turns in between


def clear(selection: Selection) -> int:
    """Gives the number of live entries that were removed."""
    cleared = browse.count(selection)
    condition, key = within_collection(selection)
    for shelf in browse.shelves(selection):
        for table in ("claim", "entry", "change"):
            delete_in_batches(table, condition, shelf.id, *key)
    return cleared


def within_collection(selection: Selection) -> tuple[str, list[str]]:
    """The condition for its rows in one collection, and the parameters that follow that collection's ID."""
    return ("collection = ? AND key = ?", [selection.key]) if selection.key else ("collection = ?", [])


def delete_in_batches(table: str, condition: str, *parameters: object) -> None:
    sql = f"DELETE FROM {table} WHERE id IN (SELECT id FROM {table} WHERE {condition} LIMIT {_BATCH})"
    if db.run(f"SELECT 1 FROM {table} WHERE {condition} LIMIT 1", parameters).fetchall():
        deleted = _BATCH
        while deleted == _BATCH:
            with db.writing():
                deleted = db.run(sql, parameters).rowcount


def wipe_traces() -> None:
    """Rewrites the database, so that what was deleted is in none of the data folder's bytes."""
    with db.alone() as writer:
        writer.execute("VACUUM")
        is_busy = writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]
    for copy in folder.path().glob("before-*"):
        copy.unlink()
    if is_busy:
        raise Busy("Another program is reading the database, so traces may be left in it. Close that, and erase again.")
