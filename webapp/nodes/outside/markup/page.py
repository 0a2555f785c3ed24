"""Picks values out of one page."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from webapp.errors import Refusal
from webapp.nodes.outside.markup.numbers import NoNumber, Notation, number_in
from webapp.nodes.outside.markup.tables import rows_of
from webapp.nodes.outside.markup.text import UNSEEN, pieces_of, text_of
from webapp.nodes.outside.selectors import Field
from webapp.values import Object, quoted

_STRUCK_OUT = UNSEEN | {"del", "s", "strike"}  # an old price
_VALUE_ATTRIBUTES = {"meta": "content", "input": "value", "img": "alt"}  # of the elements that hold no text


class NoMatch(Refusal):
    pass


def check_selector(selector: str) -> None:
    try:
        LexborHTMLParser("").css(selector)
    except SelectolaxError:
        raise Refusal(f"{quoted(selector)} is not a CSS selector, such as h1, .price or #main a.") from None


class Page:
    def __init__(self, html: str, address: str, decimal: str, *, optional: bool) -> None:
        root = LexborHTMLParser(html).root
        assert root  # the parser supplies what a page lacks
        self.root = root
        self.has_relative_links = False  # that stayed so, for want of an address
        self._optional = optional
        self._notation = Notation(decimal, re.split("[-_]", root.attributes.get("lang") or "")[0].lower())
        base = root.css_first("base[href]")
        self._address = _joined(address, base.attributes["href"] or "") if base else address

    def each(self, selector: str, fields: Mapping[str, Field]) -> list[Object]:
        found = []
        for number, element in enumerate(self._required(_within(self.root, selector), _no_match(selector)), 1):
            try:
                found.append(self.record(element, fields))
            except Refusal as refusal:
                raise Refusal(f"Match {number:,} of {quoted(selector)}: {refusal}") from None
        return found

    def table(self, selector: str) -> list[Object]:
        """The first one that the selector matches, or that lies inside a match."""
        table = next(filter(None, (match.css_first("table") for match in self.root.css(selector))), None)
        if table is None:
            return self._required([], f"no table on the page matches {quoted(selector)}.")
        return self._required(rows_of(table), f"the table {quoted(selector)} has no rows.")

    def record(self, element: LexborNode, fields: Mapping[str, Field]) -> Object:
        if not fields:
            return {"text": text_of(element)}
        record = {}
        for name, field in fields.items():
            try:
                record[name] = self._field(element, field)
            except (NoMatch, NoNumber) as refusal:
                if not (field.optional or self._optional):
                    raise Refusal(f"Field {quoted(name)}: {refusal} If that may be so, make it optional.") from None
                record[name] = [] if field.all else None
            except Refusal as refusal:
                raise Refusal(f"Field {quoted(name)}: {refusal}") from None
        return record

    def _required(self, found: list[Any], fault: str) -> list[Any]:
        if not found and not self._optional:
            raise Refusal(f"{fault[0].upper()}{fault[1:]} If that may be so, make it optional.")
        return found

    def _field(self, element: LexborNode, field: Field) -> Any:
        matches = _within(element, field.selector) if field.selector else [element]
        if not matches:
            raise NoMatch(_no_match(field.selector))
        return [self._value(match, field) for match in matches] if field.all else self._value(matches[0], field)

    def _value(self, element: LexborNode, field: Field) -> Any:
        if field.type == "link":
            return self._link(element, field.attribute)
        attribute = field.attribute or _VALUE_ATTRIBUTES.get(element.tag or "")
        if field.type == "text":
            return _attribute(element, attribute) if attribute else text_of(element)
        if attribute:
            text = _attribute(element, attribute)
        else:
            # Digits in two elements, like raised cents, must not run together into one number.
            pieces = "\0".join(filter(None, pieces_of(element, _STRUCK_OUT)))
            text = re.sub(r"(?<=\d)\0(?=\d)", " | ", pieces).replace("\0", "")
        return number_in(text, self._notation, is_price=field.type == "price")

    def _link(self, element: LexborNode, attribute: str) -> str:
        if not attribute:
            element = element.css_first("[href], [src]") or _enclosing_link(element) or element
            attribute = "src" if "src" in element.attributes else "href"
        link = _joined(self._address, _attribute(element, attribute))
        self.has_relative_links |= not re.match(r"[\w+.-]+:", link)
        return link


def _within(element: LexborNode, selector: str) -> list[LexborNode]:
    """What lies inside it, each once, or else the element itself if it matches."""
    matches = {match.mem_id: match for match in element.css(selector)}
    if len(matches) > 1:
        matches.pop(element.mem_id, None)
    return list(matches.values())


def _enclosing_link(element: LexborNode | None) -> LexborNode | None:
    while element is not None and element.tag != "a":
        element = element.parent
    return element


def _attribute(element: LexborNode, name: str) -> str:
    if name.lower() not in (attributes := {key.lower(): text for key, text in element.attributes.items()}):
        raise NoMatch(f"the <{element.tag}> has no {name}.")
    return (attributes[name.lower()] or "").strip()


def _joined(address: str, link: str) -> str:
    try:
        return urljoin(address, link)
    except ValueError:
        return link


def _no_match(selector: str) -> str:
    return f"nothing matches {quoted(selector)}."
