"""What a node is: a declaration, and one function."""

import enum
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from webapp.engine.document import NodeSpec
from webapp.engine.settings import Duration, Number, Setting
from webapp.errors import Refusal
from webapp.expressions.scope import Computed
from webapp.expressions.template import Fixed
from webapp.values import UNDEFINED

if TYPE_CHECKING:
    from webapp.engine.step import Step
    from webapp.engine.survey import Survey

ERROR_PORT = "error"
GROUPS = {
    "guards": "Guards",
    "memory": "Memory",
    "triggers": "Triggers",
    "logic": "Logic and data",
    "outside": "The outside",
    "browser": "Browser",
}
NODE_TYPES: dict[str, type["Node"]] = {}


class Trait(enum.Flag):
    NONE = 0
    READS = enum.auto()  # memory, for each item: this begins a stretch that items take one at a time
    WRITES = enum.auto()  # memory: this ends such a stretch
    OUTSIDE = enum.auto()
    WHOLE = enum.auto()  # it needs all its items at once


@dataclass(frozen=True)
class Problem:
    node: str | None
    level: str  # error or warning
    code: str
    message: str
    setting: str | None = None

    def described(self) -> dict[str, str | None]:
        return {"node": self.node, "level": self.level, "code": self.code, "message": self.message}


class MemoryUse(NamedTuple):
    scope: str
    collection: str | None  # None where an expression chooses it
    reads: bool = False
    writes: bool = False
    fields: frozenset[str] | None = None  # of the objects that it writes; None where they cannot be known


class Touch(NamedTuple):
    """Something beyond the workflow that a node can reach, shown before a file is imported."""

    kind: str  # command, file, host, database, notification, memory or workflow
    what: str


class Node:
    """Subclass it with a `type` and settings, and write `each` or `run`. Every step gets its own shallow copy."""

    type: ClassVar[str]
    title: ClassVar[str]
    group: ClassVar[str]  # of GROUPS
    rank: ClassVar[int] = 50  # its place in the group
    icon: ClassVar[str]  # a Lucide name
    hint: ClassVar[str]  # one line for the palette: what it is for, or when to prefer it
    keywords: ClassVar[str] = ""  # other words that the palette finds it by
    question: ClassVar[str] = ""  # the one that a guard answers
    gives: ClassVar[str] = "Its input."
    ports: ClassVar[tuple[str, ...]] = ("success",)
    can_fail: ClassVar[bool] = True  # and so has an error port
    starts_with: ClassVar[Mapping[str, Any]] = {}  # the settings of one that is added in the editor
    settings: ClassVar[dict[str, Setting[Any]]]

    step: "Step"  # while it runs

    def __init_subclass__(cls) -> None:
        own_first = [value for base in cls.__mro__ for value in vars(base).values() if isinstance(value, Setting)]
        cls.settings = {setting.key: setting for setting in own_first if getattr(cls, setting.attribute) is setting}
        if "type" in vars(cls):
            NODE_TYPES[cls.type] = cls

    def __init__(self, spec: NodeSpec) -> None:
        self.spec = spec
        self.computed: dict[Setting[Any], Computed] = {}  # the settings that hold an expression
        self.invalid: list[Problem] = []
        for setting in self.settings.values():
            self._prepare(setting)

    def _prepare(self, setting: Setting[Any]) -> None:
        vars(self)[setting.attribute] = setting.default
        if not self.uses(setting):
            return
        typed = self.spec.settings.get(setting.key, UNDEFINED)
        if not setting.is_given(typed):
            if self.requires(setting):
                self.invalid.append(self.error(f"{setting.label} is missing. Fill it in.", setting))
            return
        try:
            parsed = setting.parse(typed)
            if isinstance(parsed, Fixed):
                vars(self)[setting.attribute] = setting.convert(parsed.value)
            else:
                self.computed[setting] = parsed
                del vars(self)[setting.attribute]
        except Refusal as refusal:
            self.invalid.append(self.error(str(setting.refusal(refusal)), setting))

    # What a node declares. Outside a step, read a setting that may hold an expression with `fixed` or `typed`.

    def traits(self) -> Trait:
        return Trait.NONE

    def summary(self) -> str:
        """A few words for its card."""
        return ""

    def remarks(self, timezone: str) -> Iterable[str]:
        """Facts for its panel that follow from its settings, such as a schedule's next times."""
        return ()

    def memory_use(self) -> MemoryUse | None:
        return None

    def variables_written(self) -> Iterable[str]:
        return ()

    def touches(self) -> Iterable[Touch]:
        return ()

    def faults(self) -> Iterable[Problem]:
        """Errors in how its settings go together. Asked only when each is valid by itself."""
        return ()

    def warnings(self, survey: "Survey") -> Iterable[Problem]:
        """Likely mistakes, in view of its workflow and the others."""
        return ()

    # What a node does.

    def each(self, step: "Step") -> None:
        """Handles `step.item`. A Refusal fails that item."""
        raise NotImplementedError

    def run(self, step: "Step") -> None:
        """Handles all of `step.items`. A Refusal fails those that are not yet done."""
        step.for_each(self.each)

    def idle(self, step: "Step") -> None:
        """Called at the end of a successful run that brought it no items."""

    # What the engine works out from the above.

    @classmethod
    def all_ports(cls) -> tuple[str, ...]:
        return (*cls.ports, ERROR_PORT) if cls.can_fail else cls.ports

    @classmethod
    def first_port(cls) -> str:
        """The one that a wire leaves by, where the file names none."""
        return cls.ports[0] if cls.ports else "success"

    def uses(self, setting: Setting[Any]) -> bool:
        return self._holds(setting.when)

    def requires(self, setting: Setting[Any]) -> bool:
        return setting.required or (bool(setting.required_when) and self._holds(setting.required_when))

    def _holds(self, conditions: Mapping[str, Sequence[Any]]) -> bool:
        return all(self.fixed(key) in values for key, values in conditions.items())

    def has(self, key: str) -> bool:
        """Whether the setting is in use and filled in."""
        setting = self.settings[key]
        return self.uses(setting) and setting.is_given(self.spec.settings.get(key, UNDEFINED))

    def fixed(self, key: str) -> Any:
        """The setting's value, or None if an expression gives it."""
        return vars(self).get(self.settings[key].attribute)

    def typed(self, key: str) -> Any:
        """The setting as the file has it, or its default."""
        return self.spec.settings[key] if self.has(key) else self.settings[key].default

    def paths(self) -> set[tuple[str | int, ...]]:
        """What its expressions read."""
        return {path for computed in self.computed.values() for path in computed.paths}

    def error(self, message: str, setting: Setting[Any] | None = None) -> Problem:
        return Problem(self.spec.name, "error", "invalid-setting", message, setting.key if setting else None)

    def warning(self, code: str, message: str) -> Problem:
        return Problem(self.spec.name, "warning", code, message)


class Trigger(Node):
    """Where a run starts. Its items are the run's input."""

    group = "triggers"
    can_fail = False
    runs_by_itself: ClassVar[bool] = True  # once its workflow is switched on

    def next_run(self, workflow: str, timezone: str) -> float | None:
        """When it will next start a run, if that can be known."""
        return None

    def example(self) -> Any:
        """The input of a run that is started by hand without one."""
        return {}

    def run(self, step: "Step") -> None:
        step.send(step.items)


class OutsideNode(Node):
    """A node that reaches outside, which it does only through `step.outside`."""

    group = "outside"

    retries = Number(
        "Retries",
        "How often to try again after a fault that may pass. Blank means 2 for a read, and none for an action.",
        least=0,
        most=10,
        whole=True,
        more=True,
    )
    pause = Duration("Pause between items", "Spares a service that limits how often it may be called.", more=True)

    def traits(self) -> Trait:
        return Trait.OUTSIDE
