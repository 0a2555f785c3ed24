"""A run's counts by node, for lighting up its path."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import msgspec

from webapp.database import db
from webapp.engine.record import StepRecord
from webapp.engine.run import ACTIVE

_ENDS = 200  # steps that are read from each end of a long run


class _Count(msgspec.Struct):
    count: int = 0


class _Counts(msgspec.Struct):
    """A step's record without its samples, which are then not decoded."""

    node: str
    depth: int = 0
    ports: dict[str, _Count] = {}
    failure_count: int = 0


_decode = msgspec.json.Decoder(_Counts).decode


@dataclass
class Tally:
    given: Counter[str] = field(default_factory=Counter)  # items, by port
    failures: int = 0
    progress: tuple[int, int] | None = None  # items done and in all, while it runs
    is_partial: bool = False  # some of its steps may not be counted


def tallies(run_id: int) -> dict[str, Tally]:
    run = ACTIVE.get(run_id)
    open_steps = dict(run.open_steps) if run else {}
    steps: dict[int, _Counts | StepRecord] = dict(run.journal.unwritten[-_ENDS:]) if run else {}
    steps |= {number: step.record.live for step, number in open_steps.items()}
    for order in ("ASC", "DESC"):
        sql = f"SELECT number, record FROM step WHERE run = ? ORDER BY number {order} LIMIT {_ENDS}"
        steps |= {number: _decode(record) for number, record in db.run(sql, (run_id,)) if number not in steps}
    found: defaultdict[str, Tally] = defaultdict(lambda: Tally(is_partial=max(steps) > len(steps)))
    for record in steps.values():
        if not record.depth:
            found[record.node].failures += record.failure_count
            for port in list(record.ports):  # a copy, as a step in progress may add one
                found[record.node].given[port] += record.ports[port].count
    for step in open_steps:
        if not step.flow.depth:
            found[step.place.name].progress = step.progress
    return dict(found)
