from functools import cached_property
from typing import Any

from webapp.durations import parse_duration
from webapp.engine.node import MemoryUse, Trait
from webapp.engine.settings import Formula
from webapp.engine.step import Step
from webapp.errors import Refusal
from webapp.expressions.scope import Computed
from webapp.expressions.template import Fixed
from webapp.nodes.memory.base import collection_setting, scope_setting
from webapp.nodes.memory.blocks import MemoryBlock, key_setting, seconds_left
from webapp.values import UNDEFINED, is_blank, is_number


class ValueFormula(Formula):
    def is_given(self, typed: Any) -> bool:
        return typed is None or super().is_given(typed)


class TtlFormula(Formula):
    blank = None

    def parse(self, typed: Any) -> Computed:
        if is_number(typed):
            return Fixed(typed)
        try:
            return Fixed(parse_duration(typed))  # 15m is no JavaScript, but is what anyone would type
        except Refusal:
            return super().parse(typed)

    def convert(self, value: Any) -> float | None:
        if is_blank(value):
            return None
        if not (seconds := parse_duration(value)):
            raise Refusal("an entry cannot last 0 seconds. Give more, or null to keep it for good.")
        return seconds


class MemorySet(MemoryBlock):
    type = "memory-set"
    title = "Memory Set"
    rank = 4
    icon = "save"
    hint = "Prefer it to work out the new value from the stored one, in JavaScript and in one step."
    gives = "`{collection, key, value, ttl}`"

    collection = collection_setting("Collection", "A name for these keys. Give Memory Get the same name and scope.")
    key = key_setting()
    value = ValueFormula(
        "Value",
        "An expression, in which stored is the present value, or undefined if there is none.",
        required=True,
        placeholder="(stored ?? 0) + 1",
    )
    ttl = TtlFormula("Forget after", "The TTL: seconds, text such as 15m, or an expression. Blank keeps it for good.")
    scope = scope_setting("workflow")

    @cached_property
    def _reads_stored(self) -> bool:
        return any(path[0] == "stored" for path in self.paths())

    def traits(self) -> Trait:
        return Trait.READS | Trait.WRITES if self._reads_stored else Trait.WRITES

    def memory_use(self) -> MemoryUse:
        return self.use(writes=True)

    def each(self, step: Step) -> None:
        key, ttl, memory = self.key, self.ttl, self.open(step)
        if self._reads_stored:
            before = memory.get(key)
            value = step.evaluate(MemorySet.value, stored=before.value if before else UNDEFINED)
        else:
            value = self.value
        entry = memory.set(key, value, ttl)
        step.give(
            {"collection": self.collection, "key": key, "value": value, "ttl": seconds_left(entry, entry.modified)}
        )
