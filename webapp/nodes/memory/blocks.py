"""What Memory Set, Get and List have in common: keys that are expressions, and the time that an entry has left."""

import math
from collections.abc import Iterable
from typing import Any

from webapp.engine.node import MemoryUse, Problem, Trait
from webapp.engine.settings import Formula
from webapp.engine.survey import Survey
from webapp.expressions.expression import Expression
from webapp.memory.address import as_key
from webapp.memory.rows import Entry
from webapp.nodes.memory import checks
from webapp.nodes.memory.base import MemoryNode
from webapp.values import as_text, is_blank

_BOUND = {"input", "items", "outputs", "instance", "secrets", "run", "stored", "true", "false", "null", "undefined"}


class KeyFormula(Formula):
    blank = ""

    def convert(self, value: Any) -> str:
        return "" if is_blank(value) and not self.required else as_key(value)


def key_setting() -> KeyFormula:
    help = "An expression, so plain text needs quotes: 'total', or 'user-' + input.id."
    return KeyFormula("Key", help, required=True, placeholder="input.id")


def seconds_left(entry: Entry | None, now: float) -> int | None:
    if entry is None or entry.expires is None:
        return None
    return max(math.ceil(round(entry.expires - now, 4)), 1)  # rounded, or a float's last bit would add a second


class MemoryBlock(MemoryNode):
    """It only reads, unless it says otherwise."""

    def traits(self) -> Trait:
        return Trait.READS

    def memory_use(self) -> MemoryUse:
        return self.use(reads=True)

    def summary(self) -> str:
        return " › ".join(as_text(self.typed(key)) for key in ("collection", "key") if key in self.settings)

    def warnings(self, survey: Survey) -> Iterable[Problem]:
        if self.memory_use().reads:
            yield from checks.out_of_scope(self, survey)
        for setting, computed in self.computed.items():
            path = computed.path if isinstance(setting, Formula) and isinstance(computed, Expression) else None
            if path and len(path) == 1 and path[0] not in _BOUND and path[0] not in survey.plan.variables:
                yield self.warning(
                    "unknown-name",
                    f"{setting.label} is an expression, and no variable is named {path[0]}. "
                    f"For the text itself, put it in quotes: '{path[0]}'.",
                )
