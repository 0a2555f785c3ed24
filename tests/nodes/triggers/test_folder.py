import os
import sys

import pytest

from tests.support.building import graph, node, wired
from tests.support.unattended import Host, notices, statuses
from webapp.engine import workflows


@pytest.fixture
def tray(tmp_path):
    (tmp_path / "tray").mkdir()
    return tmp_path / "tray"


@pytest.fixture
def watching(tray, site):
    def watching(*between, **settings):
        trigger = node("File", "folder", **{"path": str(tray), **settings})
        return graph(*wired(trigger, *between, site.delivery()), enabled=True)

    return watching


def names(site):
    return [item["name"] for item in site.delivered]


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir() if file.is_file()}


def test_a_file_runs_once_after_it_has_stopped_growing(clock, tray, site, watching):
    watching()
    host = Host(clock)
    for size in range(1, 6):
        (tray / "scan.pdf").write_text("x" * size)
        os.utime(tray / "scan.pdf", (1_700_000_000, 1_700_000_000))
        host.live(1)
    assert site.delivered == []
    host.live(130, step=2)
    path = str(tray / "scan.pdf")
    assert site.delivered == [{"path": path, "name": "scan.pdf", "size": 5, "modified": "2023-11-14T22:13:20.000Z"}]


def test_what_came_or_changed_while_it_was_closed_runs_and_nothing_else(clock, tray, site, watching, reopen):
    watching()
    for name in ("same", "edited"):
        (tray / name).write_text("1")
    Host(clock).live(3)
    site.delivered.clear()
    (tray / "edited").write_text("22")
    (tray / "later").write_text("1")
    reopen()
    Host(clock).live(3)
    assert sorted(names(site)) == ["edited", "later"]


def test_many_files_run_oldest_first(clock, tray, site, watching):
    watching()
    for age in range(30):
        (tray / f"{age}").touch()
        os.utime(tray / f"{age}", (10_000 - age, 10_000 - age))
    Host(clock).live(3)
    assert names(site) == [str(age) for age in reversed(range(30))]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [("*", ["B.CSV", "a.txt", "c.xlsx"]), ("*.csv, *.xlsx", ["B.CSV", "c.xlsx"]), ("*.part", ["d.csv.part"])],
)
def test_the_pattern_chooses_and_passing_files_are_left_alone(clock, tray, site, watching, pattern, expected):
    watching(pattern=pattern)
    for name in ("a.txt", "B.CSV", "c.xlsx", "~$c.xlsx", ".DS_Store", "d.csv.part"):
        (tray / name).touch()
    (tray / "folder.csv").mkdir()
    Host(clock).live(3)
    assert sorted(names(site)) == expected


def test_a_failed_file_is_retried_with_back_off_and_holds_up_no_other(clock, tray, site, watching):
    watching(move_to="done")
    tries, began = [], clock.time
    site.rejects = lambda item: item["name"] == "bad" and not tries.append(clock.time - began)
    for name in ("bad", "good"):
        (tray / name).write_text(name)
    host = Host(clock)
    host.live(40)
    assert (tries, list(contents(tray)), list(contents(tray / "done"))) == ([2, 4, 8, 16, 32], ["bad"], ["good"])
    site.rejects = lambda item: False
    host.live(30)
    assert (names(site), contents(tray)) == (["good", "bad"], {})


def test_a_file_that_was_held_back_comes_again(clock, tray, site, watching):
    watching(node("Slowly", "cooldown", seconds=10))
    for name in ("a", "b"):
        (tray / name).touch()
    Host(clock).live(20)
    assert sorted(names(site)) == ["a", "b"]


def test_a_move_never_overwrites(clock, tray, watching):
    watching(move_to=str(tray.parent / "done"))
    host = Host(clock)
    for text in ("one", "two!", "three"):
        (tray / "report.csv").write_text(text)
        host.live(4)
    assert contents(tray.parent / "done") == {"report.csv": "one", "report (2).csv": "two!", "report (3).csv": "three"}


def test_a_file_that_changed_during_its_run_stays_and_runs_again(clock, tray, site, watching):
    watching(move_to="done")
    (tray / "log").write_text("1")
    site.rejects = lambda item: item["size"] == 1 and not (tray / "log").write_text("12")
    Host(clock).live(8)
    assert ([item["size"] for item in site.delivered], contents(tray / "done")) == ([1, 2], {"log": "12"})


def test_a_move_that_fails_is_announced_and_done_later_without_another_delivery(clock, tray, site, watching):
    watching(move_to=str(blocked := tray.parent / "done"))
    blocked.write_text("a file is in the way")
    (tray / "a").write_text("1")
    Host(clock).live(20)
    assert ["cannot be moved" in notice.message for notice in notices()] == [True]
    blocked.unlink()
    Host(clock).live(3)
    assert (names(site), contents(blocked)) == (["a"], {"a": "1"})


def test_a_missing_folder_is_announced_once_and_watched_when_it_is_back(clock, tray, site, watching):
    workflow = watching()
    tray.rmdir()
    host = Host(clock)
    host.live(20)
    assert statuses(workflow) == ["failure"] * 4
    tray.mkdir()
    (tray / "a").touch()
    host.live(4)
    assert (names(site), [notice.kind for notice in notices()]) == (["a"], ["failing", "recovered"])
    assert str(tray) in notices()[0].message


def test_the_apps_own_data_is_neither_watched_nor_moved(clock, data, tray, site, watching):
    watching(path=str(data), move_to=str(tray))
    Host(clock).live(4)
    assert (site.delivered, contents(tray)) == ([], {})
    assert "own data folder" in notices()[0].message


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_text_holds_up_no_other(clock, tray, site, watching):
    watching()
    for name in ("caf\udce9", "fine"):
        (tray / name).touch()
    Host(clock).live(20)
    assert names(site) == ["fine"]
    assert "Rename it" in notices()[0].message


def test_renaming_the_trigger_repeats_nothing(clock, tray, site, watching):
    workflow, host = watching(), Host(clock)
    (tray / "a").touch()
    host.live(4)
    document = workflows.get(workflow.id).document()
    document.node("File").name = "Renamed"
    workflows.save(workflow.id, document)
    host.live(4)
    assert names(site) == ["a"]


def test_a_clock_set_back_stalls_nothing(clock, tray, site, watching):
    watching()
    (tray / "a").touch()
    host = Host(clock)
    host.jump(-86_400)
    host.live(3)
    assert names(site) == ["a"]


def test_run_by_hand_it_tries_the_newest_file_and_leaves_it(tray, watching):
    workflow = watching(move_to="done")
    for age, name in enumerate(("new", "old")):
        (tray / name).touch()
        os.utime(tray / name, (10_000 - age, 10_000 - age))
    assert (workflow.output()[0]["name"], len(contents(tray))) == ("new", 2)


@pytest.mark.parametrize("settings", [{"path": "tray"}, {"path": "~nobody-at-all"}, {"move_to": "."}, {"path": "/\0"}])
def test_a_path_that_cannot_work_is_a_problem(watching, settings):
    assert watching(**settings).codes == {"invalid-setting"}
