import pytest

from tests.support.building import file_of, line, node, wired
from webapp.engine import editing, workflows
from webapp.errors import Refusal
from webapp.formats.workflow_file import as_document


def a_line(*nodes):
    return as_document(file_of(*wired(node("Start", "manual"), *nodes)))


def wires(document):
    return {spec.name: spec.next for spec in document.nodes}


def test_a_node_added_on_a_wire_takes_it_over():
    document = a_line(node("End", "aggregate"))
    editing.add(document, "sort", source="Start", port="success", target="End")
    assert wires(document) == {"Start": "Sort", "Sort": "End", "End": None}


def test_a_further_trigger_leads_where_the_first_does():
    document = a_line(node("End", "aggregate"))
    editing.add(document, "schedule")
    assert wires(document) == {"Start": "End", "Schedule": "End", "End": None}


def test_removing_a_node_closes_the_gap():
    document = a_line(node("Check", "if", next={"else": "End"}), node("End", "aggregate"))
    editing.remove(document, "Check")
    assert wires(document) == {"Start": "End", "End": None}


def test_a_guards_copy_has_a_memory_of_its_own():
    document = a_line(node("New", "remove-duplicates", key="input.id"))
    editing.duplicate(document, "New")
    workflows.name_collections(document)
    assert wires(document)["Start"] == ["New", "New 2"]
    assert [spec.settings["collection"] for spec in document.nodes[1:]] == ["new", "new-2"]


def test_renaming_takes_wires_and_expressions_along():
    script = "return [outputs.get.a, outputs['get'], outputs.getter, input.outputs.get]"
    document = a_line(node("Get", "aggregate"), node("Use", "code", script=script))
    editing.rename(document, "Get", "Last seen")
    assert wires(document)["Start"] == "Last seen"
    expected = "return [outputs.lastSeen.a, outputs.lastSeen, outputs.getter, input.outputs.get]"
    assert document.node("Use").settings["script"] == expected
    with pytest.raises(Refusal, match="already named"):
        editing.rename(document, "Use", "Start")


def test_nothing_moves_before_its_trigger():
    with pytest.raises(Refusal, match="cannot change places"):
        editing.move_earlier(a_line(node("End", "aggregate")), "End")


def test_renaming_a_workflow_takes_the_sub_flows_that_call_it_along():
    called = line(node("Make", "set", fields={"a": 1}), name="Old")
    caller = line(node("Call", "sub-flow", workflow="Old"))
    document = workflows.get(called.id).document()
    document.name = "New"
    workflows.save(called.id, document)
    assert caller.output() == [{"a": 1}]
