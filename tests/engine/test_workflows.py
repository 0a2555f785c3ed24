import pytest

from tests.support.building import Workflow, line, node, stored
from webapp.engine import workflows
from webapp.errors import Conflict, NotFound

COUNT = node("Count", "data-store", operation="increment", key="n")


def renamed(id, name):
    document = workflows.get(id).document()
    document.name = document.nodes[-1].name = document.nodes[0].next = name
    return document


def test_renaming_a_workflow_or_a_guard_keeps_its_memory():
    workflow = line(node("New", "remove-duplicates", key="1"))
    workflow.output()
    workflows.save(workflow.id, renamed(workflow.id, "Another name"))
    assert workflow.output() == []


def test_a_duplicate_has_a_name_and_memory_of_its_own():
    (original := line(COUNT, name="Orders")).run()
    copy = workflows.create(workflows.get(original.id).document())
    assert (copy.name, Workflow(copy.id).output()[0]["value"]) == ("Orders 2", 1)


@pytest.mark.parametrize(("with_memory", "left"), [(True, {}), (False, {"n": 1})])
def test_deleting_takes_the_memory_only_if_asked(with_memory, left):
    (workflow := line(COUNT)).run()
    workflows.delete(workflow.id, with_memory=with_memory)
    assert stored() == left
    with pytest.raises(NotFound):
        workflows.get(workflow.id)


def test_a_stale_edit_or_a_taken_name_is_refused():
    line(COUNT, name="Taken")
    id = line(COUNT).id
    workflows.save(id, renamed(id, "Second"), revision=1)
    for name, revision in [("Third", 1), ("Taken", 2)]:
        with pytest.raises(Conflict):
            workflows.save(id, renamed(id, name), revision=revision)
    assert workflows.get(id).plan.name == "Second"


def test_edits_are_undone_and_redone_in_order():
    id = line(COUNT, name="First").id
    for name in ("Second", "Third"):
        workflows.save(id, renamed(id, name))
    steps = [workflows.step_back(id, workflows.get(id).revision, redo=redo).plan.name for redo in (False, False, True)]
    assert steps == ["Second", "First", "Second"]
    workflows.save(id, renamed(id, "Other"))
    assert not workflows.can_step_back(id, redo=True)
