"""The store gives the answers of a plain dictionary, whatever is done to it and however time passes."""

import random
from itertools import product

import pytest

from webapp.database import db, preferences
from webapp.engine import retention
from webapp.errors import Refusal
from webapp.memory import browse, upkeep
from webapp.memory.address import SCOPES, locate
from webapp.memory.browse import Selection
from webapp.memory.rows import Author
from webapp.memory.store import Memory
from webapp.values import to_json

KEYS = ["a", "A", "b", "1", "a\0b", "é", "\uffff", "😀"]
VALUES = [None, False, True, 0, 1, -2.5, "", "1", 2**63 + 1, [], {"z": 1, "a": [None]}, "ü" * 40]
OPERATIONS = ["get", "set", "set", "set", "edit", "increment", "delete", "list", "count", "clear"]
MOST_ENTRIES = 6
# By scope: whether workflows, and whether instances, have entries of their own.
APART = {"run": (0, 1), "session": (0, 1), "workflow": (1, 1), "persist": (0, 1), "shared": (0, 0)}


class Model:
    def __init__(self, clock):
        self.clock = clock
        self.entries = {}  # (owner, collection, key) → (value, expiry)

    def live(self, *place):
        return {
            address[-1] if len(place) == 2 else address: entry
            for address, entry in sorted(self.entries.items())
            if address[: len(place)] == place and (entry[1] is None or entry[1] > self.clock.time)
        }

    def forget(self, scope):
        self.entries = {address: entry for address, entry in self.entries.items() if address[0][0] != scope}

    def do(self, place, operation, key, value, ttl):
        live = self.live(*place)
        expiry = ttl and self.clock.time + ttl
        if operation in ("edit", "increment") and key in live:
            expiry = live[key][1]
        elif operation == "edit":
            expiry = None
        match operation:
            case "get":
                return live.get(key)
            case "list":
                return [(name, *entry) for name, entry in live.items() if name > key]
            case "count":
                return len(live)
            case "delete":
                self.entries.pop((*place, key), None)
                return key in live
            case "clear":
                self.entries = {address: entry for address, entry in self.entries.items() if address[:2] != place}
                return len(live)
            case "increment":
                value = live.get(key, [0])[0]
                if type(value) not in (int, float):
                    return "refused"
                value += 3
        if key not in live and len(self.live(place[0])) >= MOST_ENTRIES:
            return "refused"
        self.entries[*place, key] = value, expiry
        return value


def do(collection, operation, key, value, ttl):
    operations = {
        "get": lambda: (entry := collection.get(key)) and (entry.value, entry.expires),
        "list": lambda: [(entry.key, entry.value, entry.expires) for entry in collection.entries(key)],
        "count": collection.count,
        "delete": lambda: collection.delete(key),
        "clear": collection.clear,
        "increment": lambda: collection.increment(key, 3, ttl),
        "set": lambda: collection.set(key, value, ttl).value,
        "edit": lambda: collection.edit(key, value).value,
    }
    try:
        return operations[operation]()
    except Refusal:
        return "refused"


def one_run(chance, model, *, dry):
    memory = Memory(Author(1, "Node"), preferences.current(), lambda: None, dry=dry)
    before = dict(model.entries)
    if dry:
        upkeep.reclaim()  # a dry run cannot, so expired rows would count towards its limits
    scopes = chance.sample(list(SCOPES), 2)
    with db.writing():
        for _ in range(60):
            scope, name = chance.choice(scopes), chance.choice(["c", "d"])
            workflow, instance = chance.choice(list(product(["w1", "w2"], ["default", "other"])))
            owner = scope, workflow * APART[scope][0], instance * APART[scope][1]
            asked = [chance.choice(options) for options in (OPERATIONS, KEYS, VALUES, [None, None, 1, 5, 50])]
            collection = memory.collection(locate(scope, name, workflow=workflow, instance=instance))
            # Compared as JSON, since in Python 1 == 1.0 == True and field order does not count.
            assert to_json(do(collection, *asked)) == to_json(model.do((owner, name), *asked)), (owner, name, asked)
            if not dry:
                model.clock.advance(chance.choice([0, 0, 0, 1]))
    if dry:
        model.entries = before
    model.forget("run")


@pytest.mark.parametrize("seed", range(8))
def test_every_scope_and_operation(seed, clock, reopen):
    chance, model = random.Random(seed), Model(clock)
    preferences.update({"scope_entries": MOST_ENTRIES})
    for _ in range(30):
        one_run(chance, model, dry=chance.random() < 0.2)
        if chance.random() < 0.2:
            reopen()
            model.forget("session")
        if chance.random() < 0.2:
            retention.prune()
        shown = [(one.address.scope, one.entry.key, one.entry.text) for one in browse.entries(Selection(), batch=3)]
        assert shown == [(owner[0], key, to_json(entry[0])) for (owner, _, key), entry in model.live().items()]
        assert browse.count(Selection()) == len(shown)
        assert_usage_is_counted_right()


def assert_usage_is_counted_right():
    size = "length(CAST(key AS BLOB)) + length(CAST(value AS BLOB))"
    for table, rows in [("collection", "collection = it.id"), ("owner", "owner = it.id")]:
        real = f"SELECT count(*), total({size}) FROM entry JOIN collection c ON collection = c.id WHERE {rows}"
        assert not db.run(f"SELECT * FROM {table} AS it WHERE (entries, bytes) != ({real})").fetchall()
