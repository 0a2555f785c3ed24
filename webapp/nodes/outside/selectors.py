"""Settings that say what to pick out of a page."""

import re
from typing import Any

import msgspec

from webapp.engine.settings import Fields, Text
from webapp.errors import Refusal, did_you_mean
from webapp.values import Object, as_text, quoted

TYPES = ("text", "number", "price", "link")

_SHORT_FORM = re.compile(r"(.*?)(?:@([\w:-]+))?\s*(?:(?:^|(?<=\s))as\s+(\w+))?", re.DOTALL)


class Field(msgspec.Struct, frozen=True):
    selector: str = ""  # blank: the matched element itself
    attribute: str = ""
    type: str = "text"
    optional: bool = False
    all: bool = False  # a list of every match


class Selector(Text):
    kind = "CSS selector"

    def convert(self, value: Any) -> str:
        selector = super().convert(value).strip()
        if not selector:
            raise Refusal("it is empty.")
        _check(selector)
        return selector


class TableSelector(Selector):
    """`true` means the first table."""

    def is_given(self, typed: Any) -> bool:
        return typed is not False and super().is_given(typed)

    def convert(self, value: Any) -> str:
        return super().convert("table" if value is True else value)


class SelectorFields(Fields):
    """Each is a mapping with the parts of a Field or, as a form has it, one line: `selector @attribute as type`."""

    def convert(self, value: Any) -> Object:
        fields = {}
        for name, given in super().convert(value).items():
            try:
                fields[name] = _field(given)
            except Refusal as refusal:
                raise Refusal(f"in {quoted(name)}, {refusal}") from None
        return fields


def _field(given: Any) -> Field:
    if not isinstance(given, dict):
        parts = _SHORT_FORM.fullmatch(as_text(given).strip())
        assert parts  # any text is a selector at least
        given = {"selector": parts[1].strip(), "attribute": parts[2], "type": parts[3]}
    for part in given:
        if part not in (known := Field.__struct_fields__):
            raise Refusal(f"{quoted(part)} is not one of {', '.join(known)}.{did_you_mean(part, known)}")
    try:
        field = msgspec.convert({part: value for part, value in given.items() if value}, Field, strict=False)
    except msgspec.ValidationError:
        raise Refusal("selector, attribute and type must be text, and optional and all true or false.") from None
    if field.type not in TYPES:
        raise Refusal(f"{quoted(field.type)} is not one of {', '.join(TYPES)}.{did_you_mean(field.type, TYPES)}")
    if field.selector and "{{" not in field.selector:  # which is checked once it is filled in
        _check(field.selector)
    return field


def _check(selector: str) -> None:
    from webapp.nodes.outside.markup.page import check_selector

    check_selector(selector)
