"""Moves items through one workflow, in reading order. A run has one flow, and one more for each Sub Flow call."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from webapp.database.preferences import RAISE_IT
from webapp.engine.lineage import Item, hand_back
from webapp.engine.plan import Place, Plan
from webapp.engine.step import Ended, Step
from webapp.errors import Refusal
from webapp.expressions.sandbox import Sandbox
from webapp.values import counted

if TYPE_CHECKING:
    from webapp.engine.run import Run

MAX_DEPTH = 16


class Flow:
    def __init__(self, run: "Run", plan: Plan, depth: int = 0, sandbox: Sandbox | None = None) -> None:
        if depth > MAX_DEPTH:
            raise Refusal(f"Sub Flows are nested more than {MAX_DEPTH} deep, which is the limit. Does one call itself?")
        self.run = run
        self.plan = plan
        self.depth = depth
        self.variables: dict[str, Any] = dict(plan.variables)
        self.sandbox = sandbox or Sandbox(run.limits, plan.document.timezone)
        self.given: dict[str, list[Item]] = {}  # by the latest step of each node that `outputs` refers to
        self.output: list[Item] = []  # in a Sub Flow these still count in their holds, until the caller has them
        self.stranded: list[Item] = []  # in the hands of a step that was cut short
        self.empty_feeds: list[str] = []  # read and found empty, which no item can tell a guard
        self.message = ""
        self.has_failed = False
        self.was_cut_short = False  # by a failure, as against going on without the items that failed
        self._waiting: dict[Place, list[Item]] = {}
        self._failures = 0
        self._reached: set[Place] = set()

    def execute(self, trigger: Place, items: list[Item]) -> None:
        self._deliver([trigger], items)
        try:
            while self._waiting:
                place = min(self._waiting, key=_number) if len(self._waiting) > 1 else next(iter(self._waiting))
                self._run_place(place)
        except Ended as ended:
            self.was_cut_short = ended.failed
            if ended.failed:
                self.note_failure(str(ended))
            elif not self.has_failed:
                self.message = str(ended)
        if self._failures > 1:
            self.message += f" ({counted(self._failures - 1, 'more failure')})"
        hand_back(self.stranded)
        for items in self._waiting.values():
            hand_back(items)
        for place in () if self.has_failed else self.plan.idlers:
            if place not in self._reached:
                (step := Step(self, place)).resume()
                step.node.idle(step)
                step.close()

    def route(self, place: Place, port: str, items: Sequence[Item]) -> None:
        if place.is_referenced:
            name = place.output_name
            items = [Item(item.value, {**(item.ancestors or {}), name: item.value}, item.hold) for item in items]
            self.given[name] += items
        if port in place.wires:
            self._deliver(place.wires[port], items)
        elif not place.wires and port == place.node.ports[0]:
            self._add_output(items)

    def replace_output(self, items: Sequence[Item]) -> None:
        earlier, self.output = self.output, []
        self._add_output(items)
        self.release(earlier)

    def release(self, output: Sequence[Item]) -> None:
        """Ends the hold that a Sub Flow's output has on its claims."""
        for item in output if self.depth else ():
            if item.hold:
                item.hold.release()

    def note_failure(self, message: str) -> None:
        self._failures += 1
        if not self.has_failed:
            self.has_failed, self.message = True, message

    def has_more_to_do(self) -> bool:
        return bool(self.depth or self._waiting or (self.run.active_step and self.run.active_step.place.wires))

    def _add_output(self, items: Sequence[Item]) -> None:
        self.output += items
        if self.depth:
            self._retain(items, 1)

    def _deliver(self, targets: list[Place], items: Sequence[Item]) -> None:
        if items:
            self._retain(items, len(targets))
            self._reached.update(targets)
            for target in targets:
                self._waiting.setdefault(target, []).extend(items)

    def _retain(self, items: Sequence[Item], times: int) -> None:
        for item in items if self.run.has_claims else ():
            if item.hold:
                item.hold.count += times

    def _run_place(self, place: Place) -> None:
        self.run.check()
        if len(self._waiting[place]) > (limit := self.run.limits.step_items):
            raise Ended(
                f"“{place.name}” has more than {limit:,} items, the limit for one step. {RAISE_IT}", failed=True
            )
        steps: dict[Place, Step] = {}
        try:
            self._feed(place, steps)
        finally:
            for step in steps.values():
                self.run.end_step(step)

    def _feed(self, place: Place, steps: dict[Place, Step], *, in_stretch: bool = False) -> None:
        if place not in steps:
            steps[place] = self.run.begin_step(self, place)
        if (in_stretch and len(self._waiting[place]) == 1) or not place.stretch:
            steps[place].feed(self._waiting.pop(place))
            return
        # Run rule 4: from a memory read to its write, items go one at a time.
        items = iter(self._waiting.pop(place))
        # What reached the stretch by other ways waits for its own turn.
        set_aside = {later: self._waiting.pop(later) for later in place.stretch if later in self._waiting}
        try:
            for item in items:
                steps[place].feed([item])
                self._drain(place.stretch, steps)
        finally:
            self.stranded += items
            for later, earlier in set_aside.items():
                self._waiting[later] = earlier + self._waiting.get(later, [])

    def _drain(self, stretch: list[Place], steps: dict[Place, Step]) -> None:
        """Takes one item through a stretch, and round any loop in it."""
        while True:
            for place in stretch:
                if place in self._waiting:
                    self._feed(place, steps, in_stretch=True)
            if self._waiting.keys().isdisjoint(stretch):
                return
            for place in stretch:
                if place in self._waiting and place in steps:
                    self.run.end_step(steps.pop(place))  # so that each round counts towards the limit of steps


def _number(place: Place) -> int:
    return place.number
