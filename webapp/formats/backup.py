"""A backup is a copy of the database, made and put back while Scrubjay runs. Secrets and the token are not in it."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from webapp import clock
from webapp.database import db, folder, vault
from webapp.database.connection import storage_refusal
from webapp.database.masking import MASK
from webapp.database.migrate import MIGRATIONS, apply_migrations
from webapp.engine import retention
from webapp.engine.document import Document
from webapp.errors import Refusal
from webapp.formats.database_swap import replace_database
from webapp.formats.sealing import Seal
from webapp.formats.whole_file import replacing
from webapp.memory.browse import STORED_SCOPES
from webapp.values import counted, quoted

# The columns in which a secret can end up: those of plain text, and those of JSON.
_QUOTING = {
    "collection": (["name"], []),
    "entry": (["key"], ["value"]),
    "change": (["key"], ["before", "after"]),
    "workflow": ([], ["document"]),
    "edit": ([], ["document"]),
    "run": (["message"], ["touched", "input"]),
    "step": ([], ["record"]),
    "notice": (["title", "message"], []),
    "preference": ([], ["value"]),
}

_DROP_WHAT_BELONGS_TO_PROCESSES = """
    CREATE TEMP VIEW fleeting AS
        SELECT collection.id FROM collection JOIN owner ON owner = owner.id WHERE scope = 'session';
    DELETE FROM entry WHERE collection IN fleeting;
    DELETE FROM change WHERE collection IN fleeting;
    DELETE FROM claim;
    DROP VIEW fleeting;
    UPDATE run SET process = '' WHERE status != 'success' AND status = 'running';
"""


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


def suggested_name() -> str:
    return f"scrubjay-{datetime.fromtimestamp(clock.now()):%Y-%m-%d-%H%M%S}.backup"


def write_backup(path: Path) -> None:
    """Of one moment, without holding up any run. The file is written whole or not at all."""
    with _scratch() as copy, replacing(path) as draft:
        try:
            db.connection().backup(copy)
            _require_sound(copy, f"The database {folder.path(folder.DATABASE)}", "No backup was made of it.")
        except sqlite3.Error as error:
            raise storage_refusal(error) from None
        copy.executescript(_DROP_WHAT_BELONGS_TO_PROCESSES)
        if (seal := Seal()).has_secrets:
            _rewrite(copy, seal.close, seal.close_json)
        copy.execute("CREATE TABLE backup AS SELECT ? AS made", (clock.now(),))
        try:
            copy.execute("VACUUM INTO ?", (str(draft),))  # rewritten, so that nothing deleted is left in its bytes
        except sqlite3.Error as error:
            raise Refusal(f"{path} cannot be written: {error}.") from None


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


def _scratch() -> "closing[sqlite3.Connection]":
    """A private database that the system removes, however this process ends."""
    return closing(sqlite3.connect("", isolation_level=None))


@contextmanager
def _checked(path: Path) -> Iterator[tuple[sqlite3.Connection, Contents]]:
    """A copy that is sound, of this release's schema, and has its secrets back."""
    with _scratch() as copy:
        try:
            _read_into(copy, path)
            _require_sound(copy, str(path), "Choose another backup.")
            made = _take_date(copy) or path.stat().st_mtime
            _upgrade(copy, path)
            copy.executescript(_DROP_WHAT_BELONGS_TO_PROCESSES)
            seal = Seal(trust_names=True)
            _rewrite(copy, seal.open, seal.open_json, only_with=MASK)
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


def _require_sound(copy: sqlite3.Connection, name: str, advice: str) -> None:
    (verdict,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise Refusal(f"{name} is damaged: {verdict.splitlines()[-1]}. {advice}")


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
    with _scratch() as fresh:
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


def _rewrite(
    copy: sqlite3.Connection, text: Callable[[str], str], json: Callable[[str], str], *, only_with: str = ""
) -> None:
    copy.create_function("in_text", 1, text, deterministic=True)
    copy.create_function("in_json", 1, json, deterministic=True)
    for table, groups in _QUOTING.items():
        for function, columns in zip(("in_text", "in_json"), groups, strict=True):
            for column in columns:
                changed = f"{function}({column})"
                sql = f"UPDATE {table} SET {column} = {changed} WHERE instr({column}, ?) AND {column} != {changed}"
                copy.execute(sql, (only_with,))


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
