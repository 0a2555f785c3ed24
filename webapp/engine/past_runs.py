"""Reading the journal."""

import msgspec

from webapp.database import db
from webapp.database.tables import RunRow
from webapp.engine.record import StepRecord
from webapp.engine.run import ACTIVE, Run
from webapp.errors import Conflict, NotFound
from webapp.memory import history
from webapp.values import in_json, quoted

UNFINISHED = ("waiting", "running")

_RECENT_RUNS = 12  # how far back to look for a node's last step
_EARLY_STEPS = 1_000
_decode_step = msgspec.json.Decoder(StepRecord).decode


class RunSummary(msgspec.Struct):
    id: int
    workflow: str
    instance: str
    status: str
    source: str
    trigger: str
    dry: bool
    started: float
    seconds: float | None
    message: str
    undone: bool = False

    @property
    def has_ended(self) -> bool:
        return self.status not in UNFINISHED


_SELECT = f"SELECT {', '.join(RunSummary.__struct_fields__)} FROM run"


def _in_progress(run: Run) -> RunSummary:
    summary = msgspec.convert(run.journal, RunSummary, from_attributes=True)
    # It has ended only once that is on disk.
    return msgspec.structs.replace(summary, status="running") if summary.has_ended else summary


def get(id: int) -> RunSummary:
    if run := ACTIVE.get(id):
        return _in_progress(run)
    if 0 <= id < 2**63 and (row := db.run(f"{_SELECT} WHERE id = ?", (id,)).fetchone()):
        return RunSummary(*row)
    raise NotFound(f"There is no run {quoted(id)}. Old runs are removed, as Preferences → Limits says.")


def newest(
    limit: int, *, before: int = 0, containing: str = "", with_dry: bool = True, **wanted: str
) -> list[RunSummary]:
    """`wanted` may narrow by workflow, instance and status. `containing` looks in what the steps recorded."""
    wanted = {column: wanted[column] for column in ("workflow", "instance", "status") if wanted.get(column)}
    conditions = ["id < ?", *(f"{column} = ?" for column in wanted)]
    parameters: list[object] = [before if 0 < before < 2**63 else 2**63 - 1, *wanted.values()]
    if wanted.get("status", "success") != "success":
        conditions.append("status != 'success'")  # lets SQLite use the index of these few
    if not with_dry:
        conditions.append("NOT dry")
    if containing:
        conditions.append("EXISTS (SELECT 1 FROM step WHERE step.run = run.id AND instr(lower(record), lower(?)))")
        parameters.append(in_json(containing))
    active = (
        [] if before or containing else [_in_progress(run) for run in list(ACTIVE.values()) if with_dry or not run.dry]
    )
    rows = db.run(f"{_SELECT} WHERE {' AND '.join(conditions)} ORDER BY id DESC LIMIT {limit}", parameters)
    found = {run.id: run for run in active if all(getattr(run, column) == wanted[column] for column in wanted)}
    found |= {row[0]: RunSummary(*row) for row in rows}
    return [found[id] for id in sorted(found, reverse=True)[:limit]]


def input_of(id: int) -> str | None:
    """JSON; empty if the run was given none; None if it was not kept."""
    text: str | None = RunRow.select(RunRow.input).where(RunRow.id == id).scalar()
    return text


def last_input(workflow: str, trigger: str) -> str:
    """JSON of what the trigger was last given, or nothing."""
    recent = (run for run in newest(_RECENT_RUNS, workflow=workflow) if run.trigger == trigger)
    return next((text for run in recent if (text := input_of(run.id))), "")


def steps(id: int, limit: int, *, after: int = 0) -> dict[int, StepRecord]:
    """By number. Of a run in progress, the steps that have ended."""
    unwritten = list(run.journal.unwritten) if (run := ACTIVE.get(id)) else []
    rows = db.run(
        "SELECT number, record FROM step WHERE run = ? AND number > ? ORDER BY number LIMIT ?", (id, after, limit)
    )
    found = {number: _decode_step(record) for number, record in rows}
    found |= {number: record for number, record in unwritten if number > after}
    return {number: found[number] for number in sorted(found)[:limit]}


def step(id: int, number: int) -> StepRecord | None:
    record = steps(id, 1, after=number - 1).get(number)
    return record and record.masked()


def latest_steps(workflow: str) -> dict[str, dict[int, int]]:
    """For each node, the recent runs that reached it, newest first, each with the number of its first step there."""
    rows = db.run(
        f"""SELECT node, run, number FROM step WHERE workflow = ?1 AND number <= {_EARLY_STEPS}
        AND run IN (SELECT id FROM run WHERE workflow = ?1 ORDER BY id DESC LIMIT {_RECENT_RUNS})
        ORDER BY run DESC, number DESC""",
        (workflow,),
    )
    found: dict[str, dict[int, int]] = {}
    for node, run, number in rows:
        found.setdefault(node, {})[run] = number
    return found


def undo(id: int) -> history.Undone:
    if not get(id).has_ended:
        raise Conflict("This run has not ended. Cancel it, or wait, and then undo it.")
    with db.writing():
        RunRow.update(undone=True).where(RunRow.id == id).execute()
        return history.undo(id)
