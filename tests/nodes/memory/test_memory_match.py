from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.building import graph, line, node, stored
from webapp.engine import instances
from webapp.memory.rows import Entry


def remember(name="Remember", **settings):
    return node(name, "runtime-memory", **{"operation": "remember", "memory": "feeds", "ttl": 600} | settings)


def match(expression, **settings):
    return node("Match", "memory-match", **{"memory": "feeds", "expression": expression} | settings)


def holding(*values, **settings):
    line(remember(key="k{{ input.n }}", value="{{ input.v }}", **settings)).output(
        [{"n": f"{number:04}", "v": value} for number, value in enumerate(values)]
    )


def feeder(site, scope="persist"):
    """Fills the feeder once a round: match, remember, act."""
    return graph(
        node("Start", "manual", next="Round"),
        node("Round", "variable", name="round_now", value="{{ input.value }}", next="Match"),
        match("{{item.round}} == {{round_now}}", scope=scope, next={"matched": "Skip", "unmatched": "Remember"}),
        remember(scope=scope, fields={"round": "{{round_now}}"}, next="Deliver"),
        site.delivery(next="Done"),
        node("Done", "stop", message="Filled"),
        node("Skip", "stop", message="Full already"),
        variables={"round_now": None},
        variable_types={"round_now": "number"},
    )


def test_the_guard_acts_once_for_each_round_and_a_skip_is_a_success(site):
    guard = feeder(site)
    assert guard.problems == []
    outcomes = [guard.run(number) for number in (35, "35", 50)]
    assert [(run.status, run.message) for run in outcomes] == [
        ("success", m) for m in ("Filled", "Full already", "Filled")
    ]
    assert list(stored().values()) == [{"round": 35}, {"round": 50}]
    assert len(site.delivered) == 2


@pytest.mark.parametrize(("scope", "messages"), [
    ("persist", ["Full already", "Full already", "Filled"]),
    ("session", ["Full already", "Filled", "Full already"]),
    ("run", ["Filled", "Filled", "Filled"]),
])  # fmt: skip
def test_the_scope_and_the_ttl_say_how_long_the_guard_binds(site, clock, reopen, scope, messages):
    guard = feeder(site, scope)
    guard.run(1)
    clock.advance(599)
    at_once = guard.run(1).message
    reopen()
    restarted = guard.run(1).message
    clock.advance(1)
    assert [at_once, restarted, guard.run(1).message] == messages


def test_the_entry_is_on_disk_before_the_work_so_a_failure_does_not_repeat_it(site):
    guard, seen = feeder(site), []
    site.rejects = lambda item: not seen.append(stored())
    guard.failure(7)
    assert [list(entries.values()) for entries in seen] == [[{"round": 7}]]
    assert guard.run(7).message == "Full already"


@pytest.mark.parametrize(("scope", "deliveries"), [("shared", 1), ("persist", 6)])
def test_racing_instances_have_one_winner_where_they_share(site, scope, deliveries):
    guard, names = feeder(site, scope), [f"phone-{number}" for number in range(6)]
    for name in names:
        instances.create(name)
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda name: guard.output(1, instance=name), names * 3))
    assert len(site.delivered) == deliveries


def test_an_item_meets_what_the_items_before_it_remembered():
    first_only = line(
        match("item.value == input.value", next={"unmatched": "Remember"}), remember(value="{{ input.value }}")
    )
    assert [item["value"] for item in first_only.output([1, 2, 1, 3, 2])] == [1, 2, 3]


def test_remembering_first_matches_every_time():
    backwards = line(remember(fields={"round": "{{ input.value }}"}), match("item.round == input.value"))
    assert backwards.output(9) == [{"value": 9}]


def test_near_is_enough():
    holding({"x": 40, "y": 7}, {"x": 90, "y": 2})
    near = line(match("abs({{input.x}} - {{item.x}}) <= 1 && abs(input.y - item.y) <= 1"))
    probes = [{"x": 41, "y": 6}, {"x": 42, "y": 7}, {"x": 89, "y": 2}, {"x": 40, "y": 2}]
    assert near.output(probes) == [probes[0], probes[2]]


@pytest.mark.parametrize("mistake", [{"memory": "feed"}, {"scope": "shared"}, {"expression": "item.Round == 3"}])
def test_another_name_scope_or_field_never_matches(mistake):
    holding({"round": 3})
    assert line(match("item.round == 3")).output() == [{}]
    assert line(match(**{"expression": "item.round == 3"} | mistake)).output() == []


@pytest.mark.parametrize(
    ("value", "item"),
    [
        (2**63 + 1, {"key": "k0000", "value": 2**63 + 1}),
        ([1], {"key": "k0000", "value": [1]}),
        ({"x": 1}, {"key": "k0000", "value": {"x": 1}, "x": 1}),
        ({"key": "own", "value": 2}, {"key": "own", "value": 2}),
    ],
)
def test_the_item_has_the_key_the_value_and_its_fields_which_win(value, item):
    holding(value)
    assert line(match("item.key", variable="hit")).run().variables == {"hit": item}


def test_each_item_finds_its_entry_however_far_down():
    holding(*range(700))
    probes = [699, 0, -1, 128, 384, 127, 700]
    assert [item["value"] for item in line(match("item.value === input.value")).output(probes)] == [
        699,
        0,
        128,
        384,
        127,
    ]


def test_items_can_each_name_their_own_memory():
    holding(1, memory="left")
    holding(2, memory="right")
    probes = [{"side": side, "n": n} for side in ("left", "right", "left") for n in (1, 2)]
    found = line(match("item.value == input.n", memory="{{ input.side }}")).output(probes)
    assert found == [probes[0], probes[3], probes[4]]


def test_it_reads_what_other_memory_nodes_wrote():
    line(
        node("Set", "data-store", operation="set", scope="persist", collection="feeds", key="k", value={"x": 1})
    ).output()
    reader = line(match("item.x == 1"))
    assert (reader.output(), reader.problems) == ([{}], [])


def test_no_match_says_how_many_live_entries_were_tested_and_where(clock):
    holding(1, 2, 3, ttl="{{ input.v * 10 }}")
    clock.advance(10)
    reader = line(match("item.value == 1"))
    assert reader.output() == []
    assert reader.step("Match").notes == ["Tested 2 live entries in “feeds” (This instance), and none matched."]


def test_a_match_names_the_entry_since_when_and_until_when(clock):
    holding("millet", "suet")
    began = clock.time
    clock.advance(5)
    reader = line(match("item.value == 'suet'"))
    reader.output()
    [skip] = reader.step("Match").skips
    assert (skip.address.collection, skip.key, skip.since, skip.until) == ("feeds", "k0001", began, began + 600)
    assert "suet" in skip.why and skip.run


def test_an_unset_variable_is_refused_even_while_the_memory_is_empty():
    assert "round_now is not set" in line(match("item.round == {{round_now}}"), variables={"round_now": None}).failure()


def test_an_entry_that_breaks_the_expression_fails_the_item_unless_another_matches():
    holding({"at": {"x": 1}}, "odd", {"at": {"x": 2}})
    reader = line(match("item.at.x == input.value"))
    assert reader.output([1, 2]) == [{"value": 1}, {"value": 2}]
    assert "“k0001”" in reader.failure(3)


def test_stored_text_is_never_read_as_an_expression():
    holding("{{ true }}", "1 || true")
    assert line(match("{{item.value}} == {{input.value}}")).output("other") == []


ALIKE = [
    None,
    True,
    False,
    0,
    -0.0,
    1,
    1.5,
    16,
    1000,
    2**63,
    2**63 + 1,
    [],
    [1],
    {},
    "",
    " ",
    "0",
    "1",
    "\ufeff1\n",
    "1.0",
]
ALIKE += ["0x10", "0b1", "1e3", "1_000", ".15e1", "NaN", "true", "null", "a", "A", str(2**63 + 1), "[object Object]"]


@pytest.mark.parametrize("expression", ["item.x == input.x", "{{input.x}} === {{ item.x }} && item.kind == 'seed'"])
def test_comparing_many_items_for_equality_finds_what_testing_every_entry_finds(expression):
    things = [{"kind": "seed"}, *({"x": value, "kind": "seed"} for value in ALIKE)]
    narrowed, thorough = line(match(expression)), line(match(f"!!({expression})"))
    for thing in things:
        holding(thing)
        assert narrowed.output(things) == thorough.output(things), thing


@pytest.mark.parametrize(("scope", "dry"), [("persist", False), ("persist", True), ("run", False)])
def test_a_long_list_is_not_tested_against_itself_entry_by_entry(monkeypatch, scope, dry):
    decoded, value = [], Entry.value.fget
    monkeypatch.setattr(Entry, "value", property(lambda entry: decoded.append(entry) or value(entry)))
    once = line(
        match("item.id == input.value", scope=scope, next={"unmatched": "Remember"}),
        remember(fields={"id": "{{ input.value }}"}, scope=scope),
    )
    assert [item["value"] for item in once.output([*range(500)] * 2, dry=dry)] == [*range(500)]
    assert len(decoded) < 5_000
    assert len(once.step("Match").notes) == 1


def test_an_entry_that_an_earlier_item_replaced_no_longer_matches():
    changes = line(
        match("item.value == input.value", next={"unmatched": "Remember"}),
        remember(key="last", value="{{ input.value }}"),
    )
    assert [item["value"] for item in changes.output([1, 2, 2, 1, 1, 3, 2])] == [1, 2, 1, 3, 2]


def test_what_another_run_remembers_between_two_items_is_seen(site):
    other = line(remember(value=3))
    site.routes["/deliver"] = lambda call: other.output() if call.json == {"n": 2} else []
    line(site.delivery(next="Remember"), remember(memory="sent"), name="Send")
    sender = line(
        match("item.value == input.value", next={"unmatched": "Call"}),
        node("Call", "sub-flow", workflow="Send", inputs={"n": "{{ input.value }}"}),
    )
    sender.output([1, 2, 3, 4])
    assert [call.json["n"] for call in site.calls] == [1, 2, 4]
