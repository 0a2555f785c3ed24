"""Reads the columns that the user names as numbers, whichever way they are spelled."""

import re
from collections.abc import Sequence
from typing import Any

from webapp.errors import Refusal, did_you_mean
from webapp.values import Object, as_number, as_text, is_number, quoted

_SPELLINGS = {
    mark: re.compile(
        rf"([+-]?)([0-9]*|[1-9][0-9]{{0,2}}(?:[{group}'’\s][0-9]{{3}})+)(?:[{mark}]([0-9]+))?([eE][+-]?[0-9]+)?"
    )
    for mark, group in (".,", ",.")
}
_ACCOUNTING = re.compile(r"\((.+)\)|(.+)-")  # (20.25) and 20.25- are negative


def read_numbers(rows: Sequence[tuple[int, Object]], column: str, decimal: str) -> None:
    """Changes the items in place. An empty cell becomes null. Unless `decimal` is given, the column must show it."""
    if rows and not any(column in item for _, item in rows):
        known = did_you_mean(column, rows[0][1]) or f" Its columns are {quoted(', '.join(rows[0][1]))}."
        raise Refusal(f"It has no column {quoted(column)}.{known}")
    marks = [decimal] if decimal else list(_SPELLINGS)
    for line, item in rows:
        if as_text(item.get(column)).strip():
            marks = [mark for mark in marks if _number(item[column], mark) is not None]
            if not marks:
                raise Refusal(f"Line {line:,} has {quoted(item[column])} under {quoted(column)}, which is no number.")
    for line, item in rows:
        readings = [_number(item.get(column), mark) for mark in marks]
        if readings[0] != readings[-1]:
            raise Refusal(
                f"On line {line:,}, {quoted(item[column])} could be {readings[0]} or {readings[-1]}. "
                "Choose under Decimal mark."
            )
        item[column] = readings[0]


def _number(cell: Any, mark: str) -> Any:
    if is_number(cell):
        return cell
    text = as_text(cell).strip().replace("−", "-")
    if negative := _ACCOUNTING.fullmatch(text):
        text = "-" + (negative[1] or negative[2])
    match = _SPELLINGS[mark].fullmatch(text)
    if not match or not (match[2] or match[3]):
        return None
    sign, whole, fraction, exponent = match.groups("")
    return as_number(sign + re.sub(r"\D", "", whole) + (fraction and "." + fraction) + exponent)
