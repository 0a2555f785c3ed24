"""A workflow made ready to run, once: settings parsed, wires resolved, order and atomic stretches worked out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from webapp.engine.document import Document, camel_case
from webapp.engine.graph import reachable, reading_order
from webapp.engine.node import NODE_TYPES, Node, Problem, Touch, Trait, Trigger
from webapp.engine.variables import declaration_faults
from webapp.errors import Refusal, did_you_mean

_ENDS_A_STRETCH = Trait.OUTSIDE | Trait.WHOLE


@dataclass(eq=False, repr=False)
class Place:
    """A node in its workflow."""

    node: Node
    name: str
    output_name: str
    number: int = 0  # in reading order, from 1
    traits: Trait = Trait.NONE
    wires: dict[str, list["Place"]] = field(default_factory=dict)
    sources: list["Place"] = field(default_factory=list)  # without the wires that loop back
    is_referenced: bool = False  # as `outputs.…`, so its descendants must remember what it gave

    def targets(self) -> list["Place"]:
        """Without the wires that loop back."""
        return [target for targets in self.wires.values() for target in targets if target.number > self.number]

    @cached_property
    def earlier(self) -> list["Place"]:
        """All that lead to it, nearest first."""
        return sorted(reachable([self], lambda place: place.sources), key=lambda place: -place.number)

    @cached_property
    def stretch(self) -> list["Place"]:
        """For a memory read: the nodes up to a write, which each item passes before the next is read."""
        if Trait.READS not in self.traits or self.traits & _ENDS_A_STRETCH:
            return []
        after = reachable([self], lambda place: (t for t in place.targets() if not t.traits & _ENDS_A_STRETCH))
        last_write = max((place.number for place in after if Trait.WRITES in place.traits), default=0)
        # With the side branches and loops that come before it in reading order.
        members = (place for place in after if place.number <= last_write)
        return sorted(members, key=lambda place: place.number)


class Plan:
    def __init__(self, id: str, document: Document) -> None:
        self.id = id
        self.document = document
        self.name = document.name
        nodes = [NODE_TYPES[spec.type](spec) for spec in document.nodes]
        places = [Place(node, node.spec.name, camel_case(node.spec.name)) for node in nodes]
        self.by_name = {place.name: place for place in reversed(places)}
        self.triggers = [place for place in places if isinstance(place.node, Trigger)]
        self.errors = [*self._workflow_faults(), *(fault for place in places for fault in self._connect(place))]
        self.places = _numbered(places, self.triggers)
        self.variables: dict[str, Any] = {name: None for node in nodes for name in node.variables_written() if name}
        self.variables |= document.variables
        self.idlers = [place for place in self.places if type(place.node).idle is not Node.idle]
        self._study()

    @property
    def runs_by_itself(self) -> bool:
        return any(map(_runs_by_itself, self.triggers))

    def place(self, name: str) -> Place:
        return self.by_name[self.document.node(name).name]

    def default_trigger(self) -> Place:
        return min(self.triggers, key=_runs_by_itself)

    def touches(self) -> dict[str, list[str]]:
        """What it can reach beyond itself, by kind."""
        found = [touch for place in self.places for touch in place.node.touches()]
        paths = {path[:2] for place in self.places for path in place.node.paths() if path[0] == "secrets"}
        found += [Touch("secret", str(path[1]) if path[1:] else "any of them") for path in sorted(paths, key=str)]
        by_kind: dict[str, list[str]] = {}
        for kind, what in dict.fromkeys(found):
            by_kind.setdefault(kind, []).append(what)
        return by_kind

    def refuse_if_broken(self) -> None:
        if self.errors:
            first = self.errors[0]
            raise Refusal(f"“{first.node}”: {first.message}" if first.node else first.message)

    def _connect(self, place: Place) -> Iterator[Problem]:
        node, ports = place.node, place.node.all_ports()
        yield from node.invalid or node.faults()
        for port, names in node.spec.wires(node.first_port()).items():
            if port not in ports:
                yield node.error(f"It has no port “{port}”. Its ports are: {', '.join(ports) or 'none'}.")
                continue
            for name in names:
                if name not in self.by_name:
                    advice = did_you_mean(name, self.by_name) or " Connect it to a node, or remove it."
                    message = f"A wire leads to “{name}”, and no node has that name.{advice}"
                    yield Problem(place.name, "error", "unknown-node", message)
                elif isinstance(self.by_name[name].node, Trigger):
                    yield node.error(f"A wire leads to the trigger “{name}”. Connect it to a later node.")
                else:
                    place.wires.setdefault(port, []).append(self.by_name[name])

    def _workflow_faults(self) -> Iterator[Problem]:
        messages = list(declaration_faults(self.document))
        if not self.triggers:
            messages.append("The workflow has no trigger. Add one, such as Manual.")
        if self.document.timezone:
            from webapp.expressions.timezones import zone_named

            try:
                zone_named(self.document.timezone)
            except Refusal as refusal:
                messages.append(str(refusal))
        yield from (Problem(None, "error", "invalid-setting", message) for message in messages)
        for name, count in Counter(spec.name for spec in self.document.nodes).items():
            if count > 1:
                yield self.by_name[name].node.error(f"{count} nodes are named “{name}”. Give each a name of its own.")

    def _study(self) -> None:
        read_by = {place: place.node.paths() for place in self.places}
        outputs = {path[1:2] for paths in read_by.values() for path in paths if path[0] == "outputs"}
        referenced: dict[str, Place] = {}
        for place, paths in read_by.items():
            place.traits = place.node.traits()
            if place.node.spec.once or any(path[0] == "items" for path in paths):
                place.traits |= Trait.WHOLE
            place.is_referenced = () in outputs or (place.output_name,) in outputs
            twin = referenced.setdefault(place.output_name, place) if (place.output_name,) in outputs else place
            if twin.name != place.name:
                message = f"It and “{twin.name}” are both outputs.{place.output_name}. Rename one of them."
                self.errors.append(place.node.error(message))
            for target in place.targets():
                target.sources.append(place)


def _runs_by_itself(place: Place) -> bool:
    return isinstance(place.node, Trigger) and place.node.runs_by_itself


def _numbered(places: list[Place], triggers: list[Place]) -> list[Place]:
    index = {place: position for position, place in enumerate(places)}
    successors = [[index[target] for targets in place.wires.values() for target in targets] for place in places]
    ordered = [places[position] for position in reading_order(successors, [index[place] for place in triggers])]
    for number, place in enumerate(ordered, 1):
        place.number = number
    return ordered
