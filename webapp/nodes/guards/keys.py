"""A guard's key may be any value of any length. Here it becomes a key of the store."""

import hashlib
from typing import Any

from webapp.errors import Refusal
from webapp.nodes.guards.missing_fields import FieldFormula
from webapp.values import as_text, canonical, is_blank, quoted

_LONGEST = 2_000  # leaves room within the store's limit for what a guard appends
_SHOWN = 100


def stored_key(value: Any) -> str:
    """Readable where it fits, and otherwise its beginning and a digest of all of it."""
    text = value if type(value) is str else canonical(value) if isinstance(value, dict | list) else as_text(value)
    if len(text) <= _LONGEST and "\0" not in text:
        return text
    beginning = text[:_SHOWN].replace("\0", " ")
    return f"{beginning}… {hashlib.sha256(text.encode()).hexdigest()}"


class AnyKey(FieldFormula):
    def is_ready(self, column: list[Any], kinds: set[type]) -> bool:
        return kinds == {str} and all(column) and max(map(len, column)) <= _LONGEST and "\0" not in "".join(column)

    def convert(self, value: Any) -> str:
        if type(value) is int:
            value = str(value)
        elif is_blank(value):
            found = "empty text" if value == "" else quoted(value)
            raise Refusal(f"it gave {found}. Check the field's name, or filter such items out first.")
        return stored_key(value)
