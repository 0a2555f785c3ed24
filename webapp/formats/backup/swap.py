"""Puts a checked database in the place of the data folder's, and keeps the one that was there."""

import sqlite3
from contextlib import closing, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from webapp import clock
from webapp.database import db, folder, processes, vault
from webapp.database.migrate import MIGRATIONS
from webapp.errors import Conflict
from webapp.formats.whole_file import replacing

_PAGES_AT_ONCE = 8  # fewer than an empty database has, so that the first step is never the last
_RUNNING = "SELECT id FROM run WHERE status != 'success' AND status = 'running'"


def replace_database(new: sqlite3.Connection) -> Path | None:
    """Gives the file in which the old one is kept, if there was one."""
    with processes.file_lock("restore"):
        stem = f"before-restore-{datetime.fromtimestamp(clock.now()):%Y-%m-%d-%H%M%S}"
        names = (f"{stem}-{number}.db" if number > 1 else f"{stem}.db" for number in count(1))
        kept = next(path for path in map(folder.path, names) if not path.exists())
        (_overwrite if _can_be_opened() else _set_aside)(new, kept)
    vault.create()
    return kept if kept.exists() else None


def _can_be_opened() -> bool:
    if not folder.path(folder.DATABASE).exists():
        return False
    try:
        db.run("SELECT count(*) FROM sqlite_master").fetchall()
        version: int = db.run("PRAGMA user_version").fetchall()[0][0]
    except sqlite3.DatabaseError:
        return False
    return 0 < version <= len(MIGRATIONS)


def _overwrite(new: sqlite3.Connection, kept: Path) -> None:
    """In one transaction, which every other thread and process sees whole, or after a crash not at all."""
    is_kept = False

    def keep_once(status: int, remaining: int, total: int) -> None:
        # SQLite holds the write lock from the first step on, so no write can fall between this copy and the restore.
        nonlocal is_kept
        if status == sqlite3.SQLITE_OK and not is_kept:
            with replacing(kept) as draft, closing(sqlite3.connect(draft)) as copy:
                db.connection().backup(copy)
            with suppress(sqlite3.DatabaseError):  # the old one may be damaged just there
                _carry_over(db.connection(), new)
            is_kept = True

    with db.alone() as writer:
        new.backup(writer, pages=_PAGES_AT_ONCE, progress=keep_once)


def _carry_over(old: sqlite3.Connection, new: sqlite3.Connection) -> None:
    """What runs in progress rely on: their records, and that no later claim gets the number of one of theirs."""
    for table, column in (("run", "id"), ("step", "run")):
        for row in old.execute(f"SELECT * FROM {table} WHERE {column} IN ({_RUNNING})").fetchall():
            values = row if table == "run" else (None, *row[1:])
            new.execute(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(values))})", values)
    for table, last in old.execute("SELECT name, seq FROM sqlite_sequence").fetchall():
        if not new.execute("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", (last, table)).rowcount:
            new.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, last))


def _set_aside(new: sqlite3.Connection, kept: Path) -> None:
    """For a database that is missing, too damaged to open, or of a newer release: its files are moved, unchanged."""
    if processes.is_alive(processes.last_app().process):
        raise Conflict("The database cannot be replaced under the running app. Quit it, then: scrubjay restore FILE")
    db.disconnect()
    incoming = folder.path("before-restore-incoming.db")  # so named that erasing removes one left by a crash
    with replacing(incoming) as draft:
        new.execute("VACUUM INTO ?", (str(draft),))
    for side in ("", "-wal", "-shm"):
        with suppress(FileNotFoundError):
            folder.path(folder.DATABASE + side).rename(f"{kept}{side}")
    incoming.rename(folder.path(folder.DATABASE))
