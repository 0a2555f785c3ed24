import random
from itertools import combinations

import pytest

from tests.support.building import file_of, node, wired
from webapp.engine.plan import Plan
from webapp.formats.workflow_file import as_document
from webapp.web.layout import CARD_HEIGHT, CARD_WIDTH, Layout


def laid_out(*nodes):
    return Layout(Plan("", as_document(file_of(*nodes))))


def test_a_line_is_straight():
    cards = laid_out(*wired(node("Start", "manual"), node("A", "aggregate"), node("B", "aggregate"))).cards
    assert len({card.x for card in cards}) == 1
    assert cards[0].y < cards[1].y < cards[2].y


def test_branches_lie_in_the_order_of_their_ports_and_join_below():
    start, check, no, yes, join = laid_out(
        node("Start", "manual", next="Check"),
        node("Check", "if", next={"else": "No", "then": "Yes"}),
        node("No", "aggregate", next="Join"),
        node("Yes", "aggregate", next="Join"),
        node("Join", "aggregate"),
    ).cards
    assert start.x == check.x == yes.x == join.x < no.x
    assert check.y < yes.y == no.y < join.y


@pytest.mark.parametrize("seed", range(20))
def test_in_any_graph_cards_and_handles_keep_apart(seed):
    dice, names = random.Random(seed), [f"N{number}" for number in range(50)]
    nodes = [
        node(name, "if", next={port: dice.choice(names[max(index - 1, 0) : index + 6]) for port in ("then", "else")})
        for index, name in enumerate(names)
    ]
    layout = laid_out(node("Start", "manual", next="N0"), *nodes)
    for one, other in combinations(layout.cards, 2):
        assert abs(one.x - other.x) >= CARD_WIDTH or abs(one.y - other.y) >= CARD_HEIGHT
    for card in layout.cards:
        assert card.x + CARD_WIDTH <= layout.width and card.y + CARD_HEIGHT <= layout.height
        for wire in layout.wires:
            assert not (card.x <= wire.x <= card.x + CARD_WIDTH and card.y <= wire.y <= card.y + CARD_HEIGHT)
