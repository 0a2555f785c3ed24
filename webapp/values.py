"""JSON values, kept exact. Everything that encodes, compares or prints one goes through here."""

import math
import re
from collections.abc import Callable
from typing import Any

import msgspec

from webapp.errors import Refusal

Object = dict[str, Any]

UNDEFINED: Any = msgspec.UNSET  # JavaScript's `undefined`: falsy, and never part of a stored value
MAX_NESTING = 100
QUOTED_LENGTH = 200
MIB = 1024 * 1024

_encoder = msgspec.json.Encoder()
_sorting_encoder = msgspec.json.Encoder(order="sorted")
_decoder = msgspec.json.Decoder()
_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,4000}(\.[0-9]*)?|(\.[0-9]+))([eE][+-]?[0-9]+)?")
TOO_DEEP = f"The value is nested more than {MAX_NESTING} levels deep, which is the limit."


def to_json(value: Any) -> str:
    try:
        return _encoder.encode(value).decode()
    except RecursionError:
        raise Refusal(TOO_DEEP) from None


def to_pretty_json(value: Any) -> str:
    return msgspec.json.format(to_json(value), indent=2)


def in_json(text: str) -> str:
    """Text as it is spelt inside a JSON string."""
    return to_json(text)[1:-1]


def from_json(text: str | bytes) -> Any:
    try:
        return _decoder.decode(text)
    except RecursionError:
        raise Refusal(TOO_DEEP) from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Refusal(f"This is not valid JSON: {str(error).removeprefix('JSON is malformed: ')}.") from None


def to_stored(value: Any) -> str:
    """JSON text that is sure to come back as `value`."""
    if value is UNDEFINED:
        raise Refusal("The value is undefined, which cannot be stored. Check the names in the expression.")
    try:
        text = to_json(value)
    except UnicodeError:
        raise Refusal("The value holds text that is not valid Unicode.") from None
    # The encoder writes NaN as null, so only text with a null or many brackets can hide a fault.
    if "null" in text or text.count("[") + text.count("{") > MAX_NESTING:
        _check(value, 0)
    return text


def _check(value: Any, depth: int) -> None:
    if isinstance(value, dict | list):
        if depth == MAX_NESTING:
            raise Refusal(TOO_DEEP)
        for inner in value.values() if isinstance(value, dict) else value:
            _check(inner, depth + 1)
    elif isinstance(value, float) and not math.isfinite(value):
        raise Refusal("The value is NaN or Infinity, which JSON cannot hold.")


def canonical(value: Any) -> str:
    """Text that is equal for equal values: field order does not count, 1 is 1.0, and neither is true."""
    return _sorting_encoder.encode(_whole_numbers(value)).decode()


def _whole_numbers(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _whole_numbers(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_whole_numbers(inner) for inner in value]
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e21 else value


def map_texts(value: Any, change: Callable[[str], str]) -> Any:
    """A copy with each text in it changed. Names of fields stay."""
    if isinstance(value, dict):
        return {name: map_texts(inner, change) for name, inner in value.items()}
    if isinstance(value, list):
        return [map_texts(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value


def as_text(value: Any) -> str:
    """How a value is written into text."""
    if isinstance(value, str):
        return value
    if value is None or value is UNDEFINED:
        return ""
    return to_json(_whole_numbers(value) if isinstance(value, float) else value)


def as_number(value: Any) -> int | float:
    """A number, or typed text that spells one."""
    if is_number(value):
        return value  # type: ignore[no-any-return]
    if isinstance(value, str) and (match := _NUMBER.fullmatch(value.strip())):
        if not any(match.groups()):
            return int(match[0])
        if math.isfinite(number := float(match[0])):
            return number
    raise Refusal(f"{quoted(value)} is not a number.")


def as_boolean(value: Any) -> bool:
    text = as_text(value).strip().lower()
    if text not in ("true", "false"):
        raise Refusal(f"{quoted(value)} is neither true nor false.")
    return text == "true"


FORMATS = {"text": "Text", "number": "Number", "boolean": "True / false", "json": "JSON"}


def read_as(format: str, text: str) -> Any:
    """The value that typed text spells in one of FORMATS."""
    if format == "number":
        return as_number(text)
    if format == "boolean":
        return as_boolean(text)
    return from_json(text) if format == "json" else text


def format_of(value: Any) -> str:
    if isinstance(value, bool):
        return "boolean"
    return "text" if isinstance(value, str) else "number" if is_number(value) else "json"


def as_item(value: Any) -> Object:
    return value if isinstance(value, dict) else {"value": value}


def is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def is_blank(value: Any) -> bool:
    return value is None or value is UNDEFINED or value == ""


def is_truthy(value: Any) -> bool:
    """As in JavaScript, where an empty list or object is true."""
    return bool(value) or isinstance(value, dict | list)


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def quoted(value: Any) -> str:
    """A value as a message shows it."""
    if value is UNDEFINED:
        return "undefined"
    return f"“{shorten(value, QUOTED_LENGTH)}”" if isinstance(value, str) else shorten(to_json(value), QUOTED_LENGTH)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def describe_size(size: float) -> str:
    for unit in ("bytes", "KiB", "MiB"):
        if size < 1024:
            return f"{round(size, 1):,g} {unit}"
        size /= 1024
    return f"{round(size, 1):,g} GiB"
