"""Narrows the entries that a Match has to test, where its expression only compares fields for equality.

Without this, a list of items that each match and then remember would cost the square of its length.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from webapp.expressions.expression import Expression
from webapp.expressions.scope import Computed
from webapp.expressions.template import Combined
from webapp.memory.collection import Collection
from webapp.memory.rows import Entry
from webapp.values import UNDEFINED, Object

_PLAIN = r"""\w++(?:\??\.\w++)*+|'[\w -]*'|"[\w -]*\""""
_OPERAND = rf"\s*+(?:({_PLAIN})|\{{\{{\s*+({_PLAIN})\s*+\}}\}})\s*+"
_EQUALITY = re.compile(f"{_OPERAND}===?{_OPERAND}")

Bucket = tuple[Hashable, ...] | None  # None for values that may equal anything


class Equalities(NamedTuple):
    fields: list[str]
    wanted: Computed  # gives a list, with a value for each field


def item_of(entry: Entry) -> Object:
    value = entry.value
    return {"key": entry.key, "value": value, **value} if type(value) is dict else {"key": entry.key, "value": value}


def equalities(expression: str) -> Equalities | None:
    """Of `item.a == x && y === item.b`. None for an expression of any other shape."""
    fields, wanted = [], []
    for term in expression.split("&&"):
        if not (found := _EQUALITY.fullmatch(term)):
            return None
        sides = [side for side in found.groups() if side]
        field, other = sides if sides[0].startswith("item.") else reversed(sides)
        if not re.fullmatch(r"item\.\w+", field) or re.match(r"item\b", other):
            return None
        fields.append(field.removeprefix("item."))
        wanted.append(Expression(other))
    return Equalities(fields, Combined(wanted, list))


class Index:
    """It may name too many entries, never too few: the expression itself still decides."""

    def __init__(self, memory: Collection, fields: list[str]) -> None:
        self._memory = memory
        self._fields = fields
        self._keys: defaultdict[Bucket, dict[str, None]] = defaultdict(dict)
        self._written: list[str] | None = None
        self._caught_up = 0

    def candidates(self, wanted: Sequence[Any]) -> Iterator[Entry]:
        if (bucket := _bucket(wanted)) is None:
            return self._memory.entries()
        self._catch_up()
        return filter(None, map(self._memory.get, chain(self._keys.get(bucket, ()), self._keys.get(None, ()))))

    def _catch_up(self) -> None:
        written = self._memory.written()
        if written is self._written:
            entries: Iterator[Entry] = filter(None, map(self._memory.get, written[self._caught_up :]))
        else:
            self._keys.clear()
            entries = self._memory.entries()
        for entry in entries:
            item = item_of(entry)
            self._keys[_bucket([item.get(field) for field in self._fields])][entry.key] = None
        self._written, self._caught_up = written, len(written)


def _bucket(values: Sequence[Any]) -> Bucket:
    return None if any(isinstance(value, dict | list) for value in values) else tuple(map(_loosely, values))


def _loosely(value: Any) -> Hashable:
    """The same for any two values between which JavaScript's == can hold, such as 1, true and " 0x1"."""
    if value is None or value is UNDEFINED:
        return None
    text = str(int(value) if type(value) is bool else value).replace("\ufeff", "").strip() or "0"
    with suppress(ValueError):
        number = float(str(int(text, 0)) if text[:2].lower() in ("0x", "0o", "0b") else text)
        if number == number:
            return number
    return text
