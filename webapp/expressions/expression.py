"""One piece of JavaScript, evaluated for a whole column of rows at once."""

from typing import Any

from webapp.errors import Refusal
from webapp.expressions import scanner
from webapp.expressions.crossing import Crossing
from webapp.expressions.sandbox import compile_script
from webapp.expressions.scope import NAMESPACES, Same, Scope, field_of_each
from webapp.values import UNDEFINED


class _NeedsJavaScript(Exception):
    pass


class Script:
    """A function body."""

    _wrapper = "(function () {{{}\n}})"

    def __init__(self, source: str) -> None:
        self._references = scanner.references(source)
        self.paths = self._sent = frozenset(reference.path for reference in self._references)
        # A node that reads `items` ends an atomic stretch, which a script's own `items` must not do.
        first = next((reference for reference in self._references if reference.path[0] == "items"), None)
        if first and scanner.declares(source, first):
            self.paths = frozenset(path for path in self.paths if path[0] != "items")
        self._source = self._wrapper.format(scanner.mark_big_integers(source))
        self._bytecode = compile_script(self._source)

    def evaluate(self, scope: Scope) -> list[Any]:
        try:
            if self not in scope.evaluators:
                scope.evaluators[self] = Crossing(scope.sandbox, self._bytecode, self._source, self._sent)
            crossing: Crossing = scope.evaluators[self]
            return crossing.evaluate(scope)
        except Refusal as refusal:
            return [refusal] * scope.count


class Expression(Script):
    """An expression. One that is a plain path is followed in Python, unless it meets something unusual."""

    _wrapper = "(function () {{return ({}\n)}})"

    def __init__(self, source: str) -> None:
        source = scanner.unspread_extremes(source.rstrip().removesuffix(";"))
        if not source.strip():
            raise Refusal("The expression is empty.")
        super().__init__(source)
        found = self._references
        is_plain = len(found) == 1 and source[found[0].start : found[0].end] == source.strip()
        self.path = found[0].path if is_plain else None

    def evaluate(self, scope: Scope) -> list[Any]:
        if self.path is not None:
            try:
                return _follow(self.path, scope)
            except _NeedsJavaScript:
                pass
        return super().evaluate(scope)


def _follow(path: scanner.Path, scope: Scope) -> list[Any]:
    length = 2 if path[0] in NAMESPACES else 1
    column = scope.column(tuple(map(str, path[:length]))) if len(path) >= length else None
    if column is None:
        raise _NeedsJavaScript
    values = [column.value] if isinstance(column, Same) else column
    for field in path[length:]:
        try:
            values = field_of_each(values, str(field))
        except TypeError:
            values = [_field_of(value, field) for value in values]
    return values * scope.count if isinstance(column, Same) else values


def _field_of(value: Any, field: str | int) -> Any:
    if type(value) is dict:
        return value.get(str(field), UNDEFINED)
    if type(value) is list:
        if isinstance(field, int):
            return value[field] if field < len(value) else UNDEFINED
        if field == "length":
            return len(value)
    raise _NeedsJavaScript
