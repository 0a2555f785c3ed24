"""A request's body, in which data stays data also where JSON or a form is typed out as text."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from operator import xor
from typing import Any
from urllib.parse import quote

from webapp.errors import Refusal
from webapp.expressions.template import Join, join_text
from webapp.nodes.outside.network.request import form_encoded
from webapp.values import UNDEFINED, as_text, from_json, in_json, quoted, to_json

MEDIA_TYPES = {
    "json": "application/json",
    "form": "application/x-www-form-urlencoded",
    "text": "text/plain; charset=utf-8",
}

_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*["{\[])')


def spells_json(literals: Sequence[str]) -> bool:
    """Whether these typed texts are a JSON object or list, once there are values between them."""
    try:
        return isinstance(from_json("0".join(literals)), dict | list)
    except Refusal:
        return False


def in_quotes(literals: Sequence[str]) -> list[bool]:
    """For each value between these pieces of JSON, whether it lands inside a string."""
    toggles = (re.sub(r"\\.", "", literal).count('"') % 2 == 1 for literal in literals[:-1])
    return list(accumulate(toggles, xor))


def _join_json(literals: Sequence[str], values: Sequence[Any]) -> Any:
    # An object with a slip in it is refused, and not sent as one long string.
    if not (spells_json(literals) or _JSON_START.match("".join(literals))):
        return join_text(literals, values)
    text = ""
    for literal, value, is_in_quotes in zip(literals, values, in_quotes(literals), strict=False):
        written = in_json(as_text(value)) if is_in_quotes else to_json(None if value is UNDEFINED else value)
        text += literal + written
    return from_json(text + literals[-1])


def _join_form(literals: Sequence[str], values: Sequence[Any]) -> str:
    return join_text(literals, [quote(as_text(value), safe="") for value in values])


JOINS: dict[str, Join] = {"json": _join_json, "form": _join_form, "text": join_text}


def as_sent(body: Any, format: str) -> Any:
    """Text that spells a JSON object or list is sent as that, not as one long string."""
    if format == "json" and isinstance(body, str) and body.lstrip().startswith(("{", "[")):
        with suppress(Refusal):
            return from_json(body)
    return body


def encoded(body: Any, format: str) -> bytes:
    if format == "json":
        return to_json(body).encode()
    if format == "form" and not isinstance(body, str):
        if not isinstance(body, dict):
            raise Refusal(f"Body: a form is made of names with values, and {quoted(body)} is not.")
        return form_encoded(body).encode()
    return as_text(body).encode()
