"""The gallery: ready-made workflows that ask only for their blanks.

A recipe is one file in `gallery/`: its card, a line of `---`, and a workflow file in which `<<name>>` marks a blank.
`<<origin>>` is the app's own address.
"""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from webapp.engine.document import Document
from webapp.engine.node import NODE_TYPES
from webapp.engine.plan import Plan
from webapp.errors import NotFound, Refusal
from webapp.formats.blanks import MARK, Template, filled
from webapp.formats.workflow_file import as_document
from webapp.values import as_number, quoted, to_json

_GALLERY = Path(__file__).with_name("gallery")
_WITH_SECRETS = re.compile(r"(?:[^{]|\{\{ *secrets\.\w+ *\}\})*")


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

    def read(self, typed: str, origin: str) -> Any:
        text = typed.strip() or self.default.replace("<<origin>>", origin)
        if not text and self.required:
            raise Refusal(f"{self.label} is missing. Fill it in.")
        if self.kind == "notify" and _WITH_SECRETS.fullmatch(text):
            return Template(text)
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
    values = {blank.name: blank.read(answers.get(blank.name, ""), origin) for blank in recipe.blanks}
    if any("{" in answer for answer in answers.values()):
        # Braces are written as an expression that gives them, which only a run would check. These look the same.
        _checked(recipe, {name: _without_braces(value) for name, value in values.items()}, origin)
    return _checked(recipe, values, origin)


def _without_braces(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_without_braces, value))
    return value.replace("{", "｛") if type(value) is str else value


def _checked(recipe: Recipe, answers: dict[str, Any], origin: str) -> Document:
    values = answers | {"origin": origin}
    document = as_document({"description": recipe.description} | _part(recipe.slug, 1))
    asked = {}  # the blank that each setting came from
    for spec in document.nodes:
        for key, typed in list(spec.settings.items()):
            names = MARK.findall(to_json(typed))
            asked[spec.name, key] = next((blank for blank in recipe.blanks if blank.name in names), None)
            spec.settings[key] = filled(NODE_TYPES[spec.type].settings[key], typed, values)
            if names and spec.settings[key] in ("", []):
                del spec.settings[key]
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
