"""A guard must not remember a field that is missing. Its name is usually mistyped, so the nearest one is offered."""

import re
from typing import Any

from webapp.engine.settings import Formula
from webapp.errors import Refusal, did_you_mean
from webapp.expressions.expression import Expression
from webapp.expressions.scanner import Path
from webapp.expressions.scope import Computed, Same, Scope
from webapp.values import UNDEFINED, Object, quoted


class FieldFormula(Formula):
    def parse(self, typed: Any) -> Computed:
        return _Checked(super().parse(typed))


class _Checked:
    def __init__(self, computed: Computed) -> None:
        self.paths = computed.paths
        self._computed = computed
        self._fields = sorted((path[1:] for path in self.paths if path[0] == "input"), key=str)
        self._is_one_field = isinstance(computed, Expression) and computed.path is not None

    def evaluate(self, scope: Scope) -> list[Any]:
        values = self._computed.evaluate(scope)
        if not self._fields or (self._is_one_field and UNDEFINED not in values):
            return values
        inputs = scope.column(("input",)) or []
        items = [inputs.value] * scope.count if isinstance(inputs, Same) else inputs
        return [self._fault(value, item) or value for value, item in zip(values, items, strict=True)]

    def _fault(self, value: Any, item: Object) -> Refusal | None:
        """One part of [input.shop, input.id] may be absent. But a mistyped one would make different items the same."""
        if value is not UNDEFINED and (self._is_one_field or not (isinstance(value, list) and None in value)):
            return None
        for path in self._fields:
            name, known = _missing(path, item)
            # In `input.id ?? input.ID`, both spellings are meant.
            unread = [field for field in known if all(field not in other for other in self._fields)]
            alike = next((field for field in unread if _plainly(field) == _plainly(name)), None)
            if name and (alike or value is UNDEFINED or all(part is None for part in value)):
                advice = did_you_mean(alike or name, unread) or " Check its name, or filter such items out first."
                what = "it" if value is UNDEFINED else "a part of it"
                return Refusal(f"{what} gave undefined, as the item has no field {quoted(name)}.{advice}")
        return None


def _missing(path: Path, value: Any) -> tuple[str, Object]:
    """The first name on the path that is not there, and the object that lacks it."""
    for name in map(str, path):
        if not isinstance(value, dict):
            break
        if name not in value:
            return name, value
        value = value[name]
    return "", {}


def _plainly(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()
