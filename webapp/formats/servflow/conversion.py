"""Builds the workflow: a node for each step, wired as the steps are."""

import msgspec
from ruamel.yaml.nodes import Node

from webapp.engine.document import FORMAT, NodeSpec
from webapp.engine.node import ERROR_PORT, NODE_TYPES
from webapp.engine.workflows import MAX_NAME
from webapp.errors import Refusal, did_you_mean
from webapp.formats.servflow import actions, outside_actions, responses
from webapp.formats.servflow.configuration import Configuration, StepId, read_configuration, target_of
from webapp.formats.servflow.context import PARAMETERS, REQUEST, FileContext
from webapp.formats.servflow.javascript import Js, literal
from webapp.formats.servflow.parts import Part
from webapp.formats.servflow.templates import Template
from webapp.values import Object, quoted

ACTIONS: dict[str, type[actions.Action]] = {
    "memory_store": actions.MemoryStore,
    "memory_fetch": actions.MemoryFetch,
    "javascript": actions.JavaScript,
    "static": actions.Static,
    "fetch": outside_actions.Fetch,
    "http": outside_actions.Http,
}
_WIRES = {
    "action": {"next": "success", "fail": ERROR_PORT},
    "conditional": {"onTrue": "then", "onFalse": "else"},
    "response": {},
}
_FIELDS = {"action": ("type", "config"), "conditional": ("type", "expression"), "response": responses.FIELDS}

Wires = dict[str, StepId]  # by port


def convert(tree: Node) -> Object:
    """What the workflow's own file would hold."""
    return _Conversion(read_configuration(tree)).workflow()


class _Conversion:
    def __init__(self, file: Configuration) -> None:
        self._file = file
        self._context = FileContext()
        self._names = self._context.names
        self._fields: dict[StepId, dict[str, Part]] = {}
        self._wires: dict[StepId, Wires] = {}
        self._actions: dict[StepId, actions.Action] = {}
        self._missing: dict[StepId, None] = {}

    def workflow(self) -> Object:
        # All steps are studied first, as a template may read an action that the file has further down.
        for step, part in self._file.steps.items():
            self._study(step, part)
        nodes = [node for step, part in self._file.steps.items() for node in self._nodes(step, part)]
        nodes = [*self._beginning(), *nodes, *map(self._stop, self._missing)]
        http = self._file.single.get("http")
        path = http.members().get("listenPath") if http else None
        name = self._file.text("name") or self._file.text("id") or f"ServFlow {path.text if path else 'workflow'}"
        description = self._file.text("description")
        return {
            "format": FORMAT,
            "name": name[:MAX_NAME],
            "description": description,
            "nodes": msgspec.to_builtins(nodes),
        }

    def _study(self, step: StepId, part: Part) -> None:
        kind, name = step
        self._names.of(step)
        action = _action_type(part) if kind == "action" else None
        fields = self._fields[step] = part.fields("name", "description", *_FIELDS[kind], *_WIRES[kind])
        wires = self._wires[step] = {port: to for key, port in _WIRES[kind].items() if (to := target_of(fields[key]))}
        for target in wires.values():
            self._context.sources[target].add(step)
        if action:
            self._actions[step] = action(fields["config"])
            self._context.readings[name] = self._actions[step].read
            if ERROR_PORT in wires:
                self._context.can_fail += [step, _check_of(step)] if any(self._actions[step].failures()) else [step]

    def _nodes(self, step: StepId, part: Part) -> list[NodeSpec]:
        context, fields, wires = self._context, self._fields[step], self._wires[step]
        context.step = step
        if step[0] == "response":
            return [self._node(step, "respond", responses.response_settings(fields, context), wires, part)]
        if step[0] == "conditional":
            if fields["type"].text not in ("", "template") or not fields["expression"].text:
                raise part.refusal(f"the conditional {quoted(part.name)} can be imported only with an “expression”.")
            return [
                self._node(step, "if", {"condition": Template(fields["expression"], context).condition()}, wires, part)
            ]
        action = self._actions[step]
        settings = {key: value for key, value in action.settings(context).items() if value != {}}
        tests = "".join(f"if ({test}) throw new Error({literal(cause).code});\n" for test, cause in action.failures())
        if not tests:
            return [self._node(step, action.node_type, settings, wires, part)]
        return [
            self._node(step, action.node_type, settings, wires | {"success": _check_of(step)}, part),
            self._node(_check_of(step), "code", {"script": f"{tests}return input;\n"}, wires, part),
        ]

    def _beginning(self) -> list[NodeSpec]:
        http = self._file.single.get("http")
        steps = sorted(self._file.steps, key=lambda step: step[0] != "action")
        if not steps and not http:
            raise Refusal("The ServFlow file has no actions, conditionals or responses.")
        fields = http.fields("listenPath", "method", required=("next",)) if http else {}
        first = target_of(fields["next"]) if http else steps[0]
        wires = {"success": first} if first else {}
        nodes = []
        if self._context.parameters:
            found = {name: _parameter(name, by_hand=not http) for name in self._context.parameters}
            nodes.append(self._node(PARAMETERS, "set", {"fields": found}, wires))
            wires = {"success": PARAMETERS}
        if not http:
            return [self._node(REQUEST, "manual", {}, wires), *nodes]
        settings = {"path": fields["listenPath"].text.strip("/"), "method": fields["method"].text.upper() or "any"}
        return [self._node(REQUEST, "webhook", settings, wires, http), *nodes]

    def _stop(self, step: StepId) -> NodeSpec:
        message = f"The imported file has no {'.'.join(step)}. Put that step in the place of this one."
        return self._node(step, "stop", {"status": "failure", "message": message.replace("{", "(")}, {})

    def _note(self, step: StepId) -> str:
        lines = [self._fields[step][key].text for key in ("name", "description") if step in self._fields]
        lines += [f"It reads {quoted(name)}, which the imported file lacks." for name in self._context.lacking[step]]
        return "\n".join(filter(None, lines))

    def _node(self, step: StepId, type: str, settings: Object, wires: Wires, part: Part | None = None) -> NodeSpec:
        spec = NodeSpec(name=self._names.of(step), type=type, note=self._note(step), settings=settings)
        node = NODE_TYPES[type](spec)
        if part and (faults := list(node.invalid or node.faults())):
            raise part.refusal(f"{quoted(part.name)} cannot be imported. {faults[0].message}")
        self._missing |= {
            target: None for target in wires.values() if target[0] in _WIRES and target not in self._fields
        }
        if wires:
            spec.rewire({port: [self._names.of(target)] for port, target in wires.items()}, node.ports[0])
        return spec


def _action_type(action: Part) -> type[actions.Action]:
    kind = action.members().get("type")
    if kind is None:
        raise action.refusal(f"the action {quoted(action.name)} needs a “type”.")
    if kind.text not in ACTIONS:
        advice = did_you_mean(kind.text[:50], ACTIONS) or f" These can: {', '.join(ACTIONS)}."
        raise kind.refusal(
            f"the action {quoted(action.name)} has the type {quoted(kind.text)}, which cannot be imported.{advice}"
        )
    return ACTIONS[kind.text]


def _check_of(action: StepId) -> StepId:
    return "check", f"{action[1]} check"


def _parameter(name: str, *, by_hand: bool) -> str:
    """The first of its name, from the form before the query. A run by hand may give it as a field of the input."""
    places = [Js("input").member(*path, name).code for path in (["body"], ["query"], [])[: 3 if by_hand else 2]]
    return f"{{{{ $text([{' ?? '.join(places)}].flat()[0]) }}}}"
