import pytest

from tests.support.building import graph, node, wired
from tests.support.unattended import Host, notices
from webapp.database import db, preferences, vault
from webapp.engine import instances, workflows
from webapp.engine.run import Run
from webapp.service import announcements, failures

CHECK = node("Check", "code", script="if (!input.ok) throw new Error('the shop is shut')")


@pytest.fixture
def shop():
    return graph(node("In", "webhook", next="Check"), node("Other", "webhook", next="Check"), CHECK, name="Shop")


def call(workflow, results, **options):
    """A + is a run that succeeds."""
    for result in results:
        failures.watch(Run(workflow.plan, {"ok": result == "+"}, source="webhook", **options))
    return [notice.kind for notice in notices()]


@pytest.fixture
def announced(site, monkeypatch):
    vault.set_secret("PHONE", site.url.replace("http", "json") + "/deliver")
    preferences.update({"announce_to": "{{ secrets.PHONE }}"})
    monkeypatch.setattr(announcements, "send_soon", announcements.send_waiting)
    return lambda: [message["title"] for message in site.delivered]


def test_two_failures_in_a_row_are_told_once_and_so_is_the_recovery(shop, reopen):
    assert call(shop, "-+-+-") == []
    reopen()
    assert call(shop, "---") == ["failing"]
    assert failures.is_failing(shop.id)
    reopen()
    assert call(shop, "-++-+") == ["failing", "recovered"]
    assert not failures.is_failing(shop.id)
    first = notices()[0]
    assert ("Shop" in first.title, "the shop is shut" in first.message, first.workflow) == (True, True, shop.id)


def test_runs_by_hand_and_cancelled_runs_do_not_count(shop):
    call(shop, "-")
    shop.failure({})
    (run := Run(shop.plan, {})).cancel()
    failures.watch(run)
    assert notices() == []


def test_an_instance_or_trigger_that_works_does_not_hide_one_that_fails(shop):
    instances.create("work")
    for source in ({"instance": "work"}, {"trigger": "Other"}):
        told = len(notices())
        for _ in range(3):
            call(shop, "-", **source)
            call(shop, "+")
        assert call(shop, "")[told:] == ["failing"]
        assert call(shop, "+", **source)[told:] == ["failing", "recovered"]


def test_removing_the_trigger_that_failed_allows_a_recovery(shop):
    call(shop, "--", trigger="Other")
    document = workflows.get(shop.id).document()
    document.nodes.remove(document.node("Other"))
    workflows.save(shop.id, document)
    assert call(shop, "+") == ["failing", "recovered"]


@pytest.mark.parametrize("results", ["+", "--"])
def test_more_of_the_same_writes_nothing(shop, results):
    call(shop, results)
    changes = db.run("SELECT count(*) FROM change").fetchone()
    call(shop, results)
    assert db.run("SELECT count(*) FROM change").fetchone() == changes


def test_it_is_announced_at_the_address_in_preferences(clock, site, announced):
    graph(*wired(node("Tick", "schedule", every=60), CHECK), enabled=True, name="Shop")
    Host(clock).live(300, step=60)
    assert announced() == ["“Shop” is failing"]


def test_announcements_wait_for_the_network_in_order_and_through_a_restart(shop, clock, site, announced, reopen):
    site.rejects = lambda message: True
    assert call(shop, "--+") == ["failing", "recovered"]
    assert len(site.calls) == 1
    reopen()
    site.rejects = lambda message: False
    for _ in range(2):
        clock.advance(announcements.FIRST_RETRY)
        announcements.send_waiting()
    assert announced() == ["“Shop” is failing", "“Shop” works again"]


def test_no_secret_is_announced(site, announced):
    vault.set_secret("TOKEN", "hunter2-hunter2")
    call(
        graph(*wired(node("In", "webhook"), node("End", "stop", status="failure", message="{{ secrets.TOKEN }}"))), "--"
    )
    assert announced()
    assert "hunter2" not in str(site.delivered) + notices()[0].message


def test_a_real_webhook_counts(app):
    hook = app.add(*wired(node("In", "webhook"), node("Check", "code", script="input.body.a.b")))["webhook_url"]
    assert [app.request("POST", hook, json=body).status for body in ({}, {}, {}, {"a": {}})] == [500, 500, 500, 200]
    assert [notice.kind for notice in notices()] == ["failing", "recovered"]
