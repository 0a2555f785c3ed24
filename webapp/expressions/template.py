"""Text with `{{ }}` in it, and mappings and lists of such text."""

from collections.abc import Callable, Sequence
from typing import Any

from webapp.errors import Refusal
from webapp.expressions.expression import Expression
from webapp.expressions.scanner import split_template
from webapp.expressions.scope import Computed, Scope
from webapp.values import MIB, UNDEFINED, as_text

MAX_TEXT = 100 * MIB  # a loop that doubles a text would otherwise fill the machine in thirty rounds

# Writes values between the literal texts. It decides how data stays data: in a key, a URL or a path.
Join = Callable[[Sequence[str], Sequence[Any]], Any]


def join_text(literals: Sequence[str], values: Sequence[Any]) -> str:
    texts = [as_text(value) + literal for value, literal in zip(values, literals[1:], strict=True)]
    if sum(map(len, texts)) > MAX_TEXT:
        raise Refusal(f"the text is longer than the limit of {MAX_TEXT // MIB} MiB.")
    return literals[0] + "".join(texts)


class Fixed:
    """A value with nothing to compute."""

    paths: frozenset[Any] = frozenset()

    def __init__(self, value: Any) -> None:
        self.value = value

    def evaluate(self, scope: Scope) -> list[Any]:
        return [self.value] * scope.count


class Combined:
    """A value built from several others. A row fails with the first of its parts that fails."""

    def __init__(self, parts: Sequence[Computed], build: Callable[[Sequence[Any]], Any]) -> None:
        self.paths = frozenset().union(*(part.paths for part in parts))
        self._parts = parts
        self._build = build

    def evaluate(self, scope: Scope) -> list[Any]:
        columns = [part.evaluate(scope) for part in self._parts]
        faults, results = _first_faults(columns), []
        for row, values in enumerate(zip(*columns, strict=True)):
            try:
                results.append(faults[row] if row in faults else self._build(values))
            except Refusal as refusal:
                results.append(refusal)
        return results


class Fielded:
    """An object, without its undefined fields. It is filled a field at a time, which spares a call for each row."""

    def __init__(self, parts: dict[str, Computed]) -> None:
        self.paths = frozenset().union(*(part.paths for part in parts.values()))
        self._parts = parts

    def evaluate(self, scope: Scope) -> list[Any]:
        columns = [part.evaluate(scope) for part in self._parts.values()]
        objects: list[Any] = [{} for _ in range(scope.count)]
        for name, column in zip(self._parts, columns, strict=True):
            for fields, value in zip(objects, column):  # noqa: B905 - they match, and checking slows short ones
                if value is not UNDEFINED:
                    fields[name] = value
        for row, fault in _first_faults(columns).items():
            objects[row] = fault
        return objects


def _first_faults(columns: list[list[Any]]) -> dict[int, Refusal]:
    """By row, of the rows in which a part failed."""
    faults: dict[int, Refusal] = {}
    for column in reversed(columns):
        if Refusal in map(type, column):
            faults |= {row: value for row, value in enumerate(column) if type(value) is Refusal}
    return faults


def parse_template(typed: Any, join: Join = join_text) -> Computed:
    """Text that is exactly one `{{ }}` gives an Expression, whose value keeps its type."""
    if isinstance(typed, str):
        literals, sources = split_template(typed)
        expressions = [Expression(source) for source in sources]
        if literals == ["", ""] or literals == ["", "\n"]:  # a YAML block ends with a line break
            return expressions[0]
        return Combined(expressions, lambda values: join(literals, values)) if sources else Fixed(typed)
    if not isinstance(typed, dict | list):
        return Fixed(typed)
    parts = [parse_template(inner, join) for inner in (typed.values() if isinstance(typed, dict) else typed)]
    if all(isinstance(part, Fixed) for part in parts):
        return Fixed(typed)
    if isinstance(typed, list):
        return Combined(parts, lambda values: [None if value is UNDEFINED else value for value in values])
    return Fielded(dict(zip(typed, parts, strict=True)))
