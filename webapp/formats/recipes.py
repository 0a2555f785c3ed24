"""The gallery: ready-made workflows that ask only for their blanks.

A recipe is one file in `gallery/`: its card, a line of `---`, and a workflow file in which `<<name>>` marks a blank.
`<<origin>>` is the app's own address.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from webapp.engine.document import Document
from webapp.engine.node import NODE_TYPES
from webapp.engine.plan import Plan
from webapp.engine.settings import Body, Formula, Setting
from webapp.errors import NotFound, Refusal
from webapp.expressions.template import Fixed
from webapp.formats.workflow_file import as_document
from webapp.values import as_number, as_text, quoted, to_json

_GALLERY = Path(__file__).with_name("gallery")
_MARK = re.compile(r"<<(\w+)>>")


class Blank(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    label: str
    help: str = ""
    default: str = ""
    placeholder: str = ""
    kind: Literal["text", "lines", "number", "choice", "notify"] = "text"
    choices: dict[str, str] = {}  # values, each with its label
    optional: bool = False

    @property
    def required(self) -> bool:
        return not self.default and not self.optional

    def read(self, typed: str) -> Any:
        text = typed.strip() or self.default
        if not text and self.required:
            raise Refusal(f"{self.label} is missing. Fill it in.")
        if self.kind == "lines":
            return [line.strip() for line in text.splitlines() if line.strip()]
        if self.kind == "choice" and text not in self.choices:
            raise Refusal(f"{self.label}: {quoted(text)} is not one of {', '.join(self.choices.values())}.")
        try:
            return as_number(text) if self.kind == "number" and text else text
        except Refusal as refusal:
            raise Refusal(f"{self.label}: {refusal}") from None


class Recipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    slug: str
    title: str
    description: str
    icon: str  # a Lucide name
    category: str
    blanks: tuple[Blank, ...] = ()
    rank: int = 50  # its place in the gallery


def every() -> list[Recipe]:
    return sorted(_cards().values(), key=lambda recipe: (recipe.rank, recipe.title))


def get(slug: str) -> Recipe:
    if slug not in _cards():
        raise NotFound(f"There is no recipe named {quoted(slug)}.")
    return _cards()[slug]


def build(slug: str, answers: Mapping[str, str], origin: str) -> Document:
    """The recipe's workflow with its blanks filled in. A blank that is left out has its default."""
    recipe = get(slug)
    values = {"origin": origin}
    for blank in recipe.blanks:
        values[blank.name] = blank.read(answers.get(blank.name) or blank.default.replace("<<origin>>", origin))
    document = as_document({"description": recipe.description} | _part(slug, 1))
    document.variables = _filled(document.variables, values, as_text)
    asked = {}  # the blank that each setting came from
    for spec in document.nodes:
        for key, typed in spec.settings.items():
            names = _MARK.findall(to_json(typed))
            asked[spec.name, key] = next((blank for blank in recipe.blanks if blank.name in names), None)
            spec.settings[key] = _filled_setting(NODE_TYPES[spec.type].settings[key], typed, values)
    for problem in Plan("", document).errors:
        if problem.node and problem.setting and (culprit := asked.get((problem.node, problem.setting))):
            label = NODE_TYPES[document.node(problem.node).type].settings[problem.setting].label
            raise Refusal(f"{culprit.label}: {problem.message.removeprefix(f'{label}: ')}")
        raise Refusal(problem.message)
    return document


@cache
def _cards() -> dict[str, Recipe]:
    slugs = (file.stem for file in _GALLERY.glob("*.yaml"))
    return {slug: msgspec.convert({"slug": slug} | _part(slug, 0), Recipe) for slug in slugs}


def _part(slug: str, number: int) -> Any:
    from webapp.formats import yaml_tree

    text = (_GALLERY / f"{slug}.yaml").read_text(encoding="utf-8").split("\n---\n")[number]
    tree = yaml_tree.compose(text)
    return tree and yaml_tree.Reader().value(tree)


def _filled_setting(setting: Setting[Any], typed: Any, values: Mapping[str, Any]) -> Any:
    """Writes the answers so that this kind of setting reads them as text, whatever they hold."""
    if isinstance(setting, Formula | Body) and isinstance(typed, str):
        return _MARK.sub(lambda mark: _literal(values[mark[1]]), typed)
    return _filled(typed, values, _inert if _reads_braces(setting, typed) else as_text)


def _reads_braces(setting: Setting[Any], typed: Any) -> bool:
    try:
        return not isinstance(setting.parse(_filled(typed, defaultdict(str), lambda text: "{{ 0 }}")), Fixed)
    except Refusal:
        return False


def _filled(typed: Any, values: Mapping[str, Any], write: Callable[[str], str]) -> Any:
    if isinstance(typed, dict):
        return {name: _filled(inner, values, write) for name, inner in typed.items()}
    if isinstance(typed, list):
        return [_filled(inner, values, write) for inner in typed]
    if not isinstance(typed, str):
        return typed
    if (whole := _MARK.fullmatch(typed)) and not isinstance(answer := values[whole[1]], str):
        return list(map(write, answer)) if isinstance(answer, list) else answer
    return _MARK.sub(lambda mark: write(as_text(values[mark[1]])), typed)


def _inert(text: str) -> str:
    """A brace at either end could join one beside it."""
    return f"{{{{ {_literal(text)} }}}}" if "{{" in f"{{{text}{{" and text else text


def _literal(value: Any) -> str:
    return to_json(value).replace("{", r"\u007b")
