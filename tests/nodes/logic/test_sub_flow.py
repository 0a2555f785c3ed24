"""Run rule 8."""

from tests.support.building import graph, line, node, stored
from tests.support.holding import started
from tests.support.process import until
from webapp.engine import past_runs


def call(**options):
    return node("Call", "sub-flow", workflow="Called", **options)


def count(scope, name="Count"):
    return node(name, "data-store", operation="increment", scope=scope, key="n")


def test_inputs_are_its_variables_and_its_triggers_item_for_each_item():
    fields = {"is": "{{ a }} {{ b }} {{ input.c }} {{ typeof own }}"}
    line(node("Look", "set", fields=fields), name="Called", variables={"a": 0, "b": "usual"})
    workflow = line(
        call(inputs={"a": "{{ input.value }}", "c": "c"}),
        node("Back", "set", fields={"from": "{{ outputs.start.value }}"}, keep=True),
        variables={"own": 1},
    )
    assert workflow.output([1, 2]) == [{"is": f"{n} usual c undefined", "from": n} for n in (1, 2)]


def test_it_shares_the_run_scope_and_undo_and_has_its_own_workflow_scope():
    called = line(count("workflow", "Own"), count("run"), name="Called")
    workflow = line(count("workflow", "Own"), count("run"), call())
    assert workflow.output()[0]["value"] == 2
    assert stored(workflow=called.id) == stored(workflow=workflow.id) == {"n": 1}
    assert len(past_runs.newest(9)) == 1
    past_runs.undo(int(workflow.last.id))
    assert stored() == {}


def test_it_takes_no_turn_so_a_workflow_may_call_itself():
    workflow = graph(
        node("Start", "manual", next="More"),
        node("More", "if", condition="input.n > 0", next={"then": "Call", "else": "End"}),
        call(inputs={"n": "{{ input.n - 1 }}"}),
        node("End", "stop"),
        name="Called",
    )
    assert workflow.output({"n": 16}) == [{"n": 0}]
    assert "16 deep" in workflow.failure({"n": 17})


def test_its_stop_ends_only_itself_and_its_failure_is_its_callers_items():
    line(node("Stop", "stop", status="failure", message="No stock"), name="Called")
    (item,) = line(call(next={"error": "End"}), node("End", "stop")).output({"id": 1})
    assert item == {"error": "In “Called”, No stock", "input": {"id": 1}}


def test_a_missing_or_broken_workflow_is_named():
    workflow = line(call())
    assert workflow.codes == {"unknown-workflow"} and "Called" in workflow.failure()
    line(node("Broken", "limit"), name="Called")
    assert "Broken" in workflow.failure()


def test_cancel_reaches_into_it():
    line(node("Wait", "wait", seconds="1h"), name="Called")
    run, future = started(line(call()))
    until(lambda: run.active_step and run.active_step.place.name == "Wait")
    run.cancel()
    assert future.result(20).status == "cancelled"
