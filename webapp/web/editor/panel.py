"""What the panel of one node shows beside its settings."""

from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from flask import request

from webapp.database import vault
from webapp.database.masking import mask
from webapp.engine import instances, past_runs, workflows
from webapp.engine.editing import path_to
from webapp.engine.node import Problem, Trigger
from webapp.engine.plan import Place, Plan
from webapp.engine.samples import Samples
from webapp.engine.settings import Duration, Setting
from webapp.errors import Refusal
from webapp.expressions.sandbox import COMPARISONS, DATE_HELPERS
from webapp.memory import browse
from webapp.memory.address import SCOPES
from webapp.memory.browse import Found, Selection
from webapp.nodes.triggers.webhook import Webhook
from webapp.service.webhooks import webhook_url
from webapp.values import UNDEFINED, Object, as_text, counted, is_number, quoted
from webapp.web import wording
from webapp.web.editor import widgets

_EARLIER_NODES = 12
_ENTRIES_SHOWN = 5
_SUGGESTIONS = 200
_FUNCTIONS = [f"{name}(" for name in (*DATE_HELPERS, *COMPARISONS, "abs", "min", "max", "round", "floor", "ceil")]


class Note(NamedTuple):
    """What stands under a setting: its fault, or the value that it would have."""

    kind: str  # error, value or doubt
    text: str


class Holding(NamedTuple):
    selection: Selection
    total: int
    first: list[Found]


class NodePanel:
    def __init__(self, plan: Plan, place: Place, instance: str, problems: list[Problem]) -> None:
        self.plan, self.place, self.node = plan, place, place.node
        self.instance = instance
        self.is_trigger = isinstance(place.node, Trigger)
        self.samples = Samples(plan, place, instance)
        self.problems = [problem for problem in problems if not (problem.setting and problem.level == "error")]
        self._faults = {problem.setting: problem.message for problem in problems if problem.level == "error"}

    def shown(self, setting: Setting[Any]) -> str | widgets.Rows:
        return widgets.shown(setting, self.node.spec.settings.get(setting.key, UNDEFINED))

    def is_text(self, setting: Setting[Any]) -> bool:
        return isinstance(self.node.spec.settings.get(setting.key), str | None)

    def placeholder(self, setting: Setting[Any]) -> str:
        default = as_text(setting.default) if isinstance(setting.default, str | int | float) else ""
        example = setting.placeholder and f"e.g. {setting.placeholder}"
        return f"or in JavaScript{example and ', '}{example}" if setting.widget == "condition" else default or example

    def is_invalid(self, setting: Setting[Any]) -> bool:
        return any(problem.setting == setting.key for problem in self.node.invalid)

    def note(self, setting: Setting[Any]) -> Note | None:
        if fault := self._faults.get(setting.key):
            cause = fault.removeprefix(f"{setting.label}: ").removeprefix(f"{setting.label} is missing. ")
            return Note("error", mask(cause[0].upper() + cause[1:]))
        if isinstance(setting, Duration) and self.node.has(setting.key) and is_number(self.node.typed(setting.key)):
            return Note("value", counted(self.node.typed(setting.key), "second"))  # a bare number names no unit
        if doubt := self.samples.doubt(setting):
            return Note("doubt", mask(doubt))
        try:
            value = self.samples.preview(setting)
        except LookupError:
            return None
        if isinstance(value, Refusal):
            return Note("doubt", mask(str(value)))
        is_json = value is UNDEFINED or isinstance(value, str | int | float | dict | list | None)
        return Note("value", quoted(value if value is UNDEFINED else mask(value if is_json else str(value))))

    @property
    def has_rare_settings(self) -> bool:
        rare = (key for key, setting in self.node.settings.items() if setting.more and not setting.from_name)
        return self.node.spec.once or bool(self.node.spec.note) or any(map(self.node.has, rare))

    @property
    def loose_wires(self) -> list[dict[str, str]]:
        """Those that the diagram cannot draw, and so has no handle for."""
        drawn = {(port, target.name) for port, targets in self.place.wires.items() for target in targets}
        return [
            {"source": self.place.name, "port": port, "target": name}
            for port, names in self.node.spec.wires(self.node.first_port()).items()
            for name in names
            if (port, name) not in drawn
        ]

    @property
    def remarks(self) -> list[str]:
        return [] if self.node.invalid else mask(list(self.node.remarks(self.plan.document.timezone)))

    @property
    def address(self) -> str | None:
        if not isinstance(self.node, Webhook):
            return None
        return f"{webhook_url(request.host_url.rstrip('/'), self.plan)}/{self.node.path.strip('/')}"

    @property
    def last_run(self) -> past_runs.RunSummary | None:
        return past_runs.get(run) if (run := self.samples.run_of(self.place)) else None

    @cached_property
    def earlier(self) -> list[tuple[Place, Object]]:
        outputs = ((place, self.samples.first_output(place)) for place in self.place.earlier)
        return list(islice(((place, item) for place, item in outputs if item), _EARLIER_NODES))

    @cached_property
    def holding(self) -> Holding | None:
        """What the node's memory holds now."""
        selection = self._selection
        if not selection or not selection.collection:
            return None
        return Holding(selection, browse.count(selection), browse.page(selection, _ENTRIES_SHOWN, clipped=True)[0])

    @cached_property
    def _selection(self) -> Selection | None:
        scope = self.node.fixed("scope") if "scope" in self.node.settings else None
        named_by = next((key for key, setting in self.node.settings.items() if setting.suggest == "collections"), None)
        if not named_by or scope not in SCOPES or scope == "run":
            return None
        workflow = self.plan.id if scope == "workflow" else ""
        return Selection(scope, workflow, self.instance, self.node.fixed(named_by) or "")

    @property
    def completions(self) -> dict[str, Any]:
        """Expressions, each with a hint at its value, and the names that this node's settings may take."""
        paths: dict[str, str] = {}
        roots = [("input", item) for item in self.samples.input.sample[:1]]
        roots += [(path_to("outputs", place.output_name), item) for place, item in self.earlier]
        for root, item in roots:
            paths |= {path: wording.cell(value, 40) for path, _, _, value in wording.fields(item, root)}
        paths |= dict.fromkeys(["input", "items", *self.plan.variables, "instance.name", "run.id"], "")
        paths |= {path_to("outputs", place.output_name): place.name for place in self.place.earlier}
        paths |= {path_to("instance.variables", name): "" for name in instances.variables(self.instance)}
        paths |= {path_to("secrets", name): "" for name in vault.read().secrets_for(self.instance)}
        kinds = {setting.suggest for setting in self.node.settings.values() if setting.suggest}
        names = {kind: self.samples.suggestions(kind) or dict.fromkeys(self._names(kind), "") for kind in kinds}
        return {"expressions": paths | dict.fromkeys(_FUNCTIONS, "")} | names

    def _names(self, kind: str) -> list[str]:
        names = [
            place.node.fixed(key)
            for place in self.plan.places
            for key, setting in place.node.settings.items()
            if setting.suggest == kind and place is not self.place and place.node.has(key)
        ]
        if kind == "workflows":
            names += [saved.name for saved in workflows.every() if saved.id != self.plan.id]
        elif kind == "instances":
            names += instances.names()
        elif kind == "variables":
            names += self.plan.variables
        elif kind == "collections" and (own := self._selection):
            shelves = browse.shelves(Selection(own.scope, own.workflow, own.instance))
            names += [shelf.address.collection for shelf in shelves if shelf.entries]
        elif kind == "keys" and self._selection:
            names += [found.entry.key for found in browse.page(self._selection, _SUGGESTIONS, clipped=True)[0]]
        return mask(sorted({name for name in names if name and isinstance(name, str)}))
