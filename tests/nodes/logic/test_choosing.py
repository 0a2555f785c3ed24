"""If, Filter, Limit and Stop."""

from tests.support.building import graph, line, node, stored


def values(output):
    return [item["value"] for item in output]


def test_if_sends_each_item_one_way():
    workflow = line(node("If", "if", condition="input.value > 1", next={"else": "End"}), node("End", "stop"))
    assert values(workflow.output([2, 1, 3, 0])) == [1, 0]
    assert values(workflow.step("If").ports["then"].sample) == [2, 3]


def test_filter_keeps_the_items_for_which_it_holds():
    assert values(line(node("Keep", "filter", condition="input.value")).output([0, [], "", "0", None])) == [[], "0"]


def test_a_condition_that_cannot_be_worked_out_fails_and_drops_nothing_silently():
    assert "Keep" in line(node("Keep", "filter", condition="input.a.b")).failure([{"a": {}}, {}])


def test_limit_keeps_the_first():
    workflow = line(node("Few", "limit", count="{{ input.value }}"))
    assert [values(workflow.output(items)) for items in ([2, 7, 8], [0, 7], [9, 7])] == [[2, 7], [], [9, 7]]
    assert "whole number" in workflow.failure([1.5])


def test_stop_ends_the_run_with_its_input_as_the_output():
    workflow = graph(
        node("Start", "manual", next=["Before", "Stop", "After"]),
        node("Before", "aggregate"),
        node("Stop", "stop", message="{{ items.length }} were done already"),
        node("After", "data-store", operation="increment", key="n"),
    )
    assert (values(workflow.output([1, 2])), workflow.last.message, stored()) == ([1, 2], "2 were done already", {})


def test_a_failing_stop_gives_its_message_or_its_name():
    assert line(node("Stop", "stop", status="failure", message="Out of stock")).failure() == "Out of stock"
    assert "Give up" in line(node("Give up", "stop", status="failure")).failure()
