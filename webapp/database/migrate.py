"""Brings the database up to this release's schema, one numbered SQL file at a time."""

import sqlite3
from contextlib import closing
from pathlib import Path

from webapp.database import folder, processes, vault
from webapp.database.connection import STORAGE_ERRORS, db, storage_refusal
from webapp.errors import Refusal

MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))


def migrate() -> None:
    try:
        if _version() < len(MIGRATIONS):
            _upgrade()
    except STORAGE_ERRORS as error:
        raise storage_refusal(error) from None


def _version() -> int:
    file = folder.path(folder.DATABASE)
    # The vault is made after the database, so with it an empty file is a loss and not a first start.
    if vault.exists() and not (file.exists() and file.stat().st_size):
        raise Refusal(
            f"The database {file} is missing or empty. Put a backup in its place with: scrubjay restore FILE. "
            f"To start afresh instead, delete {folder.path(vault.FILE)}."
        )
    version: int = db.run("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise Refusal(f"The database {file} was made by a newer Scrubjay, and is left as it is. Upgrade Scrubjay.")
    return version


def _upgrade() -> None:
    with processes.file_lock("migrate"), db.alone() as writer:
        version = writer.execute("PRAGMA user_version").fetchone()[0]  # another process may have been first
        if 0 < version < len(MIGRATIONS):
            with closing(sqlite3.connect(folder.path(f"before-upgrade-{version}.db"))) as copy:
                writer.backup(copy)
        apply_migrations(writer)


def apply_migrations(connection: sqlite3.Connection) -> None:
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        try:
            connection.executescript(
                f"BEGIN IMMEDIATE; {script.read_text('utf-8')}; PRAGMA user_version = {number}; COMMIT"
            )
        finally:
            connection.rollback()
