"""Erasing entries together with the run records and inbox messages that quote them."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from webapp.database import db, processes
from webapp.engine import retention
from webapp.errors import Conflict
from webapp.memory import browse, upkeep
from webapp.memory import erase as memory_erase
from webapp.memory.address import Address
from webapp.memory.browse import STORED_SCOPES, Selection
from webapp.values import as_text, counted, from_json, in_json, to_json

SHORTEST_QUOTE = 8  # shorter text, such as 1 or “ok”, turns up by chance in runs that never met the entry
_QUOTE_LENGTH = 60  # records cut long text short, but never as short as this
_QUOTES_AT_ONCE = 100_000  # bounds the memory of one search
_ROWS_AT_ONCE = 200

# Where a quote can be: the table, the text to search, and the ID of what is then deleted.
_RUN_TEXTS = (("run", "message || coalesce(input, '')", "id"), ("step", "record", "run"))
_NOTICE_TEXT = ("notice", "title || message", "id")


def runs_quoting(selection: Selection) -> int:
    """How many run records `erase` would take along."""
    return len(_find(selection)[0])


def erase(selection: Selection, with_runs: bool) -> int:
    """Erases entries and their history, and gives the number of entries.

    `with_runs` also erases the runs and messages that quote them, and every trace in the data folder's files.
    """
    if not with_runs:
        return memory_erase.clear(selection)
    runs, notices = _find(selection)
    _refuse_unfinished(runs)
    _delete(runs, notices)  # first, since the entries are what finds them if this is interrupted
    cleared = memory_erase.clear(selection)
    _delete(_runs_that_used(selection) - _unfinished(), set())  # those that came in between
    upkeep.reclaim()  # expired entries and ended sessions can hold the value too
    memory_erase.wipe_traces()
    return cleared


def _find(selection: Selection) -> tuple[set[int], set[int]]:
    """The IDs of runs and of notices."""
    from ahocorasick_rs import AhoCorasick, Implementation

    runs, notices = _runs_that_used(selection), set[int]()
    (total,) = db.run("SELECT (SELECT count(*) FROM run) + (SELECT count(*) FROM notice)").fetchall()[0]
    quotes = chain.from_iterable(_quotes(from_json(text)) for text in _values(selection))
    while len(runs) + len(notices) < total and (batch := set(islice(quotes, _QUOTES_AT_ONCE))):
        # This kind is the quickest to build, which is most of the work when there are many values.
        search = AhoCorasick(batch, implementation=Implementation.NoncontiguousNFA).find_matches_as_indexes
        for place in (*_RUN_TEXTS, _NOTICE_TEXT):
            found = notices if place is _NOTICE_TEXT else runs
            found.update(id for id, text in _rows(*place) if id not in found and search(text))
    return runs, notices


def _runs_that_used(selection: Selection) -> set[int]:
    """They may hold a value in any shape: short, in part, or worked into something else."""
    is_covered = lru_cache(1024)(lambda touched: any(_covers(selection, Address(*one)) for one in from_json(touched)))
    runs = {id for id, touched in _rows("run", "touched", "id") if is_covered(touched)}
    if not selection.key:
        return runs
    naming = "SELECT 1 FROM step WHERE run = ? AND instr(record, ?) LIMIT 1"
    # A step records only its first few changes, but the history has them all.
    writing = "SELECT run FROM change WHERE collection = ? AND key = ?"
    writers = {run for shelf in browse.shelves(selection) for (run,) in db.run(writing, (shelf.id, selection.key))}
    return {run for run in runs if run in writers or db.run(naming, (run, to_json(selection.key))).fetchall()}


def _covers(selection: Selection, address: Address) -> bool:
    """By the address alone, since the collection itself may be long gone."""
    wanted = Address(selection.scope, selection.workflow, selection.instance, selection.collection)
    if selection.scope not in ("", "workflow"):
        wanted = wanted._replace(holder="", instance="" if selection.scope == "shared" else wanted.instance)
    is_shown = selection.with_hidden or address.scope in STORED_SCOPES
    return is_shown and all(part in ("", actual) for part, actual in zip(wanted, address, strict=True))


def _values(selection: Selection) -> Iterator[str]:
    """As JSON: what the entries hold and have held, expired ones too."""
    condition, key = memory_erase.within_collection(selection)
    for shelf in browse.shelves(selection):
        sql = f"""SELECT value FROM entry WHERE {condition} UNION SELECT before FROM change WHERE {condition}
            UNION SELECT after FROM change WHERE {condition}"""
        yield from (text for (text,) in db.run(sql, [shelf.id, *key] * 3) if text)


def _quotes(value: Any) -> Iterator[str]:
    """How each text or long number in a value begins: as it is, inside JSON, and inside JSON that is itself text."""
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _quotes(inner)
    elif len(text := as_text(value).strip()[:_QUOTE_LENGTH]) >= SHORTEST_QUOTE:
        yield from {text, escaped := in_json(text), in_json(escaped)}


def _rows(table: str, text: str, id: str) -> Iterator[tuple[int, str]]:
    sql, last = f"SELECT id, {id}, {text} FROM {table} WHERE id > ? ORDER BY id LIMIT {_ROWS_AT_ONCE}", 0
    while rows := db.run(sql, (last,)).fetchall():
        yield from (row[1:] for row in rows)
        last = rows[-1][0]


def _unfinished() -> set[int]:
    return {id for id, process in retention.recorded_as_running() if processes.is_alive(process)}


def _refuse_unfinished(runs: set[int]) -> None:
    if going := runs & _unfinished():
        raise Conflict(
            f"{counted(len(going), 'run')} in progress could record these values again, so nothing was erased. "
            "Wait, or cancel under Runs, and erase again."
        )


def _delete(runs: set[int], notices: set[int]) -> None:
    among = "IN (SELECT value FROM json_each(?))"
    for table, column, ids in (
        ("notice", "id", notices),
        ("notice", "run", runs),
        ("step", "run", runs),
        ("run", "id", runs),
    ):
        ordered = sorted(ids)
        for start in range(0, len(ordered), 5_000):
            memory_erase.delete_in_batches(table, f"{column} {among}", to_json(ordered[start : start + 5_000]))
