"""YAML 1.2 as JSON values, with lines for messages and a bound on what aliases may grow to."""

import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer, MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from webapp.engine.workflows import MAX_BYTES
from webapp.errors import Refusal
from webapp.values import MAX_NESTING, as_number

MAX_VALUES = 200_000

_MERGE_TAG = "tag:yaml.org,2002:merge"
_TYPED_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float")}
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}


class _Composer(Composer):
    """Reading costs 50 µs and 600 bytes a value, so 5 MiB of tiny ones would take minutes and gigabytes."""

    values = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.values += 1
        if self.values > MAX_VALUES:
            raise Refusal(f"The file has more than {MAX_VALUES:,} values, the limit for YAML. Give it as JSON.")
        return super().compose_node(parent, index)


def compose(text: str) -> Node | None:
    yaml = YAML(typ="safe", pure=True)
    yaml.Composer = _Composer
    yaml.max_depth = MAX_NESTING + 10
    try:
        tree: Node | None = yaml.compose(text)
    except (MaxDepthExceededError, RecursionError):
        raise Refusal(f"The file is nested more than {MAX_NESTING} levels deep, which is the limit.") from None
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        cause = ", ".join(part for part in (error.context, error.problem) if part)
        raise Refusal(f"Line {mark.line + 1}: this is not valid YAML or JSON: {cause}.") from None
    except KeyError:  # how ruamel.yaml meets a version that it does not know, in the middle of a file
        raise Refusal("This is not valid YAML: a %YAML line names a version other than 1.1 or 1.2.") from None
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        raise Refusal(f"This is not valid YAML or JSON: {' '.join(str(error).split())}") from None
    return tree


def keys(node: Node) -> set[str]:
    """Of a mapping, which may still repeat some."""
    return (
        {key.value for key, _ in node.value if isinstance(key, ScalarNode)} if isinstance(node, MappingNode) else set()
    )


def refusal_at(node: Node, cause: str) -> Refusal:
    return Refusal(f"Line {node.start_mark.line + 1}: {cause}")


class Reader:
    """One for each file, as it counts all that it has read."""

    def __init__(self) -> None:
        self._room = MAX_BYTES

    def value(self, node: Node, depth: int = 0) -> Any:
        self._room -= 2 + (len(node.value) if isinstance(node, ScalarNode) else 0)
        if self._room < 0:
            raise refusal_at(node, "with its aliases written out, the file is larger than the limit of 5 MiB.")
        if depth > MAX_NESTING:
            raise refusal_at(node, f"this is nested more than {MAX_NESTING} levels deep, which is the limit.")
        if isinstance(node, SequenceNode):
            return [self.value(inner, depth + 1) for inner in node.value]
        return self._mapping(node, depth) if isinstance(node, MappingNode) else _scalar(node)

    def _mapping(self, node: MappingNode, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, inner in node.value:
            if not isinstance(key, ScalarNode):
                raise refusal_at(key, 'a value that begins with {{ needs quotes around it, as in "{{ input.id }}".')
            name, value = _text(key), self.value(inner, depth + 1)
            self._room -= len(name)
            if str(key.tag) == _MERGE_TAG:
                for source in value if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        raise refusal_at(key, "<< can merge only mappings.")
                    merged = source | merged
            elif name in own:
                raise refusal_at(key, f"“{name}” appears twice here. Remove one.")
            else:
                own[name] = value
        return merged | own


def _text(node: Node) -> str:
    """JSON spells an emoji as two escapes, which YAML leaves apart."""
    try:
        return str(node.value).encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError:
        raise refusal_at(node, "this text holds half of a character.") from None


def _scalar(node: Node) -> Any:
    """By YAML 1.2's core schema: dates and `1_000` are text."""
    text = _text(node)
    if str(node.tag) not in _TYPED_TAGS:
        return text
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if re.fullmatch(r"0o[0-7]{1,999}|0x[0-9a-fA-F]{1,999}", text):
        return int(text, 0)
    if re.fullmatch(r"[+-]?\.(inf|nan)", text.lower()):
        raise refusal_at(node, f"{text} is not a number that JSON can hold.")
    try:
        return as_number(text)
    except Refusal:
        return text
