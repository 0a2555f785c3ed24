"""Carries a script's data into the sandbox and its results out: only what it reads, and each value once."""

import operator
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from types import GenericAlias
from typing import Any

import msgspec

from webapp.errors import Refusal
from webapp.expressions.sandbox import Sandbox, explain
from webapp.expressions.scanner import Path
from webapp.expressions.scope import NAMESPACES, Column, Name, Same, Scope, field_of_each
from webapp.values import MIB, UNDEFINED, from_json, to_json

_ROWS_AT_ONCE = 10_000  # bounds the sandbox's memory, and how long Cancel waits
_BYTES_AT_ONCE = MIB
_SAMPLE = 8  # rows whose sizes stand for all
_DEEPEST = 12  # below this, a value crosses whole
_NOT_JSON = {Refusal, type(UNDEFINED)}
_NOT_AN_OBJECT = list[Any] | str | int | float | bool | None


class _Read(dict[str, "Fields"]):
    """The fields that are read of a value."""

    @cached_property
    def shape(self) -> Any:
        """The type of a list of such values. Converting to it drops the other fields, far quicker than Python could."""
        return GenericAlias(list, self._type())

    def _type(self) -> Any:
        if not all(name.isprintable() and not {'"', "\\"} & set(name) for name in self):
            return Any  # a Struct cannot have such a name
        names = {f"field{number}": name for number, name in enumerate(self)}
        fields = [(own, inner._type() if (inner := self[name]) else Any, UNDEFINED) for own, name in names.items()]
        return msgspec.defstruct("Read", fields, rename=names, gc=False) | _NOT_AN_OBJECT


Fields = _Read | None  # None for all of a value


class Crossing:
    def __init__(self, sandbox: Sandbox, bytecode: bytes, source: str, paths: frozenset[Path]) -> None:
        self._sandbox = sandbox
        self._source = source
        self._reads = _merged(paths)
        self._namespaces = [name for name in NAMESPACES if name in self._reads]
        self._evaluator = sandbox.load(bytecode, self._reads)
        self._sent: dict[Name, list[Any]] = {}

    def evaluate(self, scope: Scope) -> list[Any]:
        columns = list(self._columns(scope))
        results: list[Any] = []
        at_once = _rows_at_once(columns) if scope.count > 1 else 1
        for start in range(0, scope.count, at_once):
            scope.check()
            rows = slice(start, min(start + at_once, scope.count))
            results += self._call([rows.stop - start, self._namespaces, [self._pack(*one, rows) for one in columns]])
        return results

    def _columns(self, scope: Scope) -> Iterator[tuple[Name, Fields, Column]]:
        for name, fields in self._reads.items():
            if name in NAMESPACES:
                for member, inner in (fields or dict.fromkeys(scope.members(name))).items():
                    if (column := scope.column((name, member))) is not None:
                        yield (name, member), inner, column
            elif (column := scope.column((name,))) is None:
                continue
            elif fields and isinstance(column, list) and set(map(type, column)) == {dict}:
                # QuickJS reads a list for each field three times as fast as an object for each row.
                yield from (((name, field), inner, field_of_each(column, field)) for field, inner in fields.items())
            else:
                yield (name,), fields, column

    def _pack(self, name: Name, fields: Fields, column: Column, rows: slice) -> list[Any]:
        """The values, and which of them each row has (0: the first; None: its own)."""
        picks: list[int] | int | None
        if isinstance(column, Same):
            pool, picks = [column.value], 0
        elif name[0] in NAMESPACES:
            pool = list({id(value): value for value in column[rows]}.values())
            places = {id(value): place for place, value in enumerate(pool)}
            picks = [places[id(value)] for value in column[rows]]
        else:
            pool, picks = column[rows], None
        sent = self._sent.get(name)
        if picks is not None and sent is not None and len(sent) == len(pool) and all(map(operator.is_, sent, pool)):
            return [name, picks]
        self._sent[name] = pool
        return [name, picks, *_sendable(pool, fields)]

    def _call(self, data: list[Any]) -> list[Any]:
        try:
            values, missing, errors = from_json(self._sandbox.call(self._evaluator, data))
        except Refusal:
            self._sent.clear()
            raise
        for row in missing:
            values[row] = UNDEFINED
        for row, message, stack in errors:
            is_full = "out of memory" in message or (message, stack) == ("null", "")
            values[row] = self._sandbox.out_of_memory() if is_full else Refusal(explain(message, stack, self._source))
        return values  # type: ignore[no-any-return]


def _rows_at_once(columns: list[tuple[Name, Fields, Column]]) -> int:
    """Fewer where rows are large, so that items which each fit in the sandbox need not all fit at once."""
    size = 1
    for name, fields, column in columns:
        if isinstance(column, list) and name[0] not in NAMESPACES:
            sample = column[:: len(column) // _SAMPLE + 1]
            size += len(to_json(_sendable(sample, fields))) // len(sample)
    return min(_BYTES_AT_ONCE // size + 1, _ROWS_AT_ONCE)


@lru_cache(4096)
def _merged(paths: frozenset[Path]) -> dict[str, Fields]:
    return _fields(paths) or {}


def _fields(paths: Iterable[Path]) -> Fields:
    rests: dict[str, list[Path]] = {}
    for path in paths:
        if not path:
            return None
        rests.setdefault(str(path[0]), []).append(path[1:_DEEPEST])
    return _Read({field: _fields(rest) for field, rest in rests.items()})


def _sendable(values: list[Any], fields: Fields) -> tuple[list[Any], list[tuple[int, str | None]]]:
    """Those fields of the values, and the places of any that are undefined or a fault, with what that says."""
    gaps = []
    if not _NOT_JSON.isdisjoint(map(type, values)):
        gaps = [
            (at, None if value is UNDEFINED else str(value))
            for at, value in enumerate(values)
            if type(value) in _NOT_JSON
        ]
        values = [None if type(value) in _NOT_JSON else value for value in values]
    return values if fields is None else msgspec.convert(values, fields.shape), gaps
