"""Reads and writes the workflow file."""

import io
import re
from typing import Any

import msgspec

from webapp.database import vault
from webapp.database.masking import mask
from webapp.database.spellings import SHORTEST
from webapp.engine import workflows
from webapp.engine.document import FORMAT, Document, NodeSpec
from webapp.engine.editing import path_to
from webapp.engine.node import NODE_TYPES
from webapp.errors import Refusal, did_you_mean
from webapp.values import from_json, map_texts, quoted, to_pretty_json, to_stored


def read_workflow(content: bytes) -> Document:
    """A workflow file or a ServFlow configuration, in YAML or JSON."""
    if len(content) > workflows.MAX_BYTES:
        raise Refusal("The file is larger than the limit of 5 MiB for a workflow.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise Refusal(f"Line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    try:
        data = from_json(text)  # far quicker than reading it as the YAML that it also is
    except Refusal:
        data = None
    if not isinstance(data, dict) or "nodes" not in data:
        from webapp.formats import yaml_tree

        tree = yaml_tree.compose(text)
        if tree and _is_servflow(yaml_tree.keys(tree)):
            from webapp.formats.servflow.conversion import convert

            return as_document(convert(tree))
        data = tree and yaml_tree.Reader().value(tree)
    return as_document(data)


def _is_servflow(keys: set[str]) -> bool:
    return keys.isdisjoint(("format", "nodes")) and not keys.isdisjoint(
        ("http", "actions", "conditionals", "responses")
    )


def as_document(data: Any) -> Document:
    if not isinstance(data, dict):
        raise Refusal("This is not a workflow file, which has `format: 1`, a `name` and a list of `nodes`.")
    to_stored(data)
    if data.get("format") != FORMAT:
        found = f"has format {quoted(data['format'])}" if "format" in data else "has no `format`"
        raise Refusal(f"The file {found}, and this Scrubjay reads `format: {FORMAT}`.")
    nodes = data.get("nodes")
    if isinstance(nodes, list) and len(nodes) > workflows.MAX_NODES:
        raise Refusal(f"The workflow has {len(nodes):,} nodes, and the limit is {workflows.MAX_NODES:,}.")
    document: Document = _convert(data | {"nodes": []} if isinstance(nodes, list) else data, Document, "The workflow")
    document.nodes = [_node(number, node) for number, node in enumerate(nodes or (), 1)]
    workflows.name_collections(document)
    return document


def _node(number: int, data: Any) -> NodeSpec:
    place = f"Node {quoted(data['name'])}" if isinstance(data, dict) and data.get("name") else f"Node {number}"
    spec: NodeSpec = _convert(data, NodeSpec, place)
    if not 0 < len(spec.name.strip()) <= workflows.MAX_NAME:
        raise Refusal(f"Node {number} needs a name of 1 to {workflows.MAX_NAME} characters.")
    if spec.type not in NODE_TYPES:
        raise Refusal(f"{place} has the unknown type {quoted(spec.type)}.{did_you_mean(spec.type, NODE_TYPES)}")
    known = NODE_TYPES[spec.type].settings
    for key in spec.settings:
        if key not in known:
            advice = did_you_mean(key, known) or f" Its settings are: {', '.join(known) or 'none'}."
            raise Refusal(f"{place} ({spec.type}) has the unknown setting {quoted(key)}.{advice}")
    return spec


def _convert(data: Any, shape: Any, place: str) -> Any:
    if isinstance(data, dict):
        known = shape.__struct_encode_fields__
        for field in data:
            if field not in known:
                advice = did_you_mean(field, known) or f" Its fields are: {', '.join(known)}."
                raise Refusal(f"{place} has the unknown field {quoted(field)}.{advice}")
        data = {field: value for field, value in data.items() if value is not None}
    try:
        return msgspec.convert(data, shape)
    except msgspec.ValidationError as error:
        cause = str(error).replace("`$.", "`").replace("Object missing required field", "it has no")
        raise Refusal(f"{place}: {cause[0].lower()}{cause[1:]}.") from None


def write_workflow(document: Document, *, as_json: bool = False) -> str:
    data = msgspec.to_builtins(document)
    for part in (data, *data["nodes"]):
        # No {{ }} is filled in here, so a secret cannot leave as its name.
        part |= {field: mask(part[field]) for field in ("description", "variables", "note") if field in part}
    for node in data["nodes"]:
        if "with" in node:
            node["with"] = _naming_secrets(node["with"])
    return to_pretty_json(data) + "\n" if as_json else _to_yaml(data)


def _naming_secrets(settings: Any) -> Any:
    """A secret that was typed out in a setting leaves as its name."""
    names = {
        value: name for kept in vault.read().secrets.values() for name, value in kept.items() if len(value) >= SHORTEST
    }
    pattern = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))

    def named(match: re.Match[str]) -> str:
        return f"{{{{ {path_to('secrets', names[match[0]])} }}}}"

    def replace(text: str) -> str:
        # One that was typed in some encoding has no name to leave as.
        between, found = pattern.split(text), [*map(named, pattern.finditer(text)), ""]
        return "".join(mask(plain) + name for plain, name in zip(between, found, strict=True))

    return map_texts(settings, replace) if names else settings


def _to_yaml(data: Any) -> str:
    from ruamel.yaml import YAML
    from ruamel.yaml.representer import SafeRepresenter

    class Representer(SafeRepresenter):
        def ignore_aliases(self, data: Any) -> bool:
            return True

        def represent_text(self, text: str) -> Any:
            is_block = "\n" in text and text.replace("\n", "").isprintable() and not text[0].isspace()
            style = "|" if is_block else None if text.isprintable() else '"'
            return self.represent_scalar("tag:yaml.org,2002:str", text, style=style)

    Representer.add_representer(str, Representer.represent_text)
    yaml = YAML(typ="safe", pure=True)
    yaml.Representer = Representer
    yaml.default_flow_style = False
    yaml.width = workflows.MAX_BYTES
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(data, output := io.StringIO())
    return output.getvalue()
