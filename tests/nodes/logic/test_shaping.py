"""Set, Code, Split, Aggregate and Sort."""

import pytest

from tests.support.building import line, node


@pytest.mark.parametrize(("keep", "item"), [(False, {"b": 2}), (True, {"a": 1, "b": 2})])
def test_set_gives_only_its_fields_unless_it_keeps_the_others(keep, item):
    assert line(node("Set", "set", fields={"b": "{{ input.a + 1 }}"}, keep=keep)).output({"a": 1, "b": 0}) == [item]


@pytest.mark.parametrize(
    ("script", "output"),
    [
        ("return { a: 1, gone: undefined }", [{"a": 1}]),
        ("return [{ a: 1 }, 2, [3]]", [{"a": 1}, {"value": 2}, {"value": [3]}]),
        ("return 0", [{"value": 0}]),
        ("return null", []),
        ("// nothing", []),
    ],
)
def test_code_gives_an_object_a_list_or_nothing(script, output):
    assert line(node("Code", "code", script=script)).output() == output


@pytest.mark.parametrize(("mode", "times"), [("each", 3), ("all", 1)])
def test_code_runs_for_each_item_or_once(mode, times):
    assert line(node("Code", "code", script="return items.length", mode=mode)).output([0] * 3) == [{"value": 3}] * times


def test_split_gives_an_item_for_each_element_and_refuses_what_is_no_list():
    workflow = line(node("Split", "split", list="input.list"))
    assert workflow.output([{"list": [{"a": 1}, None]}, {"list": []}]) == [{"a": 1}, {"value": None}]
    assert "not a list" in workflow.failure({"list": "abc"})


def test_aggregate_gives_one_item():
    assert line(node("All", "aggregate")).output([{"a": 1}, {}]) == [{"items": [{"a": 1}, {}], "count": 2}]


@pytest.mark.parametrize(
    ("order", "given", "expected"),
    [
        ("ascending", [10, 9, 2**63 + 1, 2**63, 9.5], [9, 9.5, 10, 2**63, 2**63 + 1]),
        ("ascending", [None, "b", 2, "a"], [2, "a", "b", None]),
        ("descending", [None, 1, 2], [2, 1, None]),
        ("ascending", [[1, "b"], [1, "a"], [0, None]], [[0, None], [1, "a"], [1, "b"]]),
    ],
)
def test_sort(order, given, expected):
    output = line(node("Sort", "sort", by="input.value", order=order)).output(given)
    assert [item["value"] for item in output] == expected


@pytest.mark.parametrize("order", ["ascending", "descending"])
def test_equal_items_keep_their_order(order):
    items = [{"n": n} for n in range(5)]
    assert line(node("Sort", "sort", by="1", order=order)).output(items) == items
