"""A workflow's declared variables and their types."""

from collections.abc import Iterator
from typing import Any

from webapp.engine.document import Document
from webapp.engine.settings import check_variable_name
from webapp.errors import Refusal
from webapp.values import FORMATS, UNDEFINED, as_boolean, as_number, as_text

_CONVERSIONS = {"text": as_text, "number": as_number, "boolean": as_boolean}


def as_declared(document: Document, name: str, value: Any) -> Any:
    """The value in the variable's type, if it has one. Any variable may be unset, as null."""
    if value is UNDEFINED:
        raise Refusal(f"The value for the variable {name} is undefined. Check the names in the expression.")
    conversion = _CONVERSIONS.get(document.variable_types.get(name, ""))
    try:
        return value if conversion is None or value is None else conversion(value)
    except Refusal as refusal:
        raise Refusal(f"The variable {name} is declared as {document.variable_types[name]}: {refusal}") from None


def declaration_faults(document: Document) -> Iterator[str]:
    for name, value in document.variables.items():
        try:
            as_declared(document, check_variable_name(name), value)
        except Refusal as refusal:
            yield str(refusal)
    for name, type in document.variable_types.items():
        if type not in FORMATS:
            yield f"The variable {name} has the type “{type}”. Use one of {', '.join(FORMATS)}."
