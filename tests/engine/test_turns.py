"""Run rules 3 and 9, and Cancel."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.building import line, node, stored
from tests.support.holding import Gate, started
from tests.support.process import until
from webapp.engine import instances, past_runs, retention
from webapp.engine.run import ACTIVE
from webapp.errors import Busy, Conflict

COUNT = node("Count", "data-store", operation="increment", key="runs")
NEW = node("New", "remove-duplicates", key="input.id")


@pytest.fixture
def gate(site):
    yield (gate := Gate(site))
    gate.open()
    until(lambda: not ACTIVE)


def test_a_run_that_gets_no_turn_in_time_never_runs(gate):
    workflow = line(COUNT, gate.node)
    _, first = started(workflow)
    until(lambda: gate.arrivals)
    with pytest.raises(Busy):
        started(workflow, patience=0.01)[1].result(30)
    _, third = started(workflow)
    gate.open()
    assert first.result(30).status == third.result(30).status == "success"
    assert stored() == {"runs": 2}


def test_other_workflows_instances_and_overlapping_runs_go_side_by_side(gate):
    instances.create("other")
    workflow, overlapping = line(gate.node), line(gate.node, overlap=True)
    for one, instance in [(workflow, "default"), (workflow, "other"), *[(overlapping, "default")] * 2]:
        started(one, instance=instance)
    until(lambda: len(gate.arrivals) == 4)


def test_cancel_ends_a_waiting_run_and_one_that_is_outside(gate):
    workflow = line(COUNT, gate.node)
    outside = started(workflow)
    until(lambda: gate.arrivals)
    for run, future in (started(workflow), outside):
        with pytest.raises(Conflict):
            past_runs.undo(run.id)
        run.cancel()
        assert future.result(20).status == past_runs.get(run.id).status == "cancelled"
    assert stored() == {"runs": 1}


def test_cancel_hands_claims_back_and_no_error_port_catches_it():
    wait = node("Wait", "wait", seconds="{{ input.wait }}", next={"error": "Count"})
    workflow = line(NEW, wait, COUNT)
    run, future = started(workflow, {"id": 1, "wait": "1h"})
    until(lambda: run.active_step and run.active_step.place.name == "Wait")
    run.cancel()
    assert (future.result(20).status, stored(key="runs")) == ("cancelled", {})
    workflow.run({"id": 1, "wait": 0})
    assert workflow.step("New").ports["new"].count == 1


def test_turns_runs_and_claims_are_recovered_when_their_process_is_gone_and_only_then(app, gate):
    shared = node("New", "remove-duplicates", key="input.id", scope="shared")
    held, rival = line(shared, gate.node), line(shared)
    with ThreadPoolExecutor() as pool:
        pool.submit(app.run, {"id": held.id}, {"id": 1})
        until(lambda: gate.arrivals)
        retention.recover()
        (run,) = past_runs.newest(1)
        assert (run.status, rival.output({"id": 1})) == ("running", [])
        with pytest.raises(Busy):
            started(held, patience=0.01)[1].result(30)
        app.kill()
    gate.open()
    assert held.output({"id": 1}) == [{}]
    retention.recover()
    assert past_runs.get(run.id).status == "interrupted"


def test_a_command_joins_the_apps_session_or_has_its_own(program):
    workflow = line(node("Count", "data-store", operation="increment", scope="session", key="n"))

    def count():
        return json.loads(program.command("run", workflow.id).stdout)["value"]

    assert count() == 1
    program.start()
    assert (count(), program.run({"id": workflow.id})["output"][0]["value"]) == (1, 2)
    program.kill()
    assert count() == 1
