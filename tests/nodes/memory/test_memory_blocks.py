from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.building import graph, line, node, stored

PLACE = {"collection": "rings", "scope": "shared"}


def setter(value, key="'k'", **settings):
    return node("Set", "memory-set", **PLACE | {"key": key, "value": value} | settings)


def getter(key="'k'", **settings):
    return node("Get", "memory-get", **PLACE | {"key": key} | settings)


def lister(**settings):
    return node("List", "memory-list", **PLACE | settings)


def values(workflow, runs):
    return [workflow.output()[0]["value"] for _ in range(runs)]


def test_key_value_and_ttl_are_expressions(clock):
    ring = line(setter("input.grams * 2", key="'bird-' + input.id", ttl="input.days * 86400"))
    expected = {"collection": "rings", "key": "bird-7", "value": 160, "ttl": 172_800}
    assert ring.output({"id": 7, "grams": 80, "days": 2}) == [expected]


def test_nodes_of_one_workflow_share_entries_by_default_and_keep_them(reopen):
    own = {"collection": "rings", "key": "1"}
    both = line(node("Get", "memory-get", **own), node("Set", "memory-set", value="input.found", **own))
    assert values(both, 1) == [False]
    reopen()
    assert values(both, 1) == [True]
    assert line(node("Get", "memory-get", **own)).output()[0]["found"] is False


def test_collections_keep_equal_keys_apart():
    line(setter("1")).output()
    assert line(getter(collection="tags")).output()[0]["found"] is False


def test_stored_is_undefined_at_first_and_then_the_present_value():
    assert values(line(setter("typeof stored")), 2) == ["undefined", "string"]
    assert values(line(setter("stored === undefined ? null : [stored]", key="2")), 2) == [None, [None]]


def test_a_counter_and_a_value_that_is_set_only_once():
    assert values(line(setter("stored ? stored + 1 : 1")), 3) == [1, 2, 3]
    assert len(set(values(line(setter("!stored ? run.id : stored", key="'first'")), 3))) == 1


def test_an_object_may_have_comments_a_last_comma_and_earlier_outputs():
    value = """// one for each bird
    {
      "weight": outputs.weighABird.grams,
      vet: outputs.callTheVet?.name,
      at: new Date().toISOString(),
      visits: stored ? stored.visits + 1 : 1,
    }"""
    last = values(line(node("Weigh a bird", "set", fields={"grams": 81}), setter(value)), 2)[-1]
    assert last.pop("at").endswith("Z")
    assert last == {"weight": 81, "visits": 2}


def test_stored_loses_no_update_among_items_and_workflows():
    counters = [line(setter("(stored ?? 0) + 1")) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda counter: counter.output([{}] * 10), counters * 5))
    assert stored() == {"k": 200}


def test_get_counts_the_ttl_down_in_whole_seconds_until_the_entry_is_gone(clock):
    clock.advance(0.1)
    line(setter("0", ttl="30")).output()
    get, seen = line(getter()), []
    for seconds in (0, 0.75, 29):
        clock.advance(seconds)
        seen += get.output()
    assert seen == [{"collection": "rings", "key": "k", "found": True, "value": 0, "ttl": ttl} for ttl in (30, 30, 1)]
    clock.advance(0.25)
    assert get.output() == [{"collection": "rings", "key": "k", "found": False, "ttl": None}]
    assert values(line(setter("typeof stored")), 1) == ["undefined"]


@pytest.mark.parametrize(
    ("ttl", "left"), [("", None), ("null", None), ("input.none", None), ("15m", 900), ("'2h'", 7200), (1.5, 2)]
)
def test_each_write_sets_the_ttl_afresh(clock, ttl, left):
    line(setter("1", ttl=5)).output()
    assert line(setter(None, ttl=ttl), getter()).output()[0]["ttl"] == left


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"ttl": "1 - 1"}, "0 seconds"),
        ({"ttl": "-5"}, "not a duration"),
        ({"ttl": "'soon'"}, "not a duration"),
        ({"key": "input.none"}, "cannot be undefined"),
        ({"key": "''"}, "cannot be empty"),
        ({"key": "'k'.repeat(2049)"}, "2,048"),
        ({"value": "stored"}, "undefined"),
        ({"value": "stored + 1"}, "NaN"),
        ({"value": "stored.visits"}, "TypeError"),
        ({"collection": ""}, "Collection is missing"),
    ],
)
def test_a_bad_write_fails_and_stores_nothing(settings, cause):
    assert cause in line(setter(**{"value": "1"} | settings)).failure()
    assert stored() == {}


def test_a_number_and_its_text_are_one_key():
    line(setter("(stored ?? 0) + 1", key="input.value")).output([1, 1.0, "1"])
    assert stored() == {"1": 3}


def test_a_page_has_live_entries_in_key_order_and_its_last_key(clock):
    line(setter("input.ttl", key="input.key", ttl="input.ttl")).output(
        [{"key": "é", "ttl": 9}, {"key": "a", "ttl": 1}, {"key": "Z", "ttl": None}]
    )
    clock.advance(1)
    items = [
        {"collection": "rings", "key": "Z", "value": None, "ttl": None},
        {"collection": "rings", "key": "é", "value": 9, "ttl": 8},
    ]
    assert line(lister()).output() == [{"items": items, "nextStartingKey": "é"}]
    assert line(lister(starting_key="'b'")).output()[0]["items"] == items[1:]
    assert line(lister(starting_key="'é'")).output() == [{"items": [], "nextStartingKey": None}]


def test_a_loop_pages_through_everything_a_hundred_at_a_time():
    line(setter("1", key="input.value")).output(list(range(1000, 1250)))
    pages = graph(
        node("Start", "manual", next="List"),
        lister(starting_key="input.nextStartingKey", next=["More", "Size"]),
        node("More", "filter", condition="input.nextStartingKey !== null", next="List"),
        node("Size", "set", fields={"size": "{{ input.items.length }}"}),
    )
    assert [page["size"] for page in pages.output()] == [100, 100, 50, 0]


@pytest.mark.parametrize(("limit", "is_valid"), [(0, False), (1, True), (100, True), (101, False), (1.5, False)])
def test_a_page_holds_one_to_a_hundred(limit, is_valid):
    assert (line(lister(limit=limit)).codes == set()) is is_valid
