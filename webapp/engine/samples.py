"""What a node last saw, and what its settings give for that, so that they can be tried without a run."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import chain, starmap
from typing import Any

import msgspec

from webapp.database import preferences, vault
from webapp.database.masking import MASK
from webapp.engine import instances, past_runs
from webapp.engine.plan import Place, Plan
from webapp.engine.record import Port, StepRecord
from webapp.engine.settings import Setting
from webapp.errors import Refusal, did_you_mean
from webapp.expressions.sandbox import Sandbox
from webapp.expressions.scope import Column, Name, Same
from webapp.values import UNDEFINED, Object

_SECONDS = 0.25  # for all of a node's JavaScript, which is tried on every keystroke
_KNOWN_ONLY_IN_A_RUN = {"item", "stored", "response"}


class Samples:
    """As a scope for expressions, it has one row: the node's first item."""

    count = 1

    def __init__(self, plan: Plan, place: Place, instance: str) -> None:
        self._plan = plan
        self._place = place
        self._instance = instance
        self._latest = past_runs.latest_steps(plan.id)
        self._step = cache(past_runs.step)
        self.evaluators: dict[Any, Any] = {}
        limits = msgspec.structs.replace(preferences.current(), script_seconds=_SECONDS)
        self.sandbox = Sandbox(limits, plan.document.timezone)

    def run_of(self, place: Place) -> int | None:
        return next(iter(self._latest.get(place.name, ())), None)

    def record_of(self, place: Place) -> StepRecord | None:
        return next(self._records(place), None)

    def _records(self, place: Place) -> Iterator[StepRecord]:
        """Newest first. A run that failed, or found nothing new, must not hide the data of the one before."""
        return filter(None, starmap(self._step, self._latest.get(place.name, {}).items()))

    @cached_property
    def input(self) -> Port:
        """What the nodes before it last gave, else what it last took."""
        given = (
            record.ports[port]
            for source in self._place.sources
            for record in self._records(source)
            for port, targets in source.wires.items()
            if self._place in targets and port in record.ports
        )
        return next(chain(given, (record.input for record in self._records(self._place))), Port())

    def first_output(self, place: Place) -> Object | None:
        ports = (port for record in self._records(place) for port in record.ports.values())
        return next((item for port in ports for item in port.sample), None)

    def suggestions(self, kind: str) -> dict[str, str]:
        return next(
            (record.suggestions[kind] for record in self._records(self._place) if record.suggestions.get(kind)), {}
        )

    def doubt(self, setting: Setting[Any]) -> str:
        """Names a field that the setting reads and no item has, if one that they do have is spelt nearly so."""
        fields = {name for item in self.input.sample for name in item}
        computed = self._place.node.computed.get(setting)
        for name, field, *_ in (path for path in computed.paths if path[1:]) if computed else ():
            if name == "input" and field not in fields and (advice := did_you_mean(str(field), fields)):
                return f"No item here has the field “{field}”.{advice}"
        return ""

    def preview(self, setting: Setting[Any]) -> Any:
        """The setting's value, or the Refusal that says why it has none. Raises LookupError if that cannot be known."""
        computed = self._place.node.computed[setting]
        for name, *fields in computed.paths:
            is_unseen = self.column(("outputs", str(fields[0]))) is None if name == "outputs" and fields else False
            if name in _KNOWN_ONLY_IN_A_RUN or is_unseen or (name in ("input", "items") and not self.input.sample):
                raise LookupError(name)
        value = computed.evaluate(self)[0]
        if self.sandbox.seconds_used >= _SECONDS:
            raise LookupError("time")
        try:
            return value if isinstance(value, Refusal) else setting.convert(value)
        except Refusal as refusal:
            return refusal

    def check(self) -> None:
        pass

    def members(self, namespace: str) -> Iterable[str]:
        if namespace == "outputs":
            return [place.output_name for place in self._plan.places if self.run_of(place)]
        return vault.read().secrets_for(self._instance)

    def column(self, name: Name) -> Column | None:
        match name:
            case ("input",):
                return Same(self.input.sample[0] if self.input.sample else {})
            case ("items",):
                return Same(self.input.sample)
            case ("outputs", node):
                place = next((place for place in self._plan.places if place.output_name == node), None)
                value = self.first_output(place) if place else UNDEFINED
                return None if value is None else Same(value)
            case ("secrets", secret):
                return Same(MASK if secret in self.members("secrets") else vault.no_secret(secret))
            case ("instance",):
                return Same({"name": self._instance, "variables": instances.variables(self._instance)})
            case ("run",):
                return Same({"id": str(self.run_of(self._place) or 0)})
        return Same(self._plan.variables[name[0]]) if name[0] in self._plan.variables else None
