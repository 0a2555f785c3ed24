from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice, tee

from webapp.engine.names import Names
from webapp.engine.node import MemoryUse, Problem, Trait
from webapp.engine.settings import Condition, VariableName
from webapp.engine.step import Step
from webapp.engine.survey import Survey
from webapp.errors import Refusal
from webapp.memory.collection import Collection
from webapp.memory.rows import Entry
from webapp.nodes.memory import checks, match_checks
from webapp.nodes.memory.base import MemoryNode, collection_setting, scope_setting
from webapp.nodes.memory.match_index import Equalities, Index, equalities, item_of
from webapp.values import Object, as_text, counted, quoted

Batch = tuple[list[Entry], list[Object]]  # entries, and each as `item`


class MemoryMatch(MemoryNode):
    type = "memory-match"
    title = "Memory Match"
    rank = 3
    icon = "scan-search"
    hint = "Prefer it when near is enough: it tests every remembered entry with an expression, not by key."
    gives = "Its input, at `matched` or `unmatched`."
    ports = ("matched", "unmatched")

    collection = collection_setting("Memory", "The name and scope that Runtime Memory remembers under.", key="memory")
    scope = scope_setting("persist")
    expression = Condition(
        "Expression",
        "Tested on each live entry until it holds. The entry is item: item.key, item.value and its fields.",
        required=True,
        placeholder="abs(item.x - input.x) <= 1",
    )
    variable = VariableName("Variable", "Receives the entry that last matched.", more=True, suggest="variables")

    def traits(self) -> Trait:
        return Trait.READS

    def summary(self) -> str:
        return as_text(self.typed("expression"))

    def memory_use(self) -> MemoryUse:
        return self.use(reads=True)

    def variables_written(self) -> Iterable[str]:
        return [self.variable]

    def warnings(self, survey: Survey) -> Iterable[Problem]:
        yield from checks.unwritten(self, survey)
        yield from match_checks.misordered(self, survey)
        yield from match_checks.unknown_fields(self, self.memory_use(), survey)

    def run(self, step: Step) -> None:
        self._refuse_unset_variables(step)
        # Nothing is written while these items are tested, so they share one reading of each memory.
        self._read: dict[Collection, Iterator[Batch]] = {}
        step.for_each(self.each)

    def _refuse_unset_variables(self, step: Step) -> None:
        for path in self.computed[MemoryMatch.expression].paths if MemoryMatch.expression in self.computed else ():
            if step.flow.variables.get(str(path[0]), "") is None:
                raise Refusal(f"The variable {path[0]} is not set, so nothing can be compared with it. Set it first.")

    def each(self, step: Step) -> None:
        memory, fault = self.open(step), None
        for entries, candidates in self._narrowed(step, memory) or self._all(step, memory):
            results = step.evaluate_over(MemoryMatch.expression, "item", candidates)
            if True in results:
                found = results.index(True)
                self._matched(step, memory, entries[found], candidates[found])
                return
            if fault is None and any(results):
                entry, cause = next(pair for pair in zip(entries, results, strict=True) if pair[1])
                fault = Refusal(f"{cause} The entry under test was {quoted(entry.key)}.")
        if fault:
            raise fault  # that entry might have been the match, so “unmatched” would be a guess
        if not step.record.live.notes:  # once, as the count may grow with every item
            count = counted(memory.count(), "live entry", "live entries")
            step.record.note(f"Tested {count} in {self.where(self.collection)}, and none matched.")
        step.pass_on("unmatched")

    @cached_property
    def _equalities(self) -> Equalities | None:
        return equalities(as_text(self.typed("expression")))

    @cached_property
    def _indexes(self) -> dict[Collection, Index]:
        return {}

    def _narrowed(self, step: Step, memory: Collection) -> Iterator[Batch] | None:
        if step.record.live.input.count == 1 or not self._equalities:  # an index pays only from the second item
            return None
        [wanted] = self._equalities.wanted.evaluate(Names(step, [step.item]))
        if isinstance(wanted, Refusal):
            return None
        if memory not in self._indexes:
            self._indexes[memory] = Index(memory, self._equalities.fields)
        return _in_batches(self._indexes[memory].candidates(wanted), 1)

    def _all(self, step: Step, memory: Collection) -> Iterator[Batch]:
        batches = self._read.pop(memory, None) or _in_batches(memory.entries(), 128)
        if step.index + 1 < len(step.items):
            batches, self._read[memory] = tee(batches)
        return batches

    def _matched(self, step: Step, memory: Collection, entry: Entry, candidate: Object) -> None:
        why = f"It matches the entry {quoted(entry.key)}, which holds {quoted(entry.value)}."
        step.record.skipped(step.input, why, memory.address, entry.key, entry)
        if self.variable:
            step.set_variable(self.variable, candidate)
        step.pass_on("matched")


def _in_batches(live: Iterator[Entry], size: int) -> Iterator[Batch]:
    """Small batches first, so that an early match costs little."""
    while entries := list(islice(live, size)):
        yield entries, [item_of(entry) for entry in entries]
        size = min(size * 2, 2_048)
