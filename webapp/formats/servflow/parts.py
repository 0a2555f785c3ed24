"""The parts of a ServFlow file, each of which knows its line."""

from typing import Any

from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from webapp.errors import Refusal, did_you_mean
from webapp.values import as_text, quoted


class Part:
    def __init__(self, name: str, value: Any, node: Node, key: Node | None = None) -> None:
        self.name = name
        self.value = value
        self.line: int = (key or node).start_mark.line + 1
        self._node = node

    def refusal(self, cause: object, *, line_in_text: int = 0) -> Refusal:
        is_block = line_in_text and getattr(self._node, "style", None) == "|"
        return Refusal(f"Line {self._node.start_mark.line + 1 + line_in_text if is_block else self.line}: {cause}")

    @property
    def text(self) -> str:
        if isinstance(self.value, dict | list):
            raise self.refusal(f"{quoted(self.name)} must be text. If it begins with {{ or [, put it in quotes.")
        return as_text(self.value)

    @property
    def flag(self) -> bool:
        if not isinstance(self.value, bool | None):
            raise self.refusal(f"{quoted(self.name)} must be true or false.")
        return bool(self.value)

    def elements(self) -> list["Part"]:
        if not isinstance(self.value, list | None):
            raise self.refusal(f"{quoted(self.name)} must be a list.")
        values = self.value or []
        nodes = self._node.value if values and isinstance(self._node, SequenceNode) else [self._node] * len(values)
        return [Part(self.name, value, node) for value, node in zip(values, nodes, strict=True)]

    def members(self) -> dict[str, "Part"]:
        if not isinstance(self.value, dict | None):
            raise self.refusal(f"{quoted(self.name)} must be a mapping of names to values.")
        pairs = self._node.value if isinstance(self._node, MappingNode) else ()
        places = {key.value: (node, key) for key, node in pairs}
        elsewhere = (Node(None, "", self._node.start_mark, None), None)  # merged in with <<
        return {name: Part(name, value, *places.get(name, elsewhere)) for name, value in (self.value or {}).items()}

    def fields(self, *known: str, required: tuple[str, ...] = ()) -> dict[str, "Part"]:
        """The known and required fields, those left out as null. Any other that says something is refused."""
        known, members = (*required, *known), self.members()
        for member in members.values():
            if member.name not in known and member.value:
                advice = did_you_mean(member.name, known) or f" These can: {', '.join(known)}."
                raise member.refusal(f"{quoted(member.name)} cannot be imported here.{advice}")
        fields = {name: members.get(name) or Part(name, None, self._node) for name in known}
        for name in required:
            if fields[name].value is None:
                raise self.refusal(f"{quoted(self.name)} needs {quoted(name)}.")
        return fields
