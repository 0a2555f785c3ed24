"""Changes to a workflow's shape. Each keeps its wires, and the expressions that name a node, pointing right."""

import copy
import re
from collections.abc import Iterator

from webapp.engine.document import Document, NodeSpec, camel_case
from webapp.engine.node import NODE_TYPES, Trigger
from webapp.engine.settings import Body, Formula
from webapp.engine.workflows import MAX_NAME, unused_name
from webapp.errors import Conflict, NotFound, Refusal
from webapp.values import map_texts, quoted


def add(document: Document, type: str, *, source: str = "", port: str = "", target: str = "") -> str:
    """Adds a node after a port, on the wire to `target` if one is given, or as a further trigger. Gives its name."""
    if type not in NODE_TYPES:
        raise NotFound(f"There is no kind of node named {quoted(type)}.")
    kind = NODE_TYPES[type]
    spec = NodeSpec(name=_unused(document, kind.title), type=type, settings=copy.deepcopy(dict(kind.starts_with)))
    if source:
        document.nodes.insert(document.nodes.index(document.node(source)) + 1, spec)
        connect(document, source, port, spec.name, instead_of=target)
        if target and kind.ports:
            connect(document, spec.name, kind.ports[0], target)
    else:
        triggers = [other for other in document.nodes if issubclass(NODE_TYPES[other.type], Trigger)]
        spec.next = copy.deepcopy(triggers[0].next) if triggers else _first_unwired(document)
        document.nodes.insert(document.nodes.index(triggers[-1]) + 1 if triggers else 0, spec)
        if len(triggers) == 1 and not (triggers[0].next or NODE_TYPES[triggers[0].type].settings):
            document.nodes.remove(triggers[0])  # a new workflow's Start, which Run would choose though it leads nowhere
    return spec.name


def connect(document: Document, source: str, port: str, target: str, *, instead_of: str = "") -> None:
    """With no target, it only removes the wire to `instead_of`."""
    spec = document.node(source)
    wires = _wires(spec)
    targets = wires.setdefault(port, [])
    if instead_of in targets:
        targets[targets.index(instead_of)] = target
    else:
        targets.append(target)
    _rewire(spec, wires)


def remove(document: Document, name: str) -> None:
    """What led to the node now leads to what followed it."""
    spec = document.node(name)
    _, onward = _main_wire(spec)
    document.nodes.remove(spec)
    _redirect(document, name, [target for target in onward if target != name])


def duplicate(document: Document, name: str) -> str:
    """The copy sits beside the node, after the same ports. A guard's copy gets a memory of its own."""
    spec = document.node(name)
    twin = copy.deepcopy(spec)
    twin.name = _unused(document, name)
    settings = NODE_TYPES[spec.type].settings
    twin.settings = {key: typed for key, typed in twin.settings.items() if not settings[key].from_name}
    if not issubclass(NODE_TYPES[spec.type], Trigger):
        twin.next = None
    _redirect(document, name, [name, twin.name])
    document.nodes.insert(document.nodes.index(spec) + 1, twin)
    return twin.name


def move_earlier(document: Document, name: str) -> None:
    """Swaps the node with the one before it."""
    spec, incoming = document.node(name), list(_incoming(document, name))
    if len(incoming) != 1 or issubclass(NODE_TYPES[incoming[0][0].type], Trigger) or not NODE_TYPES[spec.type].ports:
        raise Refusal(f"“{name}” cannot change places with what comes before it. Use the + on a wire to rewire it.")
    earlier, _ = incoming[0]
    port, onward = _main_wire(spec)
    _redirect(document, name, onward)
    _redirect(document, earlier.name, [name])
    _rewire(spec, _wires(spec) | {port: [earlier.name]})


def rename(document: Document, name: str, new_name: str) -> None:
    spec = document.node(name)
    if not 0 < len(new_name) <= MAX_NAME:
        raise Refusal(f"A node's name needs 1 to {MAX_NAME} characters.")
    if any(other.name == new_name for other in document.nodes if other is not spec):
        raise Conflict(f"Another node is already named {quoted(new_name)}.")
    old, new = camel_case(name), camel_case(new_name)
    if new and new != old and (twin := next((one for one in document.nodes if camel_case(one.name) == new), None)):
        raise Conflict(f"That name is too like {quoted(twin.name)}: both would be {path_to('outputs', new)}.")
    spec.name = new_name
    if any(other.name == name for other in document.nodes):
        return  # it shared its name, and the wires stay with the other
    _redirect(document, name, [new_name])
    # A name in camel case has only letters and digits, so it needs no escaping.
    mention = re.compile(rf"""(?<![\w.$])outputs(\??\.{old}(?![\w$])|\[(["']){old}\2\])""")

    def in_code(text: str) -> str:
        return mention.sub(lambda _: path_to("outputs", new), text)

    def in_braces(text: str) -> str:
        start, end = text.find("{{"), text.rfind("}}")
        return text[:start] + in_code(text[start:end]) + text[end:] if 0 <= start < end else text

    for other in document.nodes:
        for key, typed in other.settings.items():
            is_code = isinstance(NODE_TYPES[other.type].settings[key], Formula | Body) and isinstance(typed, str)
            other.settings[key] = map_texts(typed, in_code if is_code else in_braces)


def keep_only(document: Document, names: set[str]) -> None:
    document.nodes = [spec for spec in document.nodes if spec.name in names]
    for spec in document.nodes:
        _rewire(spec, {port: [name for name in targets if name in names] for port, targets in _wires(spec).items()})


def path_to(parent: str, field: str | int) -> str:
    """The expression for a field of another."""
    if isinstance(field, str) and field.isidentifier():
        return f"{parent}.{field}"
    return f"{parent}[{field!r}]"


def _unused(document: Document, name: str) -> str:
    return unused_name(name, {spec.name for spec in document.nodes})


def _first_unwired(document: Document) -> str | None:
    wired = {target for spec in document.nodes for targets in _wires(spec).values() for target in targets}
    return next((spec.name for spec in document.nodes if spec.name not in wired), None)


def _wires(spec: NodeSpec) -> dict[str, list[str]]:
    return spec.wires(NODE_TYPES[spec.type].first_port())


def _rewire(spec: NodeSpec, wires: dict[str, list[str]]) -> None:
    tidy = {port: list(dict.fromkeys(filter(None, targets))) for port, targets in wires.items()}
    spec.rewire(tidy, NODE_TYPES[spec.type].first_port())


def _main_wire(spec: NodeSpec) -> tuple[str, list[str]]:
    """The first of its ports that is wired, or else its first, and where that leads."""
    wires, kind = _wires(spec), NODE_TYPES[spec.type]
    port = next((port for port in kind.ports if port in wires), kind.first_port())
    return port, wires.get(port, [])


def _incoming(document: Document, name: str) -> Iterator[tuple[NodeSpec, str]]:
    return ((spec, port) for spec in document.nodes for port, targets in _wires(spec).items() if name in targets)


def _redirect(document: Document, name: str, names: list[str]) -> None:
    """Every wire to the node now leads to these."""
    for spec, port in list(_incoming(document, name)):
        wires = _wires(spec)
        wires[port] = [new for target in wires[port] for new in (names if target == name else [target])]
        _rewire(spec, wires)
