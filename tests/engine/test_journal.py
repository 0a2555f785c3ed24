from tests.support.building import line, node
from webapp.database import db
from webapp.engine import past_runs


def test_a_step_keeps_exact_counts_and_a_sample():
    workflow = line(node("Even", "if", condition="input.value % 2 === 0"))
    workflow.run(list(range(1001)))
    step = workflow.step("Even")
    assert (step.input.count, step.ports["then"].count, step.ports["else"].count) == (1001, 501, 500)
    assert step.ports["else"].sample[:2] == [{"value": 1}, {"value": 3}]


def test_a_step_shows_what_it_changed():
    workflow = line(node("Count", "data-store", operation="increment", key="n"))
    workflow.run([{}, {}])
    assert [(event.key, event.before, event.after) for event in workflow.step("Count").memory] == [
        ("n", None, "1"),
        ("n", "1", "2"),
    ]


def test_the_record_of_huge_items_is_small():
    wide = {str(number): {str(inner): "x" * 100 for inner in range(200)} for number in range(200)}
    outcome = line(node("All", "aggregate")).run([wide, {"text": "x" * 3_000_000}])
    assert db.run("SELECT max(length(record)) FROM step").fetchone()[0] < 250_000
    assert past_runs.input_of(int(outcome.id)) is None


def test_runs_are_found_by_status_and_by_what_they_handled():
    workflow = line(node("Check", "split", list="input.list"))
    good, bad = (int(workflow.run(item).id) for item in ({"list": ['say "Hi"']}, {}))
    assert [run.id for run in past_runs.newest(9, workflow=workflow.id)] == [bad, good]
    assert [run.id for run in past_runs.newest(9, status="failure")] == [bad]
    assert [run.id for run in past_runs.newest(9, containing='"hi"')] == [good]
