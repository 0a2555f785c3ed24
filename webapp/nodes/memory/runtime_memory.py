import os
from collections.abc import Iterable
from typing import Any

from webapp.durations import describe_duration
from webapp.engine.node import MemoryUse, Problem, Trait
from webapp.engine.settings import Choice, Duration, Fields, Key, Value, VariableName
from webapp.engine.step import Step
from webapp.engine.survey import Survey
from webapp.errors import Refusal
from webapp.expressions.expression import Expression
from webapp.memory.address import SCOPES
from webapp.nodes.memory.base import MemoryNode, collection_setting, scope_setting
from webapp.values import UNDEFINED, as_text, counted

OPERATIONS = {"remember": "Remember", "forget": "Forget", "clear": "Clear", "count": "Count"}
_REMEMBER = {"operation": ["remember"]}
_MAX_VALUE = 2_000


class ShortValue(Value):
    def is_given(self, typed: Any) -> bool:
        return typed is not UNDEFINED and typed != ""

    def convert(self, value: Any) -> Any:
        if value is UNDEFINED:
            raise Refusal("it is undefined, which cannot be stored. Check the names in the expression.")
        if (length := len(as_text(value))) > _MAX_VALUE:
            raise Refusal(f"it has {length:,} characters, and the limit is {_MAX_VALUE:,}. Data Store holds more.")
        return value


class RuntimeMemory(MemoryNode):
    type = "runtime-memory"
    title = "Runtime Memory"
    rank = 2
    icon = "brain"
    hint = "Prefer it for a list of things already handled, which expire by themselves and which Memory Match tests."
    can_fail = False
    starts_with = {"operation": "remember"}

    operation = Choice("Operation", OPERATIONS, required=True)
    collection = collection_setting("Memory", "Its name. Give Memory Match the same name and scope.", key="memory")
    scope = scope_setting("persist")
    key = Key(
        "Key",
        "Which entry. Remember makes up a new key if this is blank.",
        max_length=500,
        when={"operation": ["remember", "forget"]},
        required_when={"operation": ["forget"]},
        suggest="keys",
    )
    fields = Fields("Fields", "Up to 20. Memory Match reads each as item.name.", most=20, when=_REMEMBER)
    value = ShortValue(
        "Value", "Up to 2,000 characters. Memory Match reads it as item.value.", default="", when=_REMEMBER
    )
    ttl = Duration(
        "Forget after",
        "The TTL: seconds, or text such as 15m or 7d, up to a year. It runs on while Scrubjay is closed.",
        least=1,
        most=31_536_000,
        when=_REMEMBER,
        placeholder="15m",
    )
    count_variable = VariableName(
        "Count variable", "Receives the number of live entries.", when={"operation": ["count"]}, suggest="variables"
    )

    @property
    def remembers(self) -> bool:
        return self.operation == "remember"

    def traits(self) -> Trait:
        return Trait.WRITES if self.operation in ("remember", "forget") else Trait.WHOLE

    def summary(self) -> str:
        lasting = f" for {describe_duration(ttl)}" if (ttl := self.fixed("ttl")) else ""
        return f"{OPERATIONS.get(self.operation, '')} {as_text(self.typed('memory'))}{lasting}".strip()

    def memory_use(self) -> MemoryUse:
        return self.use(reads=self.operation == "count", writes=self.remembers, fields=self._field_names())

    def _field_names(self) -> frozenset[str] | None:
        key = "fields" if self.has("fields") else "value"
        if isinstance(self.computed.get(self.settings[key]), Expression):
            return None
        return frozenset(typed) if isinstance(typed := self.typed(key), dict) else frozenset()

    def variables_written(self) -> Iterable[str]:
        return [self.count_variable]

    def faults(self) -> Iterable[Problem]:
        if self.has("value") and "value" in (self._field_names() or ()) and self.has("fields"):
            yield self.error(
                "Value: a field is named “value” too. Rename it, or leave this blank.", RuntimeMemory.value
            )

    def warnings(self, survey: Survey) -> Iterable[Problem]:
        if self.remembers and not self.has("ttl") and self.scope != "run":
            yield self.warning(
                "no-ttl",
                "With no TTL, its entries pile up and go on matching until they are cleared. "
                "Set “Forget after” to the real cooldown, such as 15m.",
            )
        if (
            self.scope == "shared"
            and self.fixed("key")
            and any(p[:2] == ("instance", "variables") for p in self.paths())
        ):
            yield self.warning(
                "shared-overwrite",
                "Every instance writes its own facts to this one shared key, over those of the others. "
                f"Choose the scope “{SCOPES['persist']}”.",
            )

    def run(self, step: Step) -> None:
        if self.operation in ("remember", "forget"):
            step.for_each(self.each)
            return
        memory = self.open(step)
        count = memory.count() if self.operation == "count" else memory.clear()
        verb = "Counted" if self.operation == "count" else "Cleared"
        step.record.note(f"{verb} {counted(count, 'live entry', 'live entries')} in {self.where(self.collection)}.")
        if self.count_variable:
            step.set_variable(self.count_variable, count)
        step.send(step.items)

    def each(self, step: Step) -> None:
        if self.remembers:
            key = self.key if self.key.strip() else _new_key(step.now())
            self.open(step).set(key, self._entry(), self.ttl)
        else:
            self.open(step).delete(self.key)
        step.pass_on()

    def _entry(self) -> Any:
        if not self.has("fields"):
            return self.value
        return self.fields | {"value": self.value} if self.has("value") else self.fields


def _new_key(now: float) -> str:
    """The time comes first, so that such entries are listed oldest first."""
    return f"{int(now * 1e6):014x}-{os.urandom(6).hex()}"
