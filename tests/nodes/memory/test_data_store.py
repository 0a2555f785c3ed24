import json

import pytest

from tests.support.building import Workflow, graph, line, node, stored
from webapp import service
from webapp.database import preferences
from webapp.engine import workflows
from webapp.engine.node import NODE_TYPES
from webapp.formats.workflow_file import read_workflow, write_workflow
from webapp.memory import erase
from webapp.memory.browse import Selection
from webapp.nodes.memory.data_store import DataStore


def store(operation, name=None, **settings):
    return node(name or operation.title(), "data-store", operation=operation, **settings)


def shared(operation, **settings):
    return line(store(operation, scope="shared", **settings))


def test_it_gets_from_its_own_workflow_unless_told_otherwise():
    plain = line(node("Store", "data-store", key="nest"))
    assert plain.output() == [{"key": "nest", "found": False, "value": None}]
    assert plain.step("Store").memory[0].address.scope == "workflow"


def test_a_value_is_there_in_the_next_run_and_after_a_restart(reopen):
    swap = line(store("get", key="nest"), store("set", key="nest", value="{{ [outputs.get.value] }}"))
    assert swap.output() == [{"key": "nest", "value": [None]}]
    reopen()
    assert swap.output() == [{"key": "nest", "value": [[None]]}]


@pytest.mark.parametrize("operation", ["get", "set", "delete", "increment", "list", "clear"])
def test_only_list_and_clear_do_without_a_key(operation):
    assert line(store(operation)).codes == (set() if operation in ("list", "clear") else {"invalid-setting"})


@pytest.mark.parametrize(
    ("format", "typed", "value"),
    [("text", "007", "007"), ("number", "-2.5", -2.5), ("boolean", "false", False), ("json", '{"a": [1]}', {"a": [1]})],
)
def test_the_format_reads_typed_text(format, typed, value):
    assert line(store("set", key="k", value=typed, format=format)).output() == [{"key": "k", "value": value}]


@pytest.mark.parametrize("format", ["number", "boolean", "json"])
def test_typed_text_that_does_not_fit_its_format_is_a_problem(format):
    [problem] = line(store("set", key="k", value="acorn", format=format)).problems
    assert "Value format" in problem.message


@pytest.mark.parametrize("value", [None, False, 0, "", "12", 12, 2**63 + 1, {"z": 1, "a": [None]}, "{{ run.id }}"])
@pytest.mark.parametrize("format", ["text", "number"])
def test_a_value_from_another_node_is_stored_as_it_is(value, format):
    shared("set", key="k", value="{{ input.v }}", format=format).output({"v": value})
    assert json.dumps(shared("get", key="k").output()) == json.dumps([{"key": "k", "found": True, "value": value}])


def test_delete_says_whether_there_was_a_value():
    shared("set", key="k", value=None).output()
    assert [item["deleted"] for item in shared("delete", key="k").output([{}, {}])] == [True, False]
    assert shared("delete", key="k").output() == [{"key": "k", "deleted": False}]


def test_a_counter_starts_by_itself_and_can_count_down():
    assert shared("increment", key="n").output([{}, {}]) == [{"key": "n", "value": 1}, {"key": "n", "value": 2}]
    assert shared("increment", key="n", by=-5).output() == [{"key": "n", "value": -3}]


def test_text_cannot_be_incremented():
    shared("set", key="n", value="3").output()
    assert "not a number" in shared("increment", key="n").failure()
    assert stored() == {"n": "3"}


def test_list_and_clear_run_once_and_stay_in_their_scope_and_collection(clock):
    shared("set", key="{{ input.value }}", value=1).output(["b", "a"])
    shared("set", key="aside", value=1, collection="other").output()
    line(store("set", key="private", value=1)).output()
    listed = shared("list").output([{}, {}])
    assert [(item.pop("key"), item.pop("value"), list(item)) for item in listed] == [
        (k, 1, ["lastModified"]) for k in "ab"
    ]
    assert listed[0]["lastModified"].startswith("2027-01-15T08:00:00")
    assert shared("clear").output([{}, {}]) == [{"cleared": 2}]
    assert stored() == {"aside": 1, "private": 1}


def test_only_the_shared_scope_lets_another_workflow_read_and_overwrite():
    line(store("set", key="k", value="mine")).output()
    assert line(store("get", key="k")).output()[0]["found"] is False
    shared("set", key="k", value="first").output()
    shared("set", key="k", value="second").output()
    assert shared("get", key="k").output()[0]["value"] == "second"


def test_an_imported_copy_starts_empty():
    original = line(store("increment", key="n"))
    original.output()
    copy = Workflow(workflows.create(read_workflow(write_workflow(original.plan.document).encode())).id)
    assert (copy.output()[0]["value"], original.output()[0]["value"]) == (1, 2)


def test_entries_can_be_seen_and_cleared_by_hand():
    counter = line(store("increment", key="n"))
    counter.output()
    assert stored(scope="workflow", workflow=counter.id) == {"n": 1}
    erase.clear(Selection(scope="workflow", workflow=counter.id))
    assert counter.output()[0]["value"] == 1


def test_another_data_folder_has_a_store_of_its_own(tmp_path):
    shared("set", key="k", value=1).output()
    service.prepare(tmp_path / "elsewhere")
    assert shared("get", key="k").output()[0]["found"] is False


def test_a_full_scope_refuses_and_evicts_nothing(monkeypatch):
    limits = preferences.Preferences(scope_entries=2)
    monkeypatch.setattr(preferences, "current", lambda: limits)
    assert "limit of 2 entries" in shared("set", key="{{ input.value }}", value=1).failure(["a", "b", "c"])
    assert stored() == {"a": 1, "b": 1}


def test_a_run_resumes_after_the_last_id_seen():
    newer = line(
        store("get", key="cursor", once=True),
        node("Sightings", "split", list="outputs.start.ids"),
        node("Newer", "filter", condition="input.value > (outputs.get.value ?? 0)", next=["Report", "Set"]),
        store("set", key="cursor", value="{{ max(...items.map(item => item.value)) }}", once=True, next="Drop"),
        node("Drop", "filter", condition="false", next="Report"),
        node("Report", "set", keep=True),
    )
    runs = [newer.output({"ids": ids}) for ids in ([3, 1], [1, 3], [3, 8, 5])]
    assert [[item["value"] for item in output] for output in runs] == [[3, 1], [], [8, 5]]


def test_a_budget_of_calls_holds_across_runs_and_items():
    budget = line(store("increment", key="calls"), node("Within", "filter", condition="input.value <= 3"))
    assert [len(budget.output([{}, {}])) for _ in range(3)] == [2, 1, 0]


def test_get_code_set_loses_no_update_among_items():
    add = graph(
        node("Start", "manual", next="Get"),
        store("get", key="sum", next="Add"),
        node("Add", "code", script="return { sum: (input.value ?? 0) + outputs.start.value }", next="Set"),
        store("set", key="sum", value="{{ input.sum }}"),
    )
    assert add.output(list(range(101)))[-1]["value"] == 5050


def test_it_leads_the_memory_nodes_in_the_palette():
    assert (
        min((kind for kind in NODE_TYPES.values() if kind.group == "memory"), key=lambda kind: kind.rank) is DataStore
    )
