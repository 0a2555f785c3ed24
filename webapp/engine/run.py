"""One execution of a workflow: its turn, its transactions, and how it ends."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import Any, TypeVar

import msgspec

from webapp.database import db, preferences
from webapp.database.connection import STORAGE_ERRORS, storage_refusal
from webapp.database.masking import log_unexpected, mask
from webapp.database.preferences import RAISE_IT
from webapp.engine import instances
from webapp.engine.flow import Flow
from webapp.engine.journal import JournalEntry
from webapp.engine.lineage import Hold, Item
from webapp.engine.node import Trigger
from webapp.engine.plan import Place, Plan
from webapp.engine.step import Step
from webapp.engine.turns import turn_for
from webapp.errors import Busy, Cancelled, Refusal
from webapp.memory import upkeep
from webapp.memory.address import DEFAULT_INSTANCE
from webapp.memory.rows import Author
from webapp.memory.store import Memory
from webapp.values import TOO_DEEP, UNDEFINED, Object, as_item

T = TypeVar("T")

ACTIVE: dict[int, "Run"] = {}  # this process's runs that are waiting or running

_STEPS_IN_FULL = 25  # for each node; a longer loop's later steps keep only their counts

Reply = Callable[[Object, bool], None]  # the answer, and whether the run goes on after it


class Outcome(msgspec.Struct):
    id: str
    status: str  # success, failure, cancelled or interrupted
    message: str
    output: list[Object]
    variables: Object
    would: list[Object]  # what a dry run left undone: the first few actions and changes of memory of each step

    def described(self) -> Object:
        """As the API and the command line give it."""
        fields = msgspec.structs.asdict(self)
        if not self.would:
            del fields["would"]
        return fields | {"output": mask(self.output), "variables": mask(self.variables)}


class _OverLimit(Exception):
    """Ends the whole run, whatever error ports and Sub Flows lie between."""


class Run:
    def __init__(
        self,
        plan: Plan,
        input: Any = UNDEFINED,
        *,
        instance: str = DEFAULT_INSTANCE,
        trigger: str | None = None,
        source: str = "manual",
        dry: bool = False,
        reply: Reply | None = None,
        claim: Callable[[Memory], Sequence[Any]] | None = None,
    ) -> None:
        """`source` says who started it: manual, api, command, or a trigger's type.

        `claim` lets a trigger make claims for its input once the run has its turn. If it gives none, nothing runs.
        """
        instances.require(instance)
        self.plan = plan
        self.instance = instance
        self.dry = dry
        self.reply = reply
        self.limits = preferences.current()
        self.is_cancelled = False
        self.has_turn = False  # the write turn
        self.has_claims = False  # until it has, no item need be looked at for a hold
        self.active_step: Step | None = None
        self.open_steps: dict[Step, int] = {}  # with their numbers
        self._trigger = plan.by_name[trigger] if trigger else plan.default_trigger() if plan.triggers else None
        self._input = input
        self._claim = claim
        self.journal = JournalEntry(plan.id, instance, source, self._trigger.name if self._trigger else "", dry, input)
        self.id = self.journal.id
        self.memory = Memory(self.author(""), self.limits, self.take_turn, dry=dry)
        self._steps: Counter[Place] = Counter()
        self._step_count = 0
        self._would: list[Object] = []
        self._stretch_deadline = 0.0
        self._resources: dict[str, Any] = {}
        self._closing = ExitStack()
        ACTIVE[self.id] = self

    def execute(self, *, patience: float | None = None) -> Outcome:
        """Runs on this thread. Raises Busy, having done nothing, if no turn comes within `patience` seconds."""
        flow = Flow(self, self.plan)
        try:
            with self._closing:
                try:
                    status, message = self._attempt(flow, patience)
                    status, message = self._record(status, mask(message))
                finally:
                    self._end_turn(keep=False)  # if not even that could be recorded, or nothing could write again
        finally:
            del ACTIVE[self.id]
            # Items are hidden from the collector, so a cycle through their claims would never be freed.
            self.active_step = None
            self.memory.close()
        return Outcome(str(self.id), status, message, [item.value for item in flow.output], flow.variables, self._would)

    def cancel(self) -> None:
        self.is_cancelled = True

    def check(self) -> None:
        if self.is_cancelled:
            raise Cancelled
        if self.has_turn and time.monotonic() > self._stretch_deadline:
            raise _OverLimit(
                f"Memory was kept from other runs for {self.limits.stretch_seconds} s, the limit for one atomic "
                f"stretch. Handle fewer items in a run, or put a Wait between batches. {RAISE_IT}"
            )

    def take_turn(self) -> None:
        if not self.has_turn:
            # Not cancellable: what was delivered must still be remembered, and no turn lasts long.
            db.take_turn()
            self.has_turn = True
            self._stretch_deadline = time.monotonic() + self.limits.stretch_seconds

    def commit(self) -> None:
        """Puts memory and the journal so far on disk, and lets other runs write."""
        if self.has_turn or not self.journal.is_written:
            self.take_turn()
            self.journal.write(self.memory.collections)
            self._end_turn(keep=True)

    def author(self, node: str) -> Author:
        return Author(self.id, node)

    def resource(self, name: str, open: Callable[[], AbstractContextManager[T]]) -> T:
        if name not in self._resources:
            self._resources[name] = self._closing.enter_context(open())
        return self._resources[name]  # type: ignore[no-any-return]

    def begin_step(self, flow: Flow, place: Place) -> Step:
        self._step_count += 1
        if self._step_count > self.limits.run_steps:
            limit = f"{self.limits.run_steps:,} steps"
            raise _OverLimit(
                f"The run reached its limit of {limit} at “{place.name}”. Does a loop never end? {RAISE_IT}"
            )
        step = Step(flow, place)
        self.open_steps[step] = self._step_count
        return step

    def end_step(self, step: Step) -> None:
        step.close()
        self._steps[step.place] += 1
        record = step.record.finish(abridged=self._steps[step.place] > _STEPS_IN_FULL)
        self.journal.add(self.open_steps.pop(step), record)
        if self.dry:
            self._would += record.left_undone()

    def _attempt(self, flow: Flow, patience: float | None) -> tuple[str, str]:
        try:
            self.plan.refuse_if_broken()
            if not self.plan.document.overlap and not self.dry:
                self._wait_for_turn(patience)
            self.journal.begin()
            self._start(flow)
        except Busy:
            raise
        except (Cancelled, KeyboardInterrupt):
            self.is_cancelled = True
            return "cancelled", "Cancelled."
        except (Refusal, _OverLimit) as refusal:
            return "failure", str(refusal)
        except RecursionError:
            return "failure", TOO_DEEP
        except Exception as error:
            if isinstance(error, STORAGE_ERRORS):
                self._end_turn(keep=False)
                return "failure", str(storage_refusal(error))
            place = f" in “{self.active_step.place.name}”" if self.active_step else ""
            log_unexpected(f"Run {self.id} met an unexpected error{place}")
            return "failure", f"Scrubjay met an unexpected error{place}: {type(error).__name__}: {error}"
        return "failure" if flow.has_failed else "success", flow.message

    def _wait_for_turn(self, patience: float | None) -> None:
        began = time.monotonic()

        def check() -> None:
            self.check()
            if patience is not None and time.monotonic() - began > patience:
                raise Busy(f"“{self.plan.name}” was busy with other runs for {patience:g} s, so this one was not run.")

        turn = turn_for(self.plan.id, self.instance)
        turn.take(check)
        self._closing.callback(turn.end)

    def _start(self, flow: Flow) -> None:
        assert self._trigger and isinstance(self._trigger.node, Trigger)
        input = self._trigger.node.example() if self._input is UNDEFINED else self._input
        self.memory.author = self.author(self._trigger.name)
        hold = Hold([], self._claim(self.memory)) if self._claim else None
        if hold and not hold.claims:
            return
        self.has_claims = hold is not None
        values = input if isinstance(input, list) else [input]
        flow.execute(self._trigger, [Item(as_item(value), None, hold) for value in values])
        if hold:
            hold.release()

    def _record(self, status: str, message: str) -> tuple[str, str]:
        self.journal.end(status, message)
        try:
            self.take_turn()
            if status != "success":
                upkeep.drop_claims_of(self.id)
            self.commit()
        except STORAGE_ERRORS as error:
            self._end_turn(keep=False)
            return "failure", str(storage_refusal(error))
        return status, message

    def _end_turn(self, *, keep: bool) -> None:
        if self.has_turn:
            self.has_turn = False
            self.memory.turn_ended()
            db.end_turn(keep=keep)
            self.journal.turn_ended(kept=keep)
