"""Run rule 10."""

from tests.support.building import line, node, stored
from webapp.database import db
from webapp.engine import inbox, instances

COUNT = node("Count", "data-store", operation="increment", key="n")


def test_it_reads_real_memory_sees_its_own_writes_and_keeps_none():
    workflow = line(COUNT)
    workflow.run()
    assert [item["value"] for item in workflow.output([{}, {}], dry=True)] == [2, 3]
    assert stored() == {"n": 1}
    assert db.run("SELECT count(*) FROM change").fetchall() == [(1,)]


def test_it_performs_reads_and_records_actions(site):
    site.routes["/orders"] = [{"id": 1}]
    workflow = line(
        node("Fetch", "http", url=f"{site.url}/orders"), site.delivery(), node("Tell", "notify", message="Hi")
    )
    assert workflow.output(dry=True) == [{"id": 1}]
    assert [undone["node"] for undone in workflow.last.would] == ["Deliver", "Tell"]
    assert (site.delivered, inbox.unread_count()) == ([], 0)


def test_it_covers_sub_flows_claims_and_instance_variables():
    line(COUNT, name="Called")
    workflow = line(
        node("New", "remove-duplicates", key="1"),
        node("Keep", "variable", scope="instance", name="v", value=1),
        node("Call", "sub-flow", workflow="Called"),
        node("Look", "set", fields={"v": "{{ instance.variables.v }}"}),
    )
    assert workflow.output(dry=True) == workflow.output(dry=True) == [{"v": 1}]
    assert (stored(with_hidden=True), instances.variables("default")) == ({}, {})
