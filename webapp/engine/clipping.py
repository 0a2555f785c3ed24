"""Cuts items down to a size that the journal can keep, masking secrets before it cuts."""

from collections.abc import Callable
from itertools import islice
from typing import Any

from webapp.values import Object, shorten, to_json

SAMPLE_BYTES = 24_000
_SMALL = 1_000  # characters, for an item that is quoted beside a failure or a skip
_LONG_LIST = 200
_NESTING = (dict, list)
_ELEMENTS = 5  # of a list in an item that is too large to keep whole

Mask = Callable[[Any], Any]


def bounded(values: list[Object], mask: Mask) -> list[Object]:
    # A look at the first spares encoding large items only to learn that they are large.
    may_fit = not values or not long_list_in(values[0])
    may_fit = may_fit and (len(values) < 2 or len(to_json(values[0])) < SAMPLE_BYTES // 10)
    if may_fit and len(to_json(values)) <= SAMPLE_BYTES:
        return mask(values)  # type: ignore[no-any-return]
    room, kept = [SAMPLE_BYTES], []
    for value in values:
        if room[0] > 0:
            kept.append(_clip(value, room, mask))
    return kept


def long_list_in(value: Any, depth: int = 3) -> list[Any]:
    """The first that lies near the top, or an empty one."""
    if type(value) is dict and depth:
        for inner in value.values():
            if type(inner) in _NESTING and (found := long_list_in(inner, depth - 1)):
                return found
    return value if type(value) is list and len(value) > _LONG_LIST else []


def small(item: Object, mask: Mask) -> Object:
    if not long_list_in(item) and len(to_json(item)) <= _SMALL:
        return mask(item)  # type: ignore[no-any-return]
    return _clip(item, [_SMALL], mask)  # type: ignore[no-any-return]


def _clip(value: Any, room: list[int], mask: Mask, depth: int = 0) -> Any:
    """A copy that keeps the value's shape, and uses up about as much as `room` holds."""
    room[0] -= 8
    if not isinstance(value, dict | list):
        value = mask(value)  # before cutting, which could leave half of a secret
        if isinstance(value, str):
            value = shorten(value, max(min(room[0], 2_000), 80))
            room[0] -= len(value)
        return value
    if depth > 20:
        return "…"
    if isinstance(value, dict):
        fields = islice(value.items(), 100 if room[0] > -SAMPLE_BYTES else 0)
        return {shorten(mask(name), 200): _clip(inner, room, mask, depth + 1) for name, inner in fields}
    kept = [
        _clip(inner, room, mask, depth + 1)
        for index, inner in enumerate(value[:_ELEMENTS])
        if room[0] > 0 or index == 0
    ]
    return kept + ([f"… {len(value) - len(kept):,} more"] if len(value) > len(kept) else [])
