"""Checking a backup, and putting it back."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from webapp import clock
from webapp.database import vault
from webapp.database.masking import MASK
from webapp.database.migrate import MIGRATIONS, apply_migrations
from webapp.engine import retention
from webapp.engine.document import Document
from webapp.errors import Refusal
from webapp.formats.backup.copies import DROP_WHAT_BELONGS_TO_PROCESSES, require_sound, rewrite, scratch
from webapp.formats.backup.swap import replace_database
from webapp.formats.sealing import Seal
from webapp.memory.browse import STORED_SCOPES
from webapp.values import counted, quoted


class Contents(NamedTuple):
    made: float
    workflows: int
    entries: int
    runs: int
    notes: list[str]  # what to know before restoring

    @property
    def summary(self) -> str:
        counts = (
            counted(self.workflows, "workflow"),
            counted(self.entries, "entry", "entries"),
            counted(self.runs, "run"),
        )
        return "{}, {} and {}, as of ".format(*counts) + f"{datetime.fromtimestamp(self.made):%Y-%m-%d %H:%M}"


def inspect_backup(path: Path) -> Contents:
    """Makes every check that a restore makes."""
    with _checked(path) as (_, contents):
        return contents


def restore_backup(path: Path) -> Path | None:
    """Gives the file in which what it replaced is kept. The data folder need not be open, only chosen."""
    with _checked(path) as (copy, _):
        # Every process keeps plans by revision, so each must be one that none has met.
        copy.execute("UPDATE workflow SET revision = max(revision + 1, ?)", (time.time_ns() // 1_000_000,))
        kept = replace_database(copy)
    retention.recover()
    return kept


@contextmanager
def _checked(path: Path) -> Iterator[tuple[sqlite3.Connection, Contents]]:
    """A copy that is sound, of this release's schema, and has its secrets back."""
    with scratch() as copy:
        try:
            _read_into(copy, path)
            require_sound(copy, str(path), "Choose another backup.")
            made = _take_date(copy) or path.stat().st_mtime
            _upgrade(copy, path)
            copy.executescript(DROP_WHAT_BELONGS_TO_PROCESSES)
            seal = Seal(trust_names=True)
            rewrite(copy, seal.open, seal.open_json, only_with=MASK)
            _require_readable(copy, path, seal.unopened)
            contents = _contents(copy, made, seal.unopened)
        except sqlite3.Error as error:
            raise Refusal(f"{path} cannot be read as a backup: {error}. Nothing was changed.") from None
        yield copy, contents


def _read_into(copy: sqlite3.Connection, path: Path) -> None:
    try:
        with path.open("rb") as file:
            is_database = file.read(16) == b"SQLite format 3\0"
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from None
    if not is_database:
        raise Refusal(f"{path} is not a Scrubjay backup. A file of exported entries is read by Import, not Restore.")
    # Opened so, it is neither changed nor given side files. A database copied with its log must be read with that.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)) as source:
        source.backup(copy)


def _take_date(copy: sqlite3.Connection) -> float | None:
    """The copies kept before an upgrade or a restore have none."""
    if not copy.execute("SELECT 1 FROM sqlite_master WHERE name = 'backup'").fetchall():
        return None
    (made,) = copy.execute("SELECT max(made) FROM backup").fetchone()
    copy.execute("DROP TABLE backup")
    return made if isinstance(made, float) else None


def _upgrade(copy: sqlite3.Connection, path: Path) -> None:
    (version,) = copy.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS) and any(name == "entry" for name, _ in _shape(copy)):
        raise Refusal(f"{path} was made by a newer Scrubjay. Upgrade Scrubjay, and then restore it.")
    if version > 0:
        apply_migrations(copy)
    with scratch() as fresh:
        apply_migrations(fresh)
        if _shape(copy) != _shape(fresh):
            raise Refusal(f"{path} is a database, but not a Scrubjay backup.")


def _shape(connection: sqlite3.Connection) -> set[tuple[str, str | None]]:
    """Its tables with their columns, its indexes and its triggers."""
    return set(
        connection.execute(
            """SELECT part.name, field.name FROM sqlite_master AS part LEFT JOIN pragma_table_info(part.name) AS field
            WHERE part.name NOT LIKE 'sqlite%'"""
        )
    )


def _require_readable(copy: sqlite3.Connection, path: Path, missing_secrets: set[str]) -> None:
    """SQLite's own check does not look inside a value."""
    if copy.execute("SELECT 1 FROM entry WHERE NOT json_valid(value) LIMIT 1").fetchall():
        raise Refusal(f"{path} is damaged: an entry's value is not JSON. Choose another backup.")
    for name, document in copy.execute("SELECT name, document FROM workflow WHERE NOT deleted").fetchall():
        try:
            msgspec.json.decode(document, type=Document)
        except msgspec.DecodeError:
            secrets = ", ".join(sorted(missing_secrets))
            advice = f"Set the secrets {secrets}, and try again." if secrets else "Choose another backup."
            raise Refusal(f"The workflow {quoted(name)} in {path} cannot be read. {advice}") from None


def _contents(copy: sqlite3.Connection, made: float, missing_secrets: set[str]) -> Contents:
    workflows, entries, runs = copy.execute(
        f"""SELECT (SELECT count(*) FROM workflow WHERE NOT deleted),
        (SELECT count(*) FROM entry JOIN collection ON collection = collection.id JOIN owner ON owner = owner.id
            WHERE scope IN {STORED_SCOPES} AND (expires IS NULL OR expires > ?)),
        (SELECT count(*) FROM run)""",
        (clock.now(),),
    ).fetchone()
    notes = []
    if missing_secrets:
        notes.append(
            f"Some of its data quoted secrets that cannot be put back here: {', '.join(sorted(missing_secrets))}. "
            f"Before you restore, set them or bring the old {vault.FILE}; otherwise {MASK} stands in their place."
        )
    return Contents(made, workflows, entries, runs, notes)
