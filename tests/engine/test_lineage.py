"""A claim becomes memory when all that descends from its item has left the workflow, and never otherwise."""

import random

import pytest

from tests.support.building import graph, line, node
from webapp.database import db

ITEMS = [{"id": id} for id in (1, 2, 3)]
NEW = node("New", "remove-duplicates", key="input.id", scope="shared")
FAIL_2 = node("Fail", "code", script="if (input.id === 2) throw 1; return input")
FAIL = node("Fail", "code", script="throw 1")


def come_again():
    assert not db.run("SELECT * FROM claim").fetchall()
    return [item["id"] for item in line(NEW).output(ITEMS)]


CASES = {
    "dropped by a Filter": ([node("No", "filter", condition="false")], []),
    "out of an unwired port": ([node("If", "if", condition="false"), FAIL], []),
    "into a successful Stop": ([node("Stop", "stop")], []),
    "into a failing Stop": ([node("Stop", "stop", status="failure")], [1, 2, 3]),
    "cut by Limit": ([node("One", "limit", count=1)], [2, 3]),
    "one descendant of several fails": ([node("Two", "split", list="[{}, input]"), FAIL_2], [2]),
    "out of the error port": ([FAIL_2 | {"next": {"error": "On"}}, node("On", "aggregate")], [2]),
    "an aggregate fails": ([node("All", "aggregate"), FAIL], [1, 2, 3]),
    "Code over all items fails later": ([node("All", "code", mode="all", script="return items"), FAIL_2], [1, 2, 3]),
    "a once node fails": ([FAIL | {"once": True}], [1, 2, 3]),
    "a once node succeeds": ([FAIL_2 | {"once": True}], []),
}


@pytest.mark.parametrize("case", CASES)
def test_what_comes_again(case):
    nodes, expected = CASES[case]
    workflow = line(NEW, *nodes)
    assert not workflow.plan.errors
    workflow.run(ITEMS)
    assert come_again() == expected


def test_what_is_still_waiting_at_a_stop_comes_again():
    fork = node("If", "if", condition="input.id < 2", next={"then": "Stop", "else": "Later"})
    stop, later = node("Stop", "stop"), node("Later", "aggregate")
    graph(node("Start", "manual", next="New"), NEW | {"next": "If"}, fork, stop, later).output(ITEMS)
    assert come_again() == [2, 3]


def test_a_claim_waits_for_a_sub_flow_and_one_made_there_waits_for_the_caller():
    line(FAIL_2, name="Fails")
    line(NEW, name="Guards")
    line(NEW, node("Call", "sub-flow", workflow="Fails", inputs="{{ input }}")).failure(ITEMS)
    assert come_again() == [2]
    line(node("Forget", "data-store", operation="clear", scope="shared", collection="new")).run()
    line(node("Call", "sub-flow", workflow="Guards", inputs="{{ input }}"), FAIL_2).failure(ITEMS)
    assert come_again() == [2]


def random_node(chance, name, later):
    type, settings, ports = chance.choice(
        [
            ("set", {"keep": True}, ["success"]),
            ("set", {"keep": True, "once": True}, ["success"]),
            ("filter", {"condition": "input.id !== 1"}, ["success"]),
            ("if", {"condition": "input.id === 3"}, ["then", "else"]),
            ("split", {"list": "[input, input]"}, ["success"]),
            ("aggregate", {}, ["success"]),
            ("sort", {"by": "input.id"}, ["success"]),
            ("wait", {"seconds": 0}, ["success"]),
            ("data-store", {"key": "k"}, ["success"]),
            ("data-store", {"key": "k", "operation": "increment"}, ["success"]),
            ("remove-duplicates", {"key": "input.id ?? 0"}, ["new", "seen"]),
            ("sub-flow", {"workflow": "Called", "inputs": "{{ input }}"}, ["success"]),
        ]
    )
    wires = {port: chance.sample(later, min(len(later), chance.randint(1, 2))) for port in ports}
    return node(name, type, next=wires, **settings)


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.parametrize("last", ["succeeds", "fails"])
def test_in_any_workflow_every_claim_is_settled_or_handed_back(seed, last):
    chance, names = random.Random(seed), [*"ABCDEF", "Last"]
    line(node("Twice", "split", list="[input, input]"), node("New", "remove-duplicates", key="input"), name="Called")
    nodes = [random_node(chance, name, names[index + 1 :]) for index, name in enumerate(names[:-1])]
    end = node("Last", "code", script="throw 1" if last == "fails" else "return input")
    outcome = graph(node("Start", "manual", next="New"), NEW | {"next": "A"}, *nodes, end).run(ITEMS)
    assert "unexpected" not in outcome.message
    assert bool(come_again()) == (outcome.status == "failure")
