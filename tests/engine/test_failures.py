"""Run rules 6 and 7, and workflows with problems."""

import pytest

from tests.support.building import graph, line, node, stored
from webapp.database import db, vault
from webapp.engine.journal import JournalEntry
from webapp.engine.run import ACTIVE

COUNT = node("Count", "data-store", operation="increment", key="n")
ITEMS = [{"id": 1}, {"id": 2, "bad": True}, {"id": 3}]


def check(**options):
    return node("Check", "code", script="if (input.bad) throw new Error('no good'); return input", **options)


def test_a_failure_names_node_item_and_cause_and_finished_steps_stay_done():
    message = line(COUNT, node("Back", "set", fields="{{ outputs.start }}"), check()).failure(ITEMS)
    assert "Check" in message and '"id":2' in message and "no good" in message
    assert stored() == {"n": 3}


def test_a_failure_stops_the_run_there():
    line(check(), COUNT).failure(ITEMS)
    assert stored() == {}


def test_a_wired_error_port_takes_the_item_and_the_run_succeeds():
    output = line(check(next={"success": "End", "error": "End"}), node("End", "stop")).output(ITEMS)
    assert output == [{"error": "Script: no good.", "input": ITEMS[1]}, ITEMS[0], ITEMS[2]]


def test_a_claimed_item_that_fails_blocks_nothing_and_comes_again():
    workflow = line(node("New", "remove-duplicates", key="input.id"), check())
    workflow.failure(ITEMS)
    assert workflow.last.output == [ITEMS[0], ITEMS[2]]
    assert workflow.output([{"id": id} for id in (1, 2, 3)]) == [{"id": 2}]


@pytest.mark.parametrize(
    ("last", "code"),
    [
        (node("Last", "limit"), "invalid-setting"),
        (node("Last", "limit", count=-1), "invalid-setting"),
        (node("Last", "aggregate", next="Nowhere"), "unknown-node"),
        (node("Last", "aggregate", next="Start"), "invalid-setting"),
        (node("Last", "aggregate", next={"error": "Count"}), "invalid-setting"),
    ],
)
def test_a_workflow_with_an_error_fails_before_its_first_step(last, code):
    workflow = line(COUNT, last)
    assert (workflow.codes, "Last" in workflow.failure(), stored()) == ({code}, True, {})


def test_a_workflow_needs_a_trigger_and_a_real_time_zone():
    assert "no trigger" in graph(COUNT).failure()
    assert "Mars/Olympus" in line(COUNT, timezone="Mars/Olympus").failure()


@pytest.mark.parametrize("fault", [OSError, KeyboardInterrupt])
def test_whatever_ends_a_run_it_gives_up_the_write_turn(fault, monkeypatch):
    def fail(*arguments):
        raise fault

    monkeypatch.setattr(JournalEntry, "write", fail)
    with pytest.raises(fault):
        line(COUNT).run()
    if kept := db.has_turn:
        db.end_turn(keep=False)  # or this test would hang instead of failing
    assert not kept and not ACTIVE


@pytest.mark.parametrize("has_secret", [False, True])
def test_a_loop_that_nests_its_item_ever_deeper_is_refused(has_secret):
    if has_secret:
        vault.set_secret("KEY", "the secret")
    workflow = graph(
        node("Start", "manual", next="Wrap"),
        node("Wrap", "set", fields={"inner": "{{ input }}"}, next="Key"),
        node("Key", "variable", name="text", value="is {{ input }}", next="Wrap"),
    )
    assert "nested" in workflow.failure({"s": "the secret"})
