"""A ServFlow file's sections, and the steps in them."""

from dataclasses import dataclass, field
from typing import TypeVar

from ruamel.yaml.nodes import Node

from webapp.engine.workflows import MAX_NODES
from webapp.errors import did_you_mean
from webapp.formats import yaml_tree
from webapp.formats.servflow.parts import Part
from webapp.values import quoted

SECTIONS = {"actions": "action", "conditionals": "conditional", "responses": "response"}
_SINGLE = ("id", "name", "description", "http")
_NO_INTEGRATIONS = " Remove it, and keep each database's address in a secret named like its integrationID."

StepId = tuple[str, str]  # its kind and its name, as in action.check_cache
Key = TypeVar("Key")


@dataclass
class Configuration:
    single: dict[str, Part] = field(default_factory=dict)
    steps: dict[StepId, Part] = field(default_factory=dict)

    def text(self, name: str) -> str:
        return self.single[name].text if name in self.single else ""


def read_configuration(tree: Node) -> Configuration:
    """Unlike other YAML, it may repeat a section."""
    configuration, reader = Configuration(), yaml_tree.Reader()
    for key, node in tree.value:
        section = Part(str(reader.value(key)), reader.value(node), node, key)
        if section.name in SECTIONS:
            for step in section.members().values():
                _add(configuration.steps, (SECTIONS[section.name], step.name), step)
                if len(configuration.steps) > MAX_NODES:
                    raise step.refusal(f"the file has more than {MAX_NODES:,} steps, which is the limit.")
        elif section.name in _SINGLE:
            _add(configuration.single, section.name, section)
        elif section.value:
            advice = _NO_INTEGRATIONS if section.name == "integrations" else did_you_mean(section.name, SECTIONS)
            raise section.refusal(f"the section {quoted(section.name)} cannot be imported.{advice or ' Remove it.'}")
    return configuration


def _add(parts: dict[Key, Part], key: Key, part: Part) -> None:
    if key in parts:
        raise part.refusal(f"{quoted(part.name)} is on line {parts[key].line} already. Remove or rename one.")
    parts[key] = part


def target_of(wire: Part) -> StepId | None:
    if not wire.text:
        return None
    kind, _, name = wire.text.removeprefix("$").partition(".")
    if kind not in SECTIONS.values() or not name:
        raise wire.refusal(f"{quoted(wire.text)} names no step. Write action.NAME, conditional.NAME or response.NAME.")
    return kind, name
