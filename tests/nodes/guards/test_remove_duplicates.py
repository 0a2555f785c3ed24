import pytest

from tests.support.building import graph, line, node, stored
from tests.support.unattended import rows
from webapp.database import db, preferences
from webapp.engine import past_runs, workflows
from webapp.memory import erase, history
from webapp.memory.browse import Selection

DAY = 86_400


def guard(**settings):
    return node("New", "remove-duplicates", **{"key": "input.id", **settings})


def entries(feed, *ids):
    return [{"feed": feed, "id": f"{feed}{id}"} for id in ids]


def test_each_key_passes_once_also_after_a_restart(reopen):
    fresh = line(guard())
    assert fresh.output(rows(3, 1, 3)) == rows(3, 1)
    reopen()
    assert fresh.output(rows(1, 2, 3)) == rows(2)
    assert stored(collection="new") == {"1": True, "2": True, "3": True}


@pytest.mark.parametrize(
    ("one", "same", "other"),
    [
        (1, "1", "01"),
        (1, 1.0, True),
        (0, 0.0, False),
        (2**63 + 1, str(2**63 + 1), 2**63 + 2),
        ({"a": 1, "b": [2]}, {"b": [2.0], "a": 1}, {"a": 1, "b": ["2"]}),
        ("x" * 9000 + "a", "x" * 9000 + "a", "x" * 9000 + "b"),
        ("a\0b", "a\0b", "a\0c"),
        ("é😀", "é😀", "É😀"),
    ],
    ids=range(8),
)
def test_a_key_is_any_value_of_any_length(one, same, other):
    fresh = line(guard())
    fresh.output(rows(one))
    assert fresh.output(rows(same, other)) == rows(other)


@pytest.mark.parametrize("item", [{}, {"id": None}, {"id": ""}])
def test_an_item_without_a_key_fails_and_nothing_is_lost(item):
    fresh = line(guard())
    assert "Key: it gave" in fresh.failure([{"id": 1}, item])
    assert fresh.output(rows(1)) == rows(1)


def test_an_item_is_remembered_only_once_delivered(site):
    send = line(guard(), site.delivery())
    site.rejects = lambda item: item["id"] == 2
    send.failure(rows(1, 2, 3))
    site.rejects = lambda item: False
    send.output(rows(1, 2, 3))
    assert site.delivered == rows(1, 3, 2)


def test_a_stopped_item_is_explained_by_its_entry(clock):
    fresh = line(guard(keep_days=2))
    first, began = fresh.run(rows(1)), clock.time
    clock.advance(60)
    fresh.run(rows(1, 2, 2))
    remembered, claimed = fresh.step("New").skips
    assert (remembered.key, remembered.since, remembered.run) == ("1", began, int(first.id))
    assert remembered.until >= clock.time + 2 * DAY
    assert (claimed.key, claimed.since) == ("2", None)


def test_retention_counts_from_the_last_sighting_which_writes_no_history(clock):
    fresh = line(guard(keep_days=10))
    fresh.output(rows("stays", "leaves"))
    for _ in range(3):
        clock.advance(9 * DAY)
        assert fresh.output(rows("stays")) == []
        assert history.count_of_run(int(fresh.last.id)) == 0
    assert fresh.output(rows("stays", "leaves")) == rows("leaves")


def test_across_input_keeps_nothing():
    fresh = line(guard(across="input"))
    assert [fresh.output(rows(1, 2, 1)) for _ in range(2)] == [rows(1, 2)] * 2
    assert stored() == {}


def test_renaming_keeps_the_memory():
    fresh = line(guard())
    fresh.output(rows(1))
    document = workflows.get(fresh.id).document()
    document.nodes[0].next = document.nodes[1].name = "Renamed"
    workflows.save(fresh.id, document)
    assert fresh.output(rows(1, 2)) == rows(2)


def test_the_collection_may_depend_on_the_item():
    fresh = line(guard(collection="shop-{{ input.shop }}"))
    orders = [{"shop": shop, "id": 1} for shop in "aba"]
    assert (fresh.output(orders), fresh.output(orders)) == (orders[:2], [])


def test_a_dry_run_and_an_undone_run_leave_the_items_new():
    fresh = line(guard())
    assert fresh.output(rows(1, 1), dry=True) == rows(1)
    assert fresh.output(rows(1)) == rows(1)
    past_runs.undo(int(fresh.last.id))
    assert fresh.output(rows(1)) == rows(1)


def test_what_could_not_be_remembered_is_not_delivered(site):
    preferences.update({"scope_entries": 2})
    assert "limit of 2 entries" in line(guard(), site.delivery()).failure(rows(1, 2, 3))
    assert site.delivered == []


def test_a_step_costs_the_same_few_statements_however_many_items_it_has(monkeypatch):
    seen, run = [], db.run
    monkeypatch.setattr(db, "run", lambda sql, parameters=(): seen.append(sql) or run(sql, parameters))

    def statements(count):
        fresh = line(guard())
        fresh.output(rows(*range(count)))
        seen.clear()
        fresh.output(rows(*range(2 * count)))
        return len(seen)

    assert statements(2000) == statements(100)


@pytest.mark.parametrize("scope", ["workflow", "run"])
def test_a_large_batch_is_remembered_like_a_small_one(scope):
    place = {"scope": scope, "collection": "seen"}
    fresh = graph(
        node("Start", "manual", next=["New", "List"]),
        guard(next="Most", **place),
        node("Most", "limit", count=200, next="Drop"),
        node("Drop", "filter", condition="false"),
        node("List", "data-store", operation="list", **place),
    )
    keys = [f"é{number:03}" for number in range(300)]
    assert [entry["key"] for entry in fresh.output(rows(*keys))] == keys[:200]


def test_a_large_batch_has_sizes_and_history_and_yields_to_a_newer_write(site, clock):
    place = {"scope": "persist", "collection": "seen"}
    newer = line(node("Set", "data-store", operation="set", key="é150", value="mine", **place))
    fresh = line(guard(keep_days=1, **place), node("All", "aggregate"), site.delivery())
    batch = rows(*(f"é{number:03}" for number in range(200)))
    fresh.output(batch)
    clock.advance(2 * DAY)  # so the second time there are expired rows in the way
    site.rejects = lambda item: not newer.output()
    fresh.output(batch)
    assert (len(stored()), stored()["é150"]) == (200, "mine")
    assert db.run("SELECT entries, bytes FROM owner").fetchall() == [(200, 200 * 9 + 2)]
    assert past_runs.undo(int(fresh.last.id)).restored == 199
    assert stored() == {"é150": "mine"}


class TestSkippingTheFirstRun:
    def test_it_only_remembers(self):
        quiet = line(guard(first_run="skip"))
        assert (quiet.output(rows(1, 2)), quiet.output(rows(1, 2, 3))) == ([], rows(3))

    @pytest.mark.parametrize("grouping", [{}, {"group": "input.feed"}])
    def test_a_successful_run_with_no_items_is_the_first(self, grouping):
        quiet = line(guard(first_run="skip", **grouping))
        quiet.output([])
        assert quiet.output(entries("a", 1)) == entries("a", 1)

    def test_a_failed_run_with_no_items_is_not(self):
        quiet = line(node("Read", "split", list="input.rows"), guard(first_run="skip"))
        quiet.failure({})
        assert quiet.output({"rows": rows(1)}) == []

    def test_each_group_has_its_own(self):
        quiet = line(guard(first_run="skip", group="input.feed"))
        assert quiet.output(entries("a", 1)) == []
        assert quiet.output(entries("a", 1, 2) + entries("b", 1, 2)) == entries("a", 2)
        assert quiet.output(entries("b", 2, 3)) == entries("b", 3)

    @pytest.mark.parametrize("others", [[], [{"id": "old"}]])
    def test_an_empty_feed_has_had_its_own(self, site, others):
        feeds = {"/new": [], "/other": others}
        for path, items in feeds.items():
            site.routes[path] = {"version": "https://jsonfeed.org/version/1.1", "items": items}
        read = node("Read", "feed", url=[site.url + path for path in feeds])
        quiet = line(read, guard(first_run="skip", group="input.feed"))
        assert quiet.output() == []
        feeds["/new"].append({"id": "first"})
        assert [entry["id"] for entry in quiet.output()] == ["first"]

    def test_it_lasts_for_every_call_of_a_sub_flow(self):
        line(guard(first_run="skip"), name="Sift")
        quiet = line(node("Each", "sub-flow", workflow="Sift", inputs={"id": "{{ input.id }}"}))
        assert (quiet.output(rows(1, 2, 3)), quiet.output(rows(3, 4))) == ([], rows(4))

    def test_choosing_it_later_swallows_nothing(self):
        line(guard(scope="persist")).output(entries("a", 1))
        later = line(guard(scope="persist", first_run="skip", group="input.feed"))
        assert later.output(entries("a", 1, 2)) == entries("a", 2)

    def test_forgetting_a_key_lets_it_through_and_clearing_starts_afresh(self):
        quiet = line(guard(first_run="skip"))
        quiet.output(rows(1))
        erase.clear(Selection(collection="new", key="1"))
        assert quiet.output(rows(1)) == rows(1)
        erase.clear(Selection(collection="new"))
        assert quiet.output(rows(1, 2)) == []

    def test_an_item_without_a_group_leaves_by_the_error_port(self):
        quiet = graph(
            node("Start", "manual", next="New"),
            guard(first_run="skip", group="input.feed", next={"error": "Bad"}),
            node("Bad", "set", fields={"id": "{{ input.input.id }}"}),
        )
        assert quiet.output(entries("a", 1) + rows(2)) == rows(2)


@pytest.mark.parametrize("across", ["runs", "input"])
def test_loosely_typed_keys_can_count_as_one(across):
    assert line(guard(loose=True, across=across)).output(rows("b@x.org", " B@x.org ")) == rows("b@x.org")
