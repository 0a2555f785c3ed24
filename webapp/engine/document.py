"""A workflow as its file has it."""

import re
from typing import Any

import msgspec

from webapp.errors import NotFound

FORMAT = 1

Targets = str | list[str]


class NodeSpec(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True, kw_only=True):
    name: str
    type: str
    note: str = ""
    once: bool = False
    settings: dict[str, Any] = msgspec.field(name="with", default={})
    next: Targets | dict[str, Targets | None] | None = None

    def wires(self, first_port: str) -> dict[str, list[str]]:
        by_port = self.next if isinstance(self.next, dict) else {first_port: self.next}
        return {
            port: [targets] if isinstance(targets, str) else list(dict.fromkeys(targets))
            for port, targets in by_port.items()
            if targets
        }

    def rewire(self, wires: dict[str, list[str]], first_port: str) -> None:
        """Writes the wires in their shortest form."""
        by_port: dict[str, Targets | None] = {
            port: targets[0] if len(targets) == 1 else targets for port, targets in wires.items() if targets
        }
        self.next = by_port.get(first_port) if by_port.keys() <= {first_port} else by_port


class Document(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True, kw_only=True):
    format: int
    name: str
    description: str = ""
    timezone: str = ""
    overlap: bool = False
    variables: dict[str, Any] = {}
    variable_types: dict[str, str] = {}
    nodes: list[NodeSpec]

    def node(self, name: str) -> NodeSpec:
        for spec in self.nodes:
            if spec.name == name:
                return spec
        raise NotFound(f"“{self.name}” has no node named “{name}”.")


def camel_case(name: str) -> str:
    """A node's name under `outputs`: “Start a Slack thread” is `startASlackThread`."""
    words = re.findall(r"[^\W_]+", name.replace("'", "").replace("’", ""))
    words = [word.lower() if word.isupper() else word for word in words]
    joined = "".join(word[0].upper() + word[1:] for word in words)
    return joined[:1].lower() + joined[1:]
