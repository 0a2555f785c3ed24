"""Pieces of JavaScript, each with what is known of its type, so that the shortest right form can be written."""

import re
from typing import Any, Literal, NamedTuple

from webapp.values import as_text, to_json

Kind = Literal["text", "number", "boolean", "any"]


class Js(NamedTuple):
    code: str
    kind: Kind = "any"
    is_compound: bool = False  # it needs brackets to be an operand
    constant: str | None = None  # how it prints, if it is a literal
    json_of: "Js | None" = None  # what it is the `jsonout` of

    @property
    def operand(self) -> str:
        return f"({self.code})" if self.is_compound else self.code

    def member(self, *names: str) -> "Js":
        """Undefined where anything on the way is missing."""
        steps = (name if _is_name(name) else f"[{name if _is_index(name) else literal(name).code}]" for name in names)
        return Js(self.operand + "".join(f"?.{step}" for step in steps)) if names else self

    def or_blank(self) -> "Js":
        return Js(f'{self.operand} ?? ""', "text", is_compound=True)

    def as_text(self) -> "Js":
        if self.kind == "text":
            return self
        return Js(f"$text({self.code})", "text") if self.constant is None else literal(self.constant)

    def as_json(self) -> "Js":
        return Js(f"JSON.stringify({f'{self.operand} ?? null' if self.kind == 'any' else self.code})", "text")


def literal(value: Any) -> Js:
    kinds: dict[type, Kind] = {str: "text", bool: "boolean", int: "number", float: "number"}
    code = to_json(value).replace("{{", r"\x7b\x7b")  # in a condition, {{ means something even inside quotes
    return Js(code, kinds.get(type(value), "any"), code.startswith("-"), as_text(value))


def named(space: str, name: str) -> Js:
    """A member of something that is sure to be there, such as `outputs`."""
    return Js(f"{space}.{name}" if _is_name(name) else f"{space}[{literal(name).code}]")


def _is_name(name: str) -> bool:
    return name.isascii() and name.isidentifier()


def _is_index(name: str) -> bool:
    return bool(re.fullmatch(r"0|[1-9][0-9]{0,8}", name))
