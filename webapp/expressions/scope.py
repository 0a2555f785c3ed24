"""What an expression is evaluated against: names, each with a value for every row."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any, NamedTuple, Protocol

from webapp.expressions.sandbox import Sandbox
from webapp.values import UNDEFINED

# Their members are looked up one by one, and one that is a Refusal fails only the rows that read it.
NAMESPACES = ("outputs", "secrets")

Name = tuple[str, ...]  # ("input",), or a namespace and its member


class Same(NamedTuple):
    """One value for every row."""

    value: Any


Column = list[Any] | Same


def field_of_each(objects: list[Any], field: str) -> list[Any]:
    """Raises TypeError if one of them is no object."""
    return list(map(dict.get, objects, repeat(field), repeat(UNDEFINED)))


class Scope(Protocol):
    count: int  # of rows
    sandbox: Sandbox
    evaluators: dict[Any, Any]  # where expressions keep what they have loaded, for as long as a step lasts

    def column(self, name: Name) -> Column | None:
        """None for a name that is JavaScript's own, or nobody's."""

    def members(self, namespace: str) -> Iterable[str]: ...

    def check(self) -> None:
        """Called during long work, which it may end by raising."""


class Computed(Protocol):
    """An expression, or anything built of expressions."""

    @property
    def paths(self) -> frozenset[tuple[str | int, ...]]:
        """The names that it reads, each with the fields that it is seen to read."""

    def evaluate(self, scope: Scope) -> list[Any]:
        """A value for each row: JSON, UNDEFINED, or the Refusal that says why that row has none."""
