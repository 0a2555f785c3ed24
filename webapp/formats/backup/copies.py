"""The private copy of a database that both making and restoring a backup work on."""

import sqlite3
from collections.abc import Callable
from contextlib import closing

from webapp.errors import Refusal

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

DROP_WHAT_BELONGS_TO_PROCESSES = """
    CREATE TEMP VIEW fleeting AS
        SELECT collection.id FROM collection JOIN owner ON owner = owner.id WHERE scope = 'session';
    DELETE FROM entry WHERE collection IN fleeting;
    DELETE FROM change WHERE collection IN fleeting;
    DELETE FROM claim;
    DROP VIEW fleeting;
    UPDATE run SET process = '' WHERE status != 'success' AND status = 'running';
"""


def scratch() -> "closing[sqlite3.Connection]":
    """A private database that the system removes, however this process ends."""
    return closing(sqlite3.connect("", isolation_level=None))


def require_sound(copy: sqlite3.Connection, name: str, advice: str) -> None:
    (verdict,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise Refusal(f"{name} is damaged: {verdict.splitlines()[-1]}. {advice}")


def rewrite(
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
