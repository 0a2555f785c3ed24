"""Run rules 1 and 2, `once` and `outputs`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.building import graph, line, node
from webapp.engine import past_runs
from webapp.engine.document import camel_case
from webapp.engine.graph import reachable, reading_order


def mark(name, next=None, **options):
    return node(name, "set", next=next, fields={"by": name}, **options)


def nodes_run(workflow, *input):
    return [record.node for record in past_runs.steps(int(workflow.run(*input).id), 1000).values()]


def test_a_run_starts_at_manual_else_at_the_first_trigger():
    hooks = [node(name, "webhook", path=name) for name in "ab"]
    assert nodes_run(graph(*hooks, node("By hand", "manual"))) == ["By hand"]
    assert nodes_run(graph(*hooks)) == ["a"]


def test_ties_go_by_file_order_and_a_join_runs_once_with_both_lists():
    workflow = graph(
        node("Join", "aggregate"),
        mark("B", "Join"),
        mark("A", "Join"),
        node("Start", "manual", next=["A", "B", "Join"]),
    )
    assert nodes_run(workflow) == ["Start", "B", "A", "Join"]
    assert workflow.last.output == [{"items": [{}, {"by": "B"}, {"by": "A"}], "count": 3}]


def test_a_node_with_no_items_does_not_run():
    assert nodes_run(line(node("None", "filter", condition="false"), node("All", "aggregate"))) == ["Start", "None"]


def test_nodes_after_a_loop_wait_for_it_to_drain():
    workflow = graph(
        node("Start", "manual", next="More"),
        node("After", "aggregate"),
        node("More", "if", condition="input.n > 0", next={"then": "Less", "else": "After"}),
        node("Less", "set", fields={"n": "{{ input.n - 1 }}"}, next="More"),
    )
    assert workflow.output([{"n": 0}, {"n": 3}, {"n": 1}]) == [{"items": [{"n": 0}] * 3, "count": 3}]


@given(st.lists(st.lists(st.integers(0, 7), max_size=3), min_size=8, max_size=8))
def test_in_any_graph_only_a_wire_of_a_loop_leads_back(successors):
    order = reading_order(successors, [0])
    assert sorted(order) == list(range(8))
    for source in range(8):
        for target in reachable([source], successors.__getitem__):
            assert order.index(source) < order.index(target) or source in reachable([target], successors.__getitem__)


def test_the_output_is_what_left_unwired_nodes_by_their_first_port():
    workflow = graph(node("Start", "manual", next=["If", "A"]), node("If", "if", condition="input.n"), mark("A"))
    assert workflow.output([{"n": 0}, {"n": 1}]) == [{"n": 1}, {"by": "A"}, {"by": "A"}]


def test_once_runs_for_the_first_item_and_sees_them_all():
    once = node("Once", "set", once=True, fields={"first": "{{ input.n }}", "all": "{{ items.length }}"})
    assert line(once).output([{"n": 5}, {"n": 6}]) == [{"first": 5, "all": 2}]


def test_outputs_is_each_items_own_ancestor_through_splits_and_sorts():
    workflow = line(
        node("Lines", "split", list="input.lines"),
        node("Sort", "sort", by="input.value"),
        node("Look", "set", fields={"order": "{{ outputs.start.id }}", "line": "{{ outputs.lines.value + 0 }}"}),
    )
    output = workflow.output([{"id": "a", "lines": [3, 1]}, {"id": "b", "lines": [2]}])
    assert [(item["order"], item["line"]) for item in output] == [("a", 1), ("b", 2), ("a", 3)]


@pytest.mark.parametrize("reading", ["outputs.aside?.n", "outputs['as' + 'ide']?.n", "[outputs.aside][0]?.n"])
def test_outputs_of_no_ancestor_is_its_only_item_or_undefined_or_an_error(reading):
    workflow = graph(
        node("Start", "manual", next=["Aside", "Look"]),
        node("Aside", "code", script="return input.give", next="Drop"),
        node("Drop", "filter", condition="false"),
        node("Look", "set", fields={"n": f"{{{{ {reading} }}}}"}),
    )
    assert workflow.output({"give": [{"n": 1}]}) == [{"n": 1}]
    assert workflow.output({"give": []}) == [{}]
    assert "2 items" in workflow.failure({"give": [{"n": 1}, {"n": 2}]})


def test_in_a_loop_outputs_is_the_nearest_ancestor():
    workflow = graph(
        node("Start", "manual", next="Page"),
        node("Page", "set", fields={"n": "{{ (outputs.page?.n ?? 0) + 1 }}"}, next="Again"),
        node("Again", "if", condition="input.n < 4", next={"then": "Page", "else": "End"}),
        node("End", "stop"),
    )
    assert workflow.output([{}, {}]) == [{"n": 4}] * 2


@pytest.mark.parametrize(
    ("name", "camel"), [("Last seen", "lastSeen"), ("HTTP request 2", "httpRequest2"), ("get-userId", "getUserId")]
)
def test_names_under_outputs(name, camel):
    assert camel_case(name) == camel
