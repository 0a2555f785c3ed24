import shutil

import pytest

from tests.support.building import line, node, stored
from tests.support.process import until
from webapp.database import db, folder
from webapp.engine import forgetting, inbox, past_runs, retention
from webapp.engine.run import Run
from webapp.errors import Conflict
from webapp.formats.backup import restore_backup, write_backup
from webapp.memory import erase
from webapp.memory.browse import Selection
from webapp.service import runs

PRIVATE = "zebra-quartz-7391"


def files_holding(text):
    return [file.name for file in folder.path().rglob("*") if file.is_file() and text.encode() in file.read_bytes()]


def run_ids():
    return {str(run.id) for run in past_runs.newest(100)}


def keeper(*after):
    keep = node("Keep", "data-store", operation="set", key="{{ input.key }}", value="{{ input.value }}")
    return line(keep, *after)


def test_afterwards_the_value_is_in_none_of_the_folders_bytes(tmp_path):
    with db.alone() as writer:
        writer.execute("PRAGMA secure_delete = OFF")  # as SQLite is built on most systems
    workflow = keeper(node("Tell", "notify", message="Kept {{ input.value }}"))
    for value in (f"{PRIVATE} at first", {"long": PRIVATE * 5_000}, PRIVATE):
        workflow.output({"key": "card", "value": value})
    write_backup(tmp_path / "backup")
    restore_backup(tmp_path / "backup")
    shutil.copy(folder.path(folder.DATABASE), folder.path("before-upgrade-1.db"))
    assert len(files_holding(PRIVATE)) >= 2

    assert forgetting.runs_quoting(Selection(workflow=workflow.id)) == 3
    assert forgetting.erase(Selection(workflow=workflow.id), with_runs=True) == 1
    assert files_holding(PRIVATE) == []
    assert (run_ids(), inbox.newest(10)) == (set(), [])


def test_a_command_erases_from_under_the_running_app(app):
    workflow = app.add_line(node("Keep", "data-store", operation="set", key="k", value="{{ input.value }}"))
    app.run(workflow, {"value": PRIVATE})
    assert app.command("store", "clear", "--with-runs", "--yes").returncode == 0
    assert files_holding(PRIVATE) == []
    assert app.run(workflow, {"value": 1})["status"] == "success"


def test_without_runs_only_entries_and_history_go():
    workflow = keeper()
    run = workflow.run({"key": "card", "value": PRIVATE})
    assert forgetting.erase(Selection(), with_runs=False) == 1
    assert (stored(), run_ids()) == ({}, {run.id})
    assert db.run("SELECT count(*) FROM change").fetchall() == [(0,)]


def test_runs_can_still_be_erased_after_their_entries_are_long_gone():
    workflow = keeper()
    workflow.output({"key": "card", "value": PRIVATE})
    erase.clear(Selection())
    retention.prune()
    forgetting.erase(Selection(workflow=workflow.id), with_runs=True)
    assert files_holding(PRIVATE) == []


def test_one_key_takes_only_the_runs_that_met_it():
    workflow = keeper()
    workflow.output({"key": "a", "value": 1})
    other = workflow.run({"key": "b", "value": 1})
    workflow.output([*({"key": f"k{number}", "value": 1} for number in range(60)), {"key": "a", "value": 2}])

    assert forgetting.runs_quoting(Selection(key="a")) == 2
    forgetting.erase(Selection(key="a"), with_runs=True)
    assert run_ids() == {other.id}
    assert "b" in stored()


@pytest.mark.parametrize("value", [PRIVATE, f'"{PRIVATE}"\n' * 3_000, 4111111111111111], ids=["text", "long", "number"])
def test_a_run_or_message_that_only_quotes_the_value_goes_too(value):
    workflow, bystander = keeper(), line(node("Pass", "filter", condition="true"))
    workflow.output({"key": "card", "value": {"number": value, "valid": True}})
    bystander.output({"heard": value})
    inbox.post("message", "Heard", f"It is {value}", workflow=bystander.id, run=None)
    innocent = bystander.run({"card": "something else", "valid": True})

    forgetting.erase(Selection(workflow=workflow.id), with_runs=True)
    assert run_ids() == {innocent.id}
    assert files_holding(PRIVATE) == files_holding("4111111111111111") == []


def test_nothing_is_erased_while_a_run_that_could_record_it_again_goes_on():
    run = Run(keeper(node("Wait", "wait", seconds=60)).plan, {"key": "card", "value": PRIVATE})
    runs.start(run)
    try:
        until(stored)
        with pytest.raises(Conflict, match="1 run in progress"):
            forgetting.erase(Selection(), with_runs=True)
        assert stored() == {"card": PRIVATE}
    finally:
        runs.cancel_all(patience=30)
