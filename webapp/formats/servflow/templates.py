"""Writes a file's Go templates as settings: text with `{{ }}`, and conditions."""

import re
from typing import Any

from webapp.formats.servflow import go_template
from webapp.formats.servflow.functions import Context
from webapp.formats.servflow.javascript import Js, literal
from webapp.formats.servflow.parts import Part
from webapp.nodes.outside.network.body import in_quotes, spells_json


class Template:
    def __init__(self, part: Part, context: Context) -> None:
        try:
            self._literals, self._values = go_template.parse(part.text, context)
        except go_template.TemplateFault as fault:
            raise part.refusal(fault, line_in_text=fault.line) from None

    @property
    def _only(self) -> Js | None:
        return self._values[0] if self._literals in (["", ""], ["", "\n"]) else None

    @property
    def is_json(self) -> bool:
        return bool(self._only and self._only.json_of) or self._quoted() is not None

    def value(self) -> str:
        """One value alone keeps its type."""
        return _written(self._literals, self._fitted())

    def text(self) -> str:
        return _written(["", ""], [self._only.as_text()]) if self._only else self.value()

    def condition(self) -> str:
        """It holds if the template prints `true`."""
        is_bare = len(self._values) == 1 and not "".join(self._literals).strip()
        if is_bare and self._values[0].kind == "boolean":
            return self._values[0].code
        return f'{self.expression().as_text().operand}.trim() === "true"'

    def expression(self) -> Js:
        """As `value`, in JavaScript."""
        pieces = [literal(self._literals[0])]
        for value, text in zip(self._fitted(), self._literals[1:], strict=True):
            pieces += [value.as_text(), literal(text)]
        return self._only or Js(
            " + ".join(piece.operand for piece in pieces if piece.constant != "") or '""', "text", True
        )

    def _fitted(self) -> list[Js]:
        """In a template that spells JSON, a value cannot break out of its place."""
        if (quoted := self._quoted()) is None:
            return self._values
        return [_in_json(value, is_quoted) for value, is_quoted in zip(self._values, quoted, strict=True)]

    def _quoted(self) -> list[bool] | None:
        """Whether each value lies between quotes, if the template spells a JSON object or list."""
        return in_quotes(self._literals) if '"' in self._literals[0] and spells_json(self._literals) else None


def _in_json(value: Js, is_quoted: bool) -> Js:
    if value.kind in ("number", "boolean"):
        return value
    if not is_quoted:
        return (value.json_of or Js(f'JSON.parse({value.as_text().operand} || "null")', "text")).as_json()
    return Js(f"JSON.stringify({(value.json_of or value).as_text().code}).slice(1, -1)", "text")


def _written(literals: list[str], values: list[Js]) -> str:
    # Trimming and comments can bring braces together that the file had apart, and they must not open a {{ }}.
    *texts, last = (re.sub(r"\{(?=\{)", '{{ "{" }}', text) for text in literals)
    texts = [text[:-1] + '{{ "{" }}' if text.endswith("{") else text for text in texts]
    return "".join(f"{text}{{{{ {value.code} }}}}" for text, value in zip(texts, values, strict=True)) + last


def filled(part: Part, context: Context) -> Any:
    """Any value, leaf by leaf."""
    if isinstance(part.value, dict):
        return {name: filled(member, context) for name, member in _members(part).items()}
    if isinstance(part.value, list):
        return [filled(element, context) for element in part.elements()]
    return Template(part, context).value() if isinstance(part.value, str) else part.value


def as_text_setting(part: Part, context: Context) -> str:
    """A mapping or a list becomes its JSON."""
    if isinstance(part.value, dict | list):
        return _written(["", ""], [Js(f"JSON.stringify({_structure(part, context)})")])
    return Template(part, context).text()


def _structure(part: Part, context: Context) -> str:
    if isinstance(part.value, dict):
        fields = (f"{literal(name).code}: {_structure(member, context)}" for name, member in _members(part).items())
        return f"{{ {', '.join(fields)} }}"
    if isinstance(part.value, list):
        return f"[{', '.join(_structure(element, context) for element in part.elements())}]"
    return (Template(part, context).expression() if isinstance(part.value, str) else literal(part.value)).code


def _members(part: Part) -> dict[str, Part]:
    members = part.members()
    for name, member in members.items():
        if "{{" in name:
            raise member.refusal("a template in a field's name cannot be imported.")
    return members
