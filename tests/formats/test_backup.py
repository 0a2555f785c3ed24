import os
import sqlite3
import threading
from contextlib import closing

import pytest

from tests.support.building import file_of, line, node, stored, wired
from tests.support.process import until
from webapp.database import close_data_folder, db, folder, vault
from webapp.engine import past_runs, workflows
from webapp.engine.run import Run
from webapp.errors import Refusal
from webapp.formats.backup import inspect_backup, restore_backup, write_backup
from webapp.memory.address import locate
from webapp.memory.store import by_hand
from webapp.service import prepare, runs

COUNT = node("Count", "data-store", operation="increment", key="n")


def put(key, value, scope="shared"):
    with by_hand("Test") as memory:
        memory.collection(locate(scope, "default")).set(key, value)


def change(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.fixture
def backup(tmp_path):
    """Of a workflow that has counted to 1, and has since counted on to 2."""
    workflow = line(COUNT, name="Counter")
    workflow.output()
    write_backup(path := tmp_path / "a backup?#%.db")
    workflow.output()
    return path


def test_a_backup_says_what_it_holds(clock, backup):
    made = clock.time
    clock.advance(100)
    assert inspect_backup(backup) == (made, 1, 1, 1, [])
    assert sorted(path.name for path in backup.parent.iterdir()) == [backup.name, "data"]
    assert os.name == "nt" or backup.stat().st_mode & 0o077 == 0


def test_a_restore_brings_everything_back_and_can_itself_be_taken_back(backup):
    line(COUNT, name="Later")
    kept = restore_backup(backup)
    assert ([saved.name for saved in workflows.every()], stored()) == (["Counter"], {"n": 1})
    assert len(past_runs.newest(10)) == 1

    assert restore_backup(kept) != kept
    assert ([saved.name for saved in workflows.every()], stored()) == (["Counter", "Later"], {"n": 2})


def test_what_lasts_until_quitting_is_not_backed_up(tmp_path):
    put("k", "only for this session", scope="session")
    write_backup(tmp_path / "backup")
    assert b"only for this session" not in (tmp_path / "backup").read_bytes()


def test_secrets_are_in_no_backup_and_come_back_once_they_are_set(tmp_path):
    workflow = line(node("Keep", "data-store", operation="set", key="for hunter-two", value="Bearer hunter-two"))
    workflow.output()
    vault.set_secret("TOKEN", "hunter-two")  # only now, so that the run's record has it unmasked
    write_backup(path := tmp_path / "backup")
    for secret in ("hunter-two", vault.read().token, vault.read().webhook_key):
        assert secret.encode() not in path.read_bytes()

    prepare(tmp_path / "new computer")
    assert "cannot be put back here: TOKEN" in inspect_backup(path).notes[0]
    restore_backup(path)
    assert "hunter-two" not in str(stored())

    vault.set_secret("TOKEN", "hunter-two")
    restore_backup(path)
    assert stored() == {"for hunter-two": "Bearer hunter-two"}
    assert workflow.plan.document.node("Keep").settings["value"] == "Bearer hunter-two"


def test_an_encoded_secret_is_put_back_exactly_or_not_at_all(tmp_path):
    vault.set_secret("TOKEN", "hunter two")
    put("url", "?t=hunter%20two")
    write_backup(path := tmp_path / "backup")
    restore_backup(path)
    assert stored() == {"url": "?t=hunter%20two"}

    vault.set_secret("TOKEN", "another one")
    assert "TOKEN" in inspect_backup(path).notes[0]
    restore_backup(path)
    assert stored()["url"].startswith("?t=••••••")


def test_a_backup_whose_workflows_cannot_be_read_without_a_secret_is_refused(backup):
    vault.set_secret("WORD", "nodes")
    write_backup(backup)
    vault.delete_secret("WORD")
    with pytest.raises(Refusal, match=r"“Counter” .* WORD"):
        restore_backup(backup)


def garble(path):
    content = path.read_bytes()
    path.write_bytes(content[:8192] + b"\xff" * 8192 + content[16384:])


def other_database(path):
    path.unlink()
    change(path, "CREATE TABLE entry (id); PRAGMA user_version = 1")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(b""), "not a Scrubjay backup"),
        (lambda path: path.write_text('{"entries": []}'), "read by Import"),
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "cannot be read as a backup"),
        (garble, "damaged|malformed"),
        (other_database, "not a Scrubjay backup|cannot be read as a backup"),
        (lambda path: change(path, "DROP TRIGGER entry_added"), "not a Scrubjay backup"),
        (lambda path: change(path, "UPDATE entry SET value = '{'"), "damaged"),
        (lambda path: change(path, "PRAGMA user_version = 999"), "newer Scrubjay"),
        (lambda path: path.unlink(), "cannot be read"),
    ],
)
@pytest.mark.parametrize("take", [inspect_backup, restore_backup])
def test_a_bad_backup_is_refused_before_it_replaces_anything(take, backup, spoil, message):
    spoil(backup)
    with pytest.raises(Refusal, match=message):
        take(backup)
    assert stored() == {"n": 2}
    assert not list(folder.path().glob("before-*"))


@pytest.mark.parametrize("name", ["data/scrubjay.db", "data/secrets.json", "no such folder/backup", "data"])
def test_a_backup_is_not_written_where_it_would_do_harm_or_cannot_go(backup, name):
    with pytest.raises(Refusal, match=r"Choose another name|cannot be written"):
        write_backup(backup.parent / name)
    assert stored() == {"n": 2}


def test_a_damaged_database_does_not_replace_a_good_backup(backup):
    good = backup.read_bytes()
    close_data_folder()
    garble(folder.path(folder.DATABASE))
    with pytest.raises(Refusal, match=r"damaged|malformed"):
        write_backup(backup)
    assert backup.read_bytes() == good


@pytest.mark.parametrize(
    "spoil",
    [
        garble,
        lambda path: path.write_bytes(b"not a database at all" * 500),
        lambda path: path.write_bytes(path.read_bytes()[:20_000]),
        lambda path: path.write_bytes(b""),
        lambda path: path.unlink(),
        lambda path: change(path, "PRAGMA user_version = 999"),
    ],
)
def test_restoring_is_the_way_out_of_a_database_that_cannot_be_used(backup, program, reopen, spoil):
    close_data_folder()
    spoil(database := folder.path(folder.DATABASE))
    pages = [database.read_bytes()[4096:]] if database.exists() else []

    result = program.command("restore", backup)
    assert result.returncode == 0, result.stderr
    reopen()
    assert stored() == {"n": 1}
    assert [kept.read_bytes()[4096:] for kept in folder.path().glob("before-*.db")] == pages


def test_a_command_restores_under_the_running_app_which_then_runs_the_restored_workflow(app, tmp_path):
    def saying(word):
        return wired(node("Start", "manual"), COUNT, node("Say", "set", fields={"word": word}, keep=True))

    workflow = app.add(*saying("old"), name="Sayer")
    app.run(workflow)
    assert app.command("backup", tmp_path / "backup").returncode == 0
    app.api("PUT", f"workflows/{workflow['id']}", file_of(*saying("new"), name="Sayer"))
    assert app.run(workflow)["output"] == [{"key": "n", "value": 2, "word": "new"}]

    assert app.command("restore", tmp_path / "backup").returncode == 0
    assert app.run(workflow)["output"] == [{"key": "n", "value": 2, "word": "old"}]


def test_no_write_falls_between_the_kept_copy_and_the_restore(backup, program):
    written, stop = [], threading.Event()

    def write():
        while not stop.is_set():
            put(f"k{len(written)}", 1)
            written.append(f"k{len(written)}")
            stop.wait(0.002)

    (writer := threading.Thread(target=write)).start()
    try:
        assert program.command("restore", backup).returncode == 0
    finally:
        stop.set()
        writer.join()
    since = set(stored(scope="shared"))
    restore_backup(next(folder.path().glob("before-*.db")))
    assert sorted([*stored(scope="shared"), *since]) == sorted(written)


def test_a_run_in_progress_outlives_a_restore_and_one_in_the_backup_is_interrupted(tmp_path):
    plan = line(COUNT, node("Wait", "wait", seconds=60)).plan
    try:
        runs.start(earlier := Run(plan))
        until(stored)
        write_backup(tmp_path / "backup")
        runs.cancel_all(patience=30)
        runs.start(later := Run(plan))
        until(lambda: stored() == {"n": 2})
        restore_backup(tmp_path / "backup")
    finally:
        runs.cancel_all(patience=30)
    assert (past_runs.get(earlier.id).status, past_runs.get(later.id).status) == ("interrupted", "cancelled")
    assert [step.node for step in past_runs.steps(later.id, 10).values()] == ["Start", "Count", "Wait"]
    assert db.run("PRAGMA integrity_check").fetchall() == [("ok",)]
