"""A node's settings as form fields, and back. A field that was not touched keeps its setting exactly."""

import re
from collections import defaultdict
from typing import Any

from werkzeug.datastructures import MultiDict

from webapp.database.masking import MASK, mask
from webapp.engine.document import NodeSpec
from webapp.engine.node import NODE_TYPES
from webapp.engine.settings import Number, Setting
from webapp.errors import Refusal
from webapp.values import UNDEFINED, as_text, from_json, to_json, to_pretty_json

Rows = list[tuple[str, str]]  # names and values; a list's names are blank

_HOLDS_A_SECRET = f"This holds a secret, shown as {MASK}. Write it as {{{{ secrets.NAME }}}} to change the rest."


def literal(text: str) -> Any:
    """Where any value may be typed, 42, true and [1] are what JSON makes of them. 007 is text, and so is "42"."""
    try:
        value = from_json(text)
    except Refusal:
        return text
    return value if isinstance(value, dict | list) or to_json(value) == text else text


def spell(value: Any) -> str:
    """The text that `literal` reads as this value."""
    return value if isinstance(value, str) and literal(value) == value else _as_json(value)


def spell_variable(value: Any, type: str) -> str:
    if value is None:
        return ""
    return mask(_as_json(value) if type == "json" else as_text(value) if type else spell(value) or '""')


def is_unchanged(text: str, shown: str) -> bool:
    """Refuses other text in which a secret is hidden, as saving it would store the dots."""
    if _as_in_a_form(text) == _as_in_a_form(shown):
        return True
    if MASK in text:
        raise Refusal(_HOLDS_A_SECRET)
    return False


def shown(setting: Setting[Any], typed: Any) -> str | Rows:
    typed = mask(typed) if typed is not UNDEFINED else typed
    if setting.widget == "fields" and (isinstance(typed, dict) or not setting.is_given(typed)):
        return [(name, spell(value)) for name, value in (typed or {}).items()]
    if setting.widget == "list" and (isinstance(typed, list) or not setting.is_given(typed)):
        return [("", spell(value) or '""') for value in typed or []]
    if typed is UNDEFINED:
        return ""
    return spell(typed) if setting.widget == "value" or isinstance(typed, dict | list) else as_text(typed)


def fill(spec: NodeSpec, form: "MultiDict[str, str]") -> None:
    kind = NODE_TYPES[spec.type]
    given = {key: _read(setting, spec.settings.get(key, UNDEFINED), form) for key, setting in kind.settings.items()}
    spec.settings = {key: typed for key, typed in given.items() if typed is not UNDEFINED}
    node = kind(spec)
    undecided = {problem.setting for problem in node.invalid}
    in_use = {key for key, setting in kind.settings.items() if node.uses(setting) or undecided & setting.when.keys()}
    # The form still holds the others, in case the choice that hid them is taken back.
    spec.settings = {key: typed for key, typed in spec.settings.items() if key in in_use}
    spec.once, spec.note = "once" in form, form.get("note", "").strip()


def _read(setting: Setting[Any], before: Any, form: "MultiDict[str, str]") -> Any:
    name = f"with.{setting.key}"
    if setting.widget == "flag":
        return UNDEFINED if (name in form) == setting.default else name in form
    if f"{name}.value" in form:
        return _read_rows(setting, before, form)
    text, was = form.get(name, ""), shown(setting, before)
    if isinstance(was, str) and is_unchanged(text, was):
        return before
    if not text:
        return before if setting.from_name else UNDEFINED  # a fresh name would be a fresh, empty memory
    if setting.widget == "choice" and text == setting.default and before is UNDEFINED:
        return UNDEFINED
    value = literal(text)
    # The form says so, and not `before`, which is text while the JSON is half typed.
    keeps_its_shape = setting.key in form.getlist("not_text") and not isinstance(value, str | None)
    return value if setting.widget == "value" or isinstance(setting, Number) or keeps_its_shape else text


def _read_rows(setting: Setting[Any], before: Any, form: "MultiDict[str, str]") -> Any:
    names, texts = (form.getlist(f"with.{setting.key}.{part}") for part in ("name", "value"))
    values = list(before.values()) if isinstance(before, dict) else before if isinstance(before, list) else []
    untouched: defaultdict[str, list[Any]] = defaultdict(list)
    for value in values:
        untouched[_as_in_a_form(spell(mask(value)))].append(value)
    # Hidden secrets all look alike, so only their order tells them apart.
    if any(MASK in text and texts.count(text) != len(untouched[text]) for text in texts):
        raise Refusal(_HOLDS_A_SECRET)

    def read(text: str) -> Any:
        return untouched[text].pop(0) if untouched[text] else literal(text)

    if setting.widget == "list":
        return [read(text) for text in texts if text] or UNDEFINED
    known = {mask(name): name for name in before} if isinstance(before, dict) else {}
    rows = [(known.get(name, name.strip()), text) for name, text in zip(names, texts, strict=True) if name.strip()]
    if "typing" not in form and sum(map(bool, texts)) > sum(bool(text) for _, text in rows):
        raise Refusal(f"{setting.label}: a row has a value and no name. Name it, or remove it.")
    if len(dict(rows)) < len(rows):
        raise Refusal(f"{setting.label}: two rows have the same name. Rename one.")
    return {name: read(text) for name, text in rows} or UNDEFINED


def _as_in_a_form(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def _as_json(value: Any) -> str:
    return text if len(text := to_json(value)) <= 40 else to_pretty_json(value)
