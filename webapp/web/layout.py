"""Where a workflow's cards and wires go.

Cards lie in rows, each below all that lead to it. A node's first wire runs straight down, and its others branch to the
right in the order of their ports. The same workflow therefore always looks the same, and an edit moves little.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count, pairwise

from webapp.engine.node import ERROR_PORT
from webapp.engine.plan import Place, Plan

CARD_WIDTH, CARD_HEIGHT = 272, 64
ROW_HEIGHT = 136
INLET = 44  # from a card's left edge to its first port, and to where wires arrive
_PORT_SPACING = 80
_GUTTER = 28
_LOOP_SPACING = 16
_MARGIN = 28


@dataclass(eq=False)
class _Slot:
    """A card in its row, or a long wire passing through one."""

    row: int
    width: int
    onward: list["_Slot"] = field(default_factory=list)
    x: int | None = None


@dataclass
class Card:
    place: Place
    x: int
    y: int
    ports: dict[str, int]  # each with its distance from the left edge


@dataclass
class Wire:
    source: Place
    port: str
    target: Place
    path: str
    x: int  # of its handle
    y: int
    loops_back: bool


class Layout:
    def __init__(self, plan: Plan) -> None:
        links = [(place, port, target) for place in plan.places for port, target in _links(place)]
        slots: dict[Place, _Slot] = {}
        for place in plan.places:
            slots[place] = _Slot(max((slots[source].row + 1 for source in place.sources), default=0), CARD_WIDTH)
        routes = {link: _route(slots[link[0]], slots[link[2]]) for link in links if link[2].number > link[0].number}
        loops = [link for link in links if link not in routes]
        lanes = _lanes([(slots[target].row, slots[source].row) for source, _, target in loops])
        self._left = _MARGIN + _LOOP_SPACING * max(lanes, default=0)
        right_edges = _place([slots[place] for place in plan.places])
        self._cards = {place: Card(place, *self._corner(slot), _ports(place)) for place, slot in slots.items()}
        self.cards = list(self._cards.values())
        self.wires = [self._wire(*link, route) for link, route in routes.items()]
        self.wires += [self._loop(*link, lane) for link, lane in zip(loops, lanes, strict=True)]
        self.width = self._left + max(right_edges.values(), default=CARD_WIDTH + _GUTTER)
        self.height = _MARGIN + len(right_edges) * ROW_HEIGHT

    def _corner(self, slot: _Slot) -> tuple[int, int]:
        return self._left + (slot.x or 0), _MARGIN + slot.row * ROW_HEIGHT

    def _outlet(self, place: Place, port: str) -> tuple[int, int]:
        card = self._cards[place]
        return card.x + card.ports[port], card.y + CARD_HEIGHT

    def _wire(self, source: Place, port: str, target: Place, route: list[_Slot]) -> Wire:
        x, y = self._outlet(source, port)
        path, bends = f"M{x} {y}", []
        for left, top in map(self._corner, route):
            middle = (y + top) // 2 + 4
            path += f"V{y + 12}C{x} {middle} {left + INLET} {middle} {left + INLET} {top - 8}V{top}"
            bends.append(((x + left + INLET) // 2, middle))
            x, y = left + INLET, top + CARD_HEIGHT
        return Wire(source, port, target, path, *bends[0], loops_back=False)

    def _loop(self, source: Place, port: str, target: Place, lane: int) -> Wire:
        """Along the gaps between rows and up the left margin, where no card lies."""
        (x, y), card = self._outlet(source, port), self._cards[target]
        left, low, high, end = self._left - _LOOP_SPACING * lane, y + 24, card.y - 18, card.x + INLET - 20
        path = f"M{x} {y}V{low - 8}q0 8 -8 8H{left + 8}q-8 0 -8 -8V{high + 8}q0 -8 8 -8H{end - 8}q8 0 8 8V{card.y}"
        return Wire(source, port, target, path, left, low - 24, loops_back=True)


def _links(place: Place) -> list[tuple[str, Place]]:
    return [(port, target) for port in place.node.all_ports() for target in place.wires.get(port, ())]


def _ports(place: Place) -> dict[str, int]:
    spacing = _PORT_SPACING if len(place.node.ports) < 3 else _PORT_SPACING - 8
    ports = {port: INLET + index * spacing for index, port in enumerate(place.node.ports)}
    return ports | {ERROR_PORT: CARD_WIDTH - 28} if place.node.can_fail else ports


def _lanes(spans: list[tuple[int, int]]) -> list[int]:
    """For each loop's first and last row, the lane nearest to the cards that no earlier loop takes there."""
    taken: defaultdict[int, set[int]] = defaultdict(set)
    lanes = []
    for first, last in spans:
        rows = [taken[row] for row in range(first, last + 1)]
        lanes.append(lane := next(lane for lane in count(1) if not any(lane in row for row in rows)))
        for row in rows:
            row.add(lane)
    return lanes


def _route(source: _Slot, target: _Slot) -> list[_Slot]:
    """A slot in each row from below the source down to the target."""
    route = [*(_Slot(row, INLET) for row in range(source.row + 1, target.row)), target]
    for above, below in pairwise([source, *route]):
        above.onward.append(below)
    return route


def _place(cards: list[_Slot]) -> dict[int, int]:
    """Lays each straight strand as far left as its rows have room. Gives how far each row is filled."""
    filled: defaultdict[int, int] = defaultdict(int)
    pending = [(card, 0) for card in reversed(cards)]
    while pending:
        first, least = pending.pop()
        if first.x is not None:
            continue
        strand = [first]
        while below := next((slot for slot in strand[-1].onward if slot.x is None), None):
            strand.append(below)
        x = max(least, *(filled[slot.row] for slot in strand))
        for slot in strand:
            slot.x, filled[slot.row] = x, x + slot.width + _GUTTER
            # The lowest branches are laid first, so that higher ones pass outside them and cross none.
            pending += [(branch, x) for branch in reversed(slot.onward)]
    return filled
