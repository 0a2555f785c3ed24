from collections.abc import Iterable
from typing import Any

from webapp import clock
from webapp.engine.node import MemoryUse, Problem, Trait
from webapp.engine.settings import Choice, Duration, Key, Number, Value
from webapp.engine.step import Step
from webapp.engine.survey import Survey
from webapp.errors import Refusal
from webapp.expressions.expression import Expression
from webapp.memory.address import DEFAULT_COLLECTION
from webapp.nodes.memory import checks
from webapp.nodes.memory.base import MemoryNode, collection_setting, scope_setting
from webapp.values import FORMATS, as_text, read_as

OPERATIONS = {
    "get": "Get",
    "set": "Set",
    "delete": "Delete",
    "increment": "Increment",
    "list": "List keys",
    "clear": "Clear all",
}
_ON_ONE_KEY = ("get", "set", "delete", "increment")


class TypedValue(Value):
    """What is typed into its form stays text, for the Value format to read."""

    widget = "lines"


class DataStore(MemoryNode):
    type = "data-store"
    title = "Data Store"
    rank = 1
    icon = "database"
    keywords = "counter count remember save state"
    hint = "Keep a value between runs: a last-seen ID, a cursor, a counter."
    gives = (
        "Get `{key, found, value}`; Set and Increment `{key, value}`; Delete `{key, deleted}`; "
        "List keys one `{key, value, lastModified}` for each entry; Clear all `{cleared}`."
    )

    operation = Choice("Operation", OPERATIONS)
    scope = scope_setting("workflow")
    key = Key(
        "Key",
        "The name that the value is kept under.",
        required=True,
        when={"operation": _ON_ONE_KEY},
        placeholder="last-seen-id",
        suggest="keys",
    )
    value = TypedValue(
        "Value", "Typed text, or a {{ }} whose value is stored as it is.", default="", when={"operation": ["set"]}
    )
    format = Choice("Value format", FORMATS, "How to read typed text.", when={"operation": ["set"]})
    by = Number("Increment by", "A negative number counts down.", default=1, when={"operation": ["increment"]})
    collection = collection_setting(
        "Collection", "List keys and Clear all stay inside it.", default=DEFAULT_COLLECTION, more=True
    )
    ttl = Duration(
        "Forget after",
        "Such as 15m or 7d. Blank keeps it for good. A counter keeps the expiry that it began with.",
        least=0.001,
        when={"operation": ["set", "increment"]},
        more=True,
    )

    def traits(self) -> Trait:
        if self.operation not in _ON_ONE_KEY:
            return Trait.WHOLE
        # An increment's total may lead to another write, so it reads as well.
        return {"get": Trait.READS, "increment": Trait.READS | Trait.WRITES}.get(self.operation, Trait.WRITES)

    def summary(self) -> str:
        return f"{OPERATIONS[self.operation]} {as_text(self.typed('key'))}"

    def memory_use(self) -> MemoryUse:
        return self.use(reads=self.operation in ("get", "list"), writes=self.operation in ("set", "increment"))

    def faults(self) -> Iterable[Problem]:
        if self.operation == "set" and DataStore.value not in self.computed:
            try:
                self._value()
            except Refusal as refusal:
                yield self.error(str(refusal), DataStore.value)

    def warnings(self, survey: Survey) -> Iterable[Problem]:
        if self.operation == "get" and (key := self.fixed("key")):
            yield from checks.out_of_scope(self, survey, key)
        if self.format != "text" and isinstance(self.computed.get(DataStore.value), Expression):
            yield self.warning(
                "format-ignored",
                "Value format reads typed text only, and a {{ }} is stored as it is. Set the format back to Text, "
                "and convert inside the braces if need be, as in {{ Number(input.price) }}.",
            )

    def run(self, step: Step) -> None:
        if self.operation in _ON_ONE_KEY:
            step.for_each(self.each)
        elif self.operation == "clear":
            step.give_merged([{"cleared": self.open(step).clear()}])
        else:
            step.give_merged(
                {"key": entry.key, "value": entry.value, "lastModified": clock.iso(entry.modified)}
                for entry in self.open(step).entries()
            )

    def each(self, step: Step) -> None:
        key = self.key
        if self.operation == "get":
            entry = self.open(step).get(key)
            step.give({"key": key, "found": entry is not None, "value": entry.value if entry else None})
        elif self.operation == "set":
            value = self._value()
            self.open(step).set(key, value, self.ttl)
            step.give({"key": key, "value": value})
        elif self.operation == "increment":
            step.give({"key": key, "value": self.open(step).increment(key, self.by, self.ttl)})
        else:
            step.give({"key": key, "deleted": self.open(step).delete(key)})

    def _value(self) -> Any:
        value = self.value
        if not isinstance(value, str) or isinstance(self.computed.get(DataStore.value), Expression):
            return value
        try:
            return read_as(self.format, value)
        except Refusal as refusal:
            raise DataStore.value.refusal(f"{refusal} Change it, or the Value format.") from None
