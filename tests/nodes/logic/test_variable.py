import pytest

from tests.support.building import line, node
from webapp.engine import instances, past_runs


def test_each_item_builds_on_the_last_and_the_next_run_starts_afresh():
    workflow = line(node("Sum", "variable", name="total", value="{{ total + input.value }}"), variables={"total": 10})
    for _ in range(2):
        assert workflow.output([1, 2]) == [{"value": 1}, {"value": 2}]
        assert workflow.last.variables == {"total": 13}


def test_a_node_that_writes_a_variable_declares_it():
    workflow = line(node("Look", "set", fields={"was": "{{ later }}"}), node("Name", "variable", name="later", value=1))
    assert workflow.output() == [{"was": None}]


def test_an_instances_variable_outlives_the_run_and_can_be_undone():
    workflow = line(node("Add", "variable", scope="instance", name="n", value="{{ (instance.variables.n ?? 0) + 1 }}"))
    workflow.run([{}, {}])
    workflow.run()
    assert instances.variables("default") == {"n": 3}
    past_runs.undo(int(workflow.last.id))
    assert instances.variables("default") == {"n": 2}


def test_a_value_must_be_defined_and_of_the_declared_type():
    workflow = line(node("Name", "variable", name="n", value="{{ input.n }}"), variable_types={"n": "number"})
    assert workflow.run({"n": "5"}).variables == {"n": 5}
    assert "declared as number" in workflow.failure({"n": "five"})
    assert "undefined" in workflow.failure({})


@pytest.mark.parametrize("name", ["input", "class", "two words", "1st", "{{ x }}"])
def test_an_unusable_name_is_a_problem(name):
    assert line(node("Name", "variable", name=name, value=1)).codes == {"invalid-setting"}
