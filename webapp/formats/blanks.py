"""Writes a recipe's answers into a setting so that they stay text, whatever they hold.

In JavaScript, `<<name>>` is the answer as a literal. `input[<<name>>]` is the field of exactly that name, and
`input.<<name>>` follows a path with dots. For a blank answer, both are just `input`.
"""

import re
from collections.abc import Mapping
from typing import Any

from webapp.engine.settings import Body, Formula, Setting
from webapp.expressions.scanner import split_template
from webapp.values import as_text, to_json

MARK = re.compile(r"<<(\w+)>>")

_IN_CODE = re.compile(r"\.<<(?P<path>\w+)>>|(?<=\w)\[<<(?P<field>\w+)>>\]|<<(?P<value>\w+)>>")


class Template(str):
    """An answer whose `{{ }}` is meant: an address that names a secret, so that no password stands in the workflow."""


def filled(setting: Setting[Any], typed: Any, answers: Mapping[str, Any]) -> Any:
    if isinstance(setting, Formula | Body) and isinstance(typed, str):
        return _in_code(typed, answers)
    return _in_value(typed, answers, is_template=setting.takes_expressions)


def _in_value(typed: Any, answers: Mapping[str, Any], *, is_template: bool) -> Any:
    def written(answer: Any) -> str:
        text = as_text(answer)
        # After a last brace, the next character may be another.
        could_open = ("{{" in text or text.endswith("{")) and not isinstance(answer, Template)
        return f"{{{{ {_literal(text)} }}}}" if is_template and could_open else text

    if isinstance(typed, dict):
        return {
            MARK.sub(lambda mark: as_text(answers[mark[1]]), name): _in_value(inner, answers, is_template=is_template)
            for name, inner in typed.items()
        }
    if isinstance(typed, list):
        return [_in_value(inner, answers, is_template=is_template) for inner in typed]
    if not isinstance(typed, str):
        return typed
    if (whole := MARK.fullmatch(typed)) and not isinstance(answer := answers[whole[1]], str):
        return list(map(written, answer)) if isinstance(answer, list) else answer
    literals, sources = split_template(typed)
    texts = [MARK.sub(lambda mark: written(answers[mark[1]]), literal) for literal in literals]
    expressions = [f"{{{{{_in_code(source, answers)}}}}}" for source in sources]
    return "".join(text + expression for text, expression in zip(texts, [*expressions, ""], strict=True))


def _in_code(source: str, answers: Mapping[str, Any]) -> str:
    def written(mark: re.Match[str]) -> str:
        if mark["value"]:
            return _literal(answers[mark["value"]])
        text = as_text(answers[mark["path"] or mark["field"]])
        fields = filter(None, text.split(".") if mark["path"] else [text])
        steps = [
            f".{field}" if field.isascii() and field.isidentifier() else f"[{_literal(field)}]" for field in fields
        ]
        return "".join(steps[:1] + [f"?.{step.removeprefix('.')}" for step in steps[1:]])

    return _IN_CODE.sub(written, source)


def _literal(value: Any) -> str:
    return to_json(value).replace("{", r"\u007b")  # even inside a string, {{ }} would be read
