import pytest

from tests.support.building import line, node, stored


def watcher(*after, **settings):
    return line(node("Moved", "changed", **{"value": "input.value", **settings}), *after)


def changes(watch, *values):
    return [item["change"] for value in values for item in watch.output({"value": value})]


def test_the_first_value_is_only_remembered():
    watch = watcher()
    assert changes(watch, 1, 1.0, 3) == [{"previous": 1, "current": 3, "diff": 2}]
    assert stored(collection="moved") == {"value": 3}


def test_the_first_value_of_each_key_may_pass():
    watch = watcher(key="input.id", first_run="pass")
    first = {"id": "a", "value": 1}
    assert watch.output(first) == [first | {"change": {"previous": None, "current": 1, "diff": None}}]
    assert [item["id"] for item in watch.output([first, {"id": "b", "value": 1}])] == ["b"]


def test_falsy_values_differ_and_field_order_does_not_count():
    values = [None, False, 0, "", "0", [], {"a": 1, "b": 2}]
    assert [change["current"] for change in changes(watcher(), 1, *values, {"b": 2, "a": 1})] == values


def test_an_undefined_value_is_an_error_and_changes_nothing():
    watch = watcher()
    changes(watch, 1)
    assert "undefined" in watch.failure({})
    assert changes(watch, 1) == []


def test_a_drift_is_measured_from_the_last_value_let_through():
    watch = watcher(by=5)
    assert changes(watch, 100, 98, 96, 95, 92) == [{"previous": 100, "current": 95, "diff": -5}]
    assert "differs by 3" in watch.step("Moved").skips[0].why
    assert "not a number" in watch.failure({"value": "sold out"})


@pytest.mark.parametrize(("before", "after", "diff"), [(19.99, 19.89, -0.1), (2**63, 2**63 + 1, 1), ("5", "7.5", 2.5)])
def test_numbers_differ_as_they_are_written(before, after, diff):
    assert [change["diff"] for change in changes(watcher(by=0.1), before, after)] == [diff]


def test_a_text_gives_its_added_and_removed_lines():
    assert [change["diff"] for change in changes(watcher(), "a\nb\nb\nc", "a\nb\nc\nd", "a\nc\nb\nd")] == [
        {"added": ["d"], "removed": ["b"]},
        {"added": ["c", "b"], "removed": ["b", "c"]},
    ]


@pytest.mark.parametrize("ignore", [["Updated", "visitors"], "Updated\nvisitors\n"])
def test_ignored_lines_are_no_change_and_in_no_diff(ignore):
    found = changes(watcher(ignore=ignore), "Open\nUpdated 1", "Open\nUpdated 2\n7 visitors", "Shut\nUpdated 3")
    assert [change["diff"] for change in found] == [{"added": ["Shut"], "removed": ["Open"]}]


def test_several_items_need_a_key():
    assert "no Key" in watcher().failure([{"value": 1}, {"value": 2}])
    assert stored() == {}


def test_a_change_that_was_not_delivered_is_still_a_change(site):
    watch = watcher(site.delivery())
    changes(watch, "old")
    site.rejects = lambda item: True
    watch.failure({"value": "new"})
    site.rejects = lambda item: False
    assert [change["previous"] for change in changes(watch, "new", "new")] == ["old"]


def test_within_a_batch_each_value_is_compared_with_the_one_before(site):
    watch = watcher(site.delivery(), key="'price'")
    site.rejects = lambda item: item["value"] == 2
    watch.failure([{"value": value} for value in (1, 2, 2, 3)])
    assert [item["change"]["previous"] for item in site.delivered] == [2]
    assert stored() == {"price": 3}
