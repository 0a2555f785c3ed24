"""What the names in an expression mean for a step's items."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from webapp.database import vault
from webapp.engine import instances
from webapp.engine.lineage import Item
from webapp.errors import Refusal
from webapp.expressions.scope import Column, Name, Same
from webapp.values import UNDEFINED

if TYPE_CHECKING:
    from webapp.engine.step import Step


class Names:
    """A row for each item or, with one item and `extra` columns, for each of their values."""

    def __init__(self, step: "Step", items: Sequence[Item], extra: dict[str, list[Any]] | None = None) -> None:
        self._step = step
        self._flow = step.flow
        self._items = items
        self._extra = extra or {}
        self._inputs: Column = []
        self.count = len(next(iter(extra.values()))) if extra else len(items)
        self.sandbox = step.flow.sandbox
        self.evaluators = step.evaluators

    def check(self) -> None:
        self._flow.run.check()

    def members(self, namespace: str) -> Iterable[str]:
        return self._flow.given if namespace == "outputs" else self._secrets()

    def column(self, name: Name) -> Column | None:
        run = self._flow.run
        if name[0] in self._extra:
            return _narrowed(self._extra[name[0]])
        match name:
            case ("input",):
                self._inputs = self._inputs or _narrowed([item.value for item in self._items])
                return self._inputs
            case ("items",):
                return Same(self._step.values)
            case ("outputs", node):
                otherwise = self._only_item(node)
                return _narrowed([(item.ancestors or _NONE).get(node, otherwise) for item in self._items])
            case ("secrets", secret):
                return Same(self._secrets().get(secret) or vault.no_secret(secret))
            case ("instance",):
                return Same({"name": run.instance, "variables": instances.variables_for_run(run.memory, run.instance)})
            case ("run",):
                return Same({"id": str(run.id)})
        return Same(self._flow.variables[name[0]]) if name[0] in self._flow.variables else None

    def _secrets(self) -> dict[str, str]:
        return vault.read().secrets_for(self._flow.run.instance)

    def _only_item(self, node: str) -> Any:
        given = self._flow.given.get(node, ())
        if len(given) > 1:
            return Refusal(
                f"outputs.{node} is unclear here: that node gave {len(given):,} items, and this item descends from "
                "none of them alone. Aggregate them first."
            )
        return given[0].value if given else UNDEFINED


_NONE: dict[str, Any] = {}


def _narrowed(values: list[Any]) -> Column:
    return Same(values[0]) if len(values) == 1 else values
