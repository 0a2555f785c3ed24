"""Whatever the graph and whatever goes wrong, every item is delivered in the end, and on a straight line only once."""

import random
from collections import Counter

import pytest

from tests.support.building import graph, line, node
from tests.support.site import Answer
from webapp.database import db
from webapp.engine.run import Run

ITEMS = 8
GUARDS = {
    "remove-duplicates": {"key": "input.id"},
    "changed": {"key": "input.id", "value": "input.id", "first_run": "pass"},
    "alert": {"key": "input.id", "condition": "true"},
    "digest": {"operation": "release", "scope": "persist"},
}


class World:
    """Sinks that fail, and a user who cancels, while the weather is bad."""

    def __init__(self, site, dice):
        self.site, self.dice = site, dice
        self.received = {}  # by sink
        self.run, self.is_stormy = None, True
        site.routes["/gate"] = lambda call: self._mishap() or call.json

    def sink(self, name, **options):
        received = self.received[name] = Counter()
        self.site.routes[f"/{name}"] = lambda call: self._mishap() or received.update(ids_in(call.json)) or call.json
        return self._post(name, f"/{name}", **options)

    def gate(self, name, **options):
        return self._post(name, "/gate", **options)

    def _post(self, name, path, **options):
        return node(name, "http", method="POST", url=self.site.url + path, body="{{ input }}", **options)

    def _mishap(self):
        roll = self.dice.random() if self.is_stormy else 1
        if roll < 0.06:
            self.run.cancel()
        return Answer("no", 500) if roll < 0.25 else None

    def execute(self, workflow, ids):
        self.run = Run(workflow.plan, [{"id": id} for id in ids])
        outcome = self.run.execute()
        assert "unexpected error" not in outcome.message
        assert self.is_stormy or outcome.status == "success", outcome.message
        assert db.run("SELECT count(*) FROM claim").fetchone() == (0,)


def ids_in(item):
    return [id for inner in item["items"] for id in ids_in(inner)] if "items" in item else [item["id"]]


class Builder:
    """Makes a graph from its end backwards. Each method gives the name of the node to wire to."""

    def __init__(self, world, dice):
        self.world, self.dice = world, dice
        self.nodes = []

    def add(self, type, next=None, **settings):
        name = f"n{len(self.nodes)}"
        make = {"sink": self.world.sink, "gate": self.world.gate}.get(type)
        self.nodes.insert(0, make(name, next=next) if make else node(name, type, next=next, **settings))
        return name

    def straight(self, end, length, *, may_limit=True):
        for _ in range(length):
            kinds = [self._set, self._gate, self._caught, self._aggregate, self._sub_flow]
            end = self.dice.choice(kinds + [self._limit] * may_limit)(end)
        return end

    def branching(self, depth, end=None):
        """Limit is left out of forks: two that keep different items would hand each other's back for ever."""
        end = end or self.add("sink")
        for _ in range(self.dice.randint(1, 2) if depth else 0):
            shape = self.dice.choice(["fork", "diamond", "if"])
            if shape == "if":
                one, other = (self.straight(end, 1, may_limit=False) for _ in range(2))
                end = self.add("if", {"then": one, "else": other}, condition="(input.id ?? input.count) % 2")
            else:
                one, other = self.branching(depth - 1, end), self.branching(depth - 1, None if shape == "fork" else end)
                end = self.add("set", [one, other], keep=True)
        return self.straight(end, self.dice.randint(0, 1), may_limit=False)

    def _set(self, end):
        return self.add("set", end, keep=True)

    def _gate(self, end):
        return self.add("gate", end)

    def _caught(self, end):
        return self.add("gate", {"success": end, "error": self.add("set")})

    def _limit(self, end):
        return self.add("limit", end, count=self.dice.randint(1, 3))

    def _aggregate(self, end):
        return self.add("aggregate", end)

    def _sub_flow(self, end):
        inner = Builder(self.world, self.dice)
        first = inner.straight(inner.add("gate"), self.dice.randint(0, 1), may_limit=False)
        called = graph(node("Start", "manual", next=first), *inner.nodes)
        return self.add("sub-flow", end, workflow=called.plan.name, inputs="{{ input }}")


def weather_out(world, dice, builder, first):
    guard = dice.choice(list(GUARDS))
    if guard == "digest":
        line(node("Add", "digest", operation="add", scope="persist")).output([{"id": id} for id in range(ITEMS)])
    workflow = graph(
        node("Start", "manual", next="Guard"), node("Guard", guard, first, **GUARDS[guard]), *builder.nodes
    )
    assert workflow.problems == []
    for _ in range(5):
        world.execute(workflow, dice.choices(range(ITEMS), k=dice.randint(0, ITEMS)))
    world.is_stormy = False
    for _ in range(ITEMS + 1):  # a Limit may let only one through each time
        calls = len(world.site.calls)
        world.execute(workflow, dice.sample(range(ITEMS), ITEMS))
        if len(world.site.calls) == calls:
            return
    raise AssertionError("something is still not remembered")


@pytest.mark.parametrize("seed", range(30))
def test_on_a_straight_line_every_item_is_delivered_exactly_once(site, seed):
    dice = random.Random(seed)
    builder = Builder(world := World(site, dice), dice)
    weather_out(world, dice, builder, builder.straight(builder.add("sink"), dice.randint(0, 4)))
    assert list(world.received.values()) == [Counter(range(ITEMS))]


@pytest.mark.parametrize("seed", range(20))
def test_through_branches_and_joins_every_item_reaches_every_sink(site, seed):
    dice = random.Random(seed)
    builder = Builder(world := World(site, dice), dice)
    weather_out(world, dice, builder, builder.straight(builder.branching(dice.randint(1, 2)), 1))
    assert all(received.keys() == set(range(ITEMS)) for received in world.received.values())
