import threading

from tests.support.building import file_of, graph, node, wired
from tests.support.process import until
from tests.support.unattended import Host, notices, statuses
from webapp.engine import workflows
from webapp.service import listeners
from webapp.values import to_json


def ticking(*nodes, every=60, **fields):
    return graph(*wired(node("Tick", "schedule", every=every), *nodes), enabled=True, **fields)


def stalled(clock, site, **fields):
    """A workflow whose runs wait at the site, a function that lets a minute pass, and the event that frees them."""
    free = threading.Event()
    site.rejects = lambda item: not free.wait(30)
    workflow, host = ticking(site.delivery(), **fields), Host(clock)

    def a_minute_later(*expected):
        clock.advance(60)
        until(lambda: host.listeners.tick(clock.time) and statuses(workflow) == list(expected))

    return workflow, host, a_minute_later, free


def test_saving_switching_and_deleting_are_noticed(clock):
    host, workflow = Host(clock), ticking(node("Tell", "notify", title="old"))
    host.jump(60)
    document = workflows.get(workflow.id).document()
    document.node("Tell").settings["title"] = "new"
    workflows.save(workflow.id, document)
    host.jump(60)
    workflows.switch(workflow.id, enabled=False)
    host.jump(60)
    workflows.switch(workflow.id, enabled=True)
    host.jump(60)
    workflows.delete(workflow.id, with_memory=False)
    host.jump(60)
    assert [notice.title for notice in notices()] == ["old", "new", "new"]


def test_a_schedule_queues_one_run_at_most(clock, site):
    _, host, a_minute_later, free = stalled(clock, site)
    a_minute_later("running")
    for _ in range(5):
        a_minute_later("running", "waiting")
    free.set()
    host.settle()
    assert [tick["missed"] for tick in site.delivered] == [0, 0, 3]


def test_with_overlap_its_runs_go_side_by_side(clock, site):
    _, host, a_minute_later, free = stalled(clock, site, overlap=True)
    for count in (1, 2, 3):
        a_minute_later(*["running"] * count)
    free.set()
    host.listeners.join()


def test_switching_off_cancels_the_queued_run_and_lets_the_other_finish(clock, site):
    workflow, host, a_minute_later, free = stalled(clock, site)
    a_minute_later("running")
    a_minute_later("running", "waiting")
    workflows.switch(workflow.id, enabled=False)
    a_minute_later("running", "cancelled")
    free.set()
    host.listeners.join()
    assert statuses(workflow) == ["success", "cancelled"]


def test_a_crowd_of_slow_runs_keeps_no_other_waiting(clock, site, monkeypatch):
    monkeypatch.setattr(listeners, "CROWD", 2)
    monkeypatch.setattr(listeners, "CROWD_SECONDS", 0.01)
    everyone = threading.Barrier(7)
    site.rejects = lambda item: everyone.wait(30) < 0
    for _ in range(7):
        ticking(site.delivery())
    host = Host(clock)
    clock.advance(60)
    until(lambda: host.listeners.tick(clock.time) and len(site.delivered) == 7)
    host.listeners.join()


def test_a_broken_workflow_says_so_and_a_wrong_zone_stops_no_other(clock):
    ticking(node("Tell", "notify", title="fine"))
    ticking(node("Sift", "filter"), name="Draft")
    ticking(node("Tell", "notify"), timezone="Mars/Olympus", name="Far")
    Host(clock).live(120, step=60)
    assert sorted(notice.title for notice in notices()) == [
        "fine",
        "fine",
        "“Draft” is failing",
        "“Far” cannot start by itself",
    ]


def test_the_real_app_runs_what_a_command_imported_and_takes_up_a_file_after_a_kill(app, site, tmp_path):
    (tray := tmp_path / "tray").mkdir()
    (tray / "a").touch()
    arrived, free = threading.Event(), threading.Event()
    site.rejects = lambda item: not arrived.is_set() and (arrived.set() or free.wait(30))
    trigger = node("File", "folder", path=str(tray), move_to="done", settle=0)
    (tmp_path / "file.json").write_text(to_json(file_of(*wired(trigger, site.delivery()), name="Tray")))
    assert app.command("import", tmp_path / "file.json").returncode == 0
    workflows.switch(workflows.find("Tray").id, enabled=True)
    until(arrived.is_set)
    app.restart()
    until((tray / "done" / "a").exists)
    assert [item["name"] for item in site.delivered] == ["a"]
    free.set()
