"""Keeps the journal, history and inbox within their bounds, and recovers what dead processes left."""

from webapp import clock
from webapp.database import db, preferences, processes
from webapp.durations import UNITS
from webapp.engine.run import ACTIVE
from webapp.memory import upkeep
from webapp.memory.erase import delete_in_batches
from webapp.values import MIB

MAX_NOTICES = 10_000

_RUNS_AT_ONCE = 500
_SAMPLE = 200  # rows whose sizes stand for those of a table


def recorded_as_running() -> list[tuple[int, str]]:
    """Each run with its process, which may be gone."""
    return db.run("SELECT id, process FROM run WHERE status != 'success' AND status = 'running'").fetchall()


def recover() -> None:
    """Run rule 9."""
    for run, process in recorded_as_running():
        if not processes.is_alive(process) or (process == processes.own() and run not in ACTIVE):
            with db.writing():
                db.run(
                    "UPDATE run SET status = 'interrupted', message = ? WHERE id = ? AND status = 'running'",
                    ("Scrubjay stopped before this run ended. What it had not delivered will come again.", run),
                )
    upkeep.drop_stale_claims(ACTIVE)
    processes.sweep()


def prune() -> None:
    limits = preferences.current()
    oldest = clock.now() - limits.keep_days * UNITS["day"]
    upkeep.reclaim()

    room = limits.keep_mib * MIB
    last_step = _last_beyond("step", _rows_within(room, "step", "length(record) + 60"))
    _delete_runs(
        max(
            _last_before("run", "started", oldest),
            _last_beyond("run", min(limits.keep_runs, _rows_within(room, "run", "coalesce(length(input), 0) + 200"))),
            _one("SELECT run FROM step WHERE id = ?", last_step),
        )
    )

    size = "length(key) * 2 + coalesce(length(before), 0) + coalesce(length(after), 0) + 80"
    most = min(limits.keep_changes, _rows_within(room, "change", size))
    last_change = max(_last_before("change", "time", oldest), _last_beyond("change", most))
    # A run's changes go together, or undoing it would put back only some.
    run = _one("SELECT run FROM change WHERE id = ?", last_change)
    delete_in_batches("change", "id <= ?", max(last_change, _one("SELECT max(id) FROM change WHERE run = ?", run)))

    delete_in_batches(
        "notice", "id <= ?", max(_last_before("notice", "time", oldest), _last_beyond("notice", MAX_NOTICES))
    )


def _delete_runs(last: int) -> None:
    sql = f"SELECT id FROM run WHERE id <= ? AND status != 'running' ORDER BY id LIMIT {_RUNS_AT_ONCE}"
    while runs := db.run(sql, (last,)).fetchall():
        with db.writing():
            db.connection().executemany("DELETE FROM step WHERE run = ?", runs)
            db.connection().executemany("DELETE FROM run WHERE id = ?", runs)


def _one(sql: str, *parameters: object) -> int:
    rows = db.run(sql, parameters).fetchall()
    return (rows[0][0] or 0) if rows else 0


def _last_before(table: str, column: str, moment: float) -> int:
    """Rows are in order of time, so this reads only those that are to go."""
    first_kept = _one(f"SELECT id FROM {table} WHERE {column} >= ? ORDER BY id LIMIT 1", moment)
    return first_kept - 1 if first_kept else _one(f"SELECT max(id) FROM {table} WHERE +{column} < ?", moment)


def _last_beyond(table: str, count: int) -> int:
    return _one(f"SELECT id FROM {table} ORDER BY id DESC LIMIT 1 OFFSET ?", count)


def _rows_within(room: int, table: str, size: str) -> int:
    """How many rows fit, judged by rows spread over the table, since measuring all would read them all."""
    first, last = (_one(f"SELECT {end}(id) FROM {table}") for end in ("min", "max"))
    sql = f"SELECT {size} FROM {table} WHERE id >= ? ORDER BY id LIMIT 1"
    total = sum(_one(sql, first + (last - first) * index // _SAMPLE) for index in range(_SAMPLE))
    return max(room * _SAMPLE // max(total, 1), 1)
