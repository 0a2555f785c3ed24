"""Writes the record of a run and its steps, in the run's own transactions."""

import random
import threading
import time
from collections.abc import Iterable
from typing import Any

from webapp import clock
from webapp.database import db, processes
from webapp.database.masking import mask
from webapp.engine.clipping import long_list_in
from webapp.engine.record import StepRecord
from webapp.errors import Refusal
from webapp.memory.address import Address
from webapp.values import UNDEFINED, shorten, to_json

MAX_INPUT = 64_000  # characters of JSON that are kept, to run again with

_ELEMENTS_TRIED = 1_000
_RANDOM_BITS = 11
_guard = threading.Lock()
_last_id = 0


def _new_id() -> int:
    """Grows with time, and needs no write turn. Its random end keeps processes apart."""
    global _last_id
    with _guard:
        if not _last_id:
            _last_id = db.run("SELECT coalesce(max(id), 1) FROM run").fetchone()[0]  # the clock may have gone back
        microseconds = max(time.time_ns() // 1000, (_last_id >> _RANDOM_BITS) + 1)
        _last_id = microseconds << _RANDOM_BITS | random.getrandbits(_RANDOM_BITS)
        return _last_id


class JournalEntry:
    def __init__(self, workflow: str, instance: str, source: str, trigger: str, dry: bool, input: Any) -> None:
        self.id = _new_id()
        self.workflow, self.instance, self.source, self.trigger, self.dry = workflow, instance, source, trigger, dry
        self.status, self.message = "waiting", ""
        self.started = clock.now()
        self.seconds: float | None = None
        self.is_written = False
        self.unwritten: list[tuple[int, StepRecord]] = []
        self._input = input
        self._began = time.perf_counter()

    def begin(self) -> None:
        self.status, self.started, self._began = "running", clock.now(), time.perf_counter()

    def add(self, number: int, record: StepRecord) -> None:
        self.unwritten.append((number, record))

    def end(self, status: str, message: str) -> None:
        self.status, self.message, self.seconds = status, shorten(message, 4_000), time.perf_counter() - self._began

    def write(self, touched: Iterable[Address]) -> None:
        state = (self.status, self.seconds, self.message, to_json(list(touched)), self.id)
        if not self.is_written:
            db.run(
                """INSERT OR REPLACE INTO run (status, seconds, message, touched, id,
                workflow, instance, source, trigger, dry, process, started, input)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
                (*state, self.workflow, self.instance, self.source, self.trigger, self.dry, processes.own(),
                 self.started, self._kept_input()),
            )  # fmt: skip
        elif self.unwritten or self.seconds is not None:
            db.run("UPDATE run SET status = ?, seconds = ?, message = ?, touched = ? WHERE id = ?", state)
        db.connection().executemany(
            "INSERT OR REPLACE INTO step (run, number, workflow, node, record) VALUES (?, ?, ?, ?, ?)",
            [(self.id, number, record.workflow, record.node, to_json(record)) for number, record in self.unwritten],
        )

    def turn_ended(self, *, kept: bool) -> None:
        if kept:
            self.is_written, self.unwritten = True, []

    def _kept_input(self) -> str | None:
        """Empty if the run was given none."""
        if self._input is UNDEFINED:
            return ""
        try:
            # The start of a long list spares encoding all of a large input only to learn that it is large.
            start = long_list_in(self._input)[:_ELEMENTS_TRIED]
            if len(to_json(start)) > MAX_INPUT or len(text := to_json(self._input)) > MAX_INPUT:
                return None
            return text if (masked := mask(self._input)) is self._input else to_json(masked)
        except Refusal:
            return None  # nested too deep
