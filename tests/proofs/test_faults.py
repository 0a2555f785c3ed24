"""What the machine can do to Scrubjay: it says so in words, loses nothing, and carries on afterwards."""

import os
import resource
import signal
import socket
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.proofs.harness import assert_sound, capped, exit_code_of
from tests.support.building import line, node, stored
from tests.support.holding import Gate
from tests.support.process import COMMAND, until
from webapp import service
from webapp.cli.command import scrubjay
from webapp.database import close_data_folder, db
from webapp.engine import past_runs, retention

YEAR = 365 * 86_400
NOBODY = 65_534
COUNT = node("Count", "data-store", operation="increment", key="n")
NEW = node("New", "remove-duplicates", key="input.id")


def fill_the_disk(url):
    delivery = node("Deliver", "http", method="POST", url=url, body={"id": "{{ outputs.start.id }}"})
    keep = node("Keep", "data-store", operation="set", key="{{ input.id }}", value="{{ 'x'.repeat(9000) }}")
    workflow, items, failures = line(NEW, keep, delivery), [], 0
    for room in range(0, 400_000, 7_000):
        with db.alone() as writer:
            writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        items += [{"id": room}, {"id": room + 1}]
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
        outcome = workflow.run(items)
        resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        if outcome.status != "success":
            failures += 1
            assert "disk has room" in outcome.message, outcome.message
            retention.recover()  # as housekeeping does, for the claims that could not be handed back
            workflow.output(items)
        assert len(stored(collection="new")) == len(stored(collection="default")) == len(items)
    assert failures > 10


def test_a_disk_that_fills_at_any_point_of_a_run_loses_nothing_and_sticks_nowhere(data, site):
    close_data_folder()
    capped(fill_the_disk, data, f"{site.url}/deliver")
    assert len({item["id"] for item in site.delivered}) == 2 * len(range(0, 400_000, 7_000))
    assert_sound(data)


def use_a_read_only_folder(folder, parts):
    service.prepare(folder)
    workflow = line(COUNT)
    workflow.output()
    close_data_folder()
    CliRunner().invoke(scrubjay, ["run", workflow.id, "--data-dir", str(folder)])  # imports all that it will need
    for path in [folder, *folder.rglob("*")]:
        if os.getuid() == 0:
            os.chown(path, NOBODY, -1)
        if path.match(parts):
            path.chmod(0o500)
    if os.getuid() == 0:  # whom no permission stops
        os.setuid(NOBODY)
    result = CliRunner().invoke(scrubjay, ["run", workflow.id, "--data-dir", str(folder)], catch_exceptions=False)
    assert result.exit_code == 1 and str(folder) in result.output and "unexpected" not in result.output, result.output


@pytest.mark.parametrize("parts", ["*", "*.db", "locks/*", "locks"])
def test_a_read_only_folder_is_named(parts):
    with tempfile.TemporaryDirectory() as folder:
        assert exit_code_of(use_a_read_only_folder, Path(folder), parts, seconds=30) == 0


def test_a_second_start_opens_the_first(app):
    second = app.command("serve", "--no-browser", "--port", 0)
    assert (second.returncode, app.address in second.stdout) == (0, True)
    assert app.api("GET", "store").status == 200


def test_first_starts_at_the_same_moment_make_one_data_folder(tmp_path):
    with ThreadPoolExecutor(6) as pool:
        for attempt in range(4):
            folders = [tmp_path / f"fresh-{attempt}"] * 6
            assert set(pool.map(lambda folder: exit_code_of(service.prepare, folder), folders)) == {0}


def test_a_taken_port_is_named_and_the_next_start_works(program):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = program.command("serve", "--no-browser", "--port", port)
    assert result.returncode == 1 and f"port {port}: another program" in result.stderr
    program.start()


def test_a_port_that_was_picked_can_be_used_again_right_after_a_kill(app):
    port = app.port
    assert app.api("GET", "store").status == 200
    app.kill()
    assert app.start().port == port


@pytest.mark.parametrize("jump", [-10 * YEAR, 10 * YEAR])
def test_a_jump_of_the_clock_loses_no_entry_and_keeps_runs_in_order(jump, clock, monkeypatch):
    workflow, real = line(COUNT), time.time_ns
    first = workflow.run()
    clock.advance(jump)
    monkeypatch.setattr(time, "time_ns", lambda: real() + jump * 10**9)
    monkeypatch.setattr("webapp.engine.journal._last_id", 0)  # as after a restart
    second = workflow.run()
    retention.prune()
    clock.advance(-jump)
    monkeypatch.setattr(time, "time_ns", real)
    third = workflow.run()
    assert int(first.id) < int(second.id) < int(third.id)
    assert (stored(), past_runs.newest(1)[0].id) == ({"n": 3}, int(third.id))


def assert_cancelled_and_nothing_lost(workflow, gate):
    assert past_runs.newest(1)[0].status == "cancelled"
    assert stored() == {"n": 1}
    gate.open()
    assert workflow.output({"id": 1}) == [{}]


def test_ctrl_c_cancels_a_commands_run(program, site):
    gate = Gate(site)
    workflow = line(NEW, COUNT, gate.node)
    arguments = [*COMMAND, "run", workflow.id, "--input", '{"id": 1}']
    with subprocess.Popen(arguments, env=program.environment, stderr=subprocess.PIPE, text=True) as command:
        until(lambda: gate.arrivals)
        command.send_signal(signal.SIGINT)
        assert (command.communicate(timeout=30)[1], command.returncode) == ("cancelled: Cancelled.\n", 1)
    assert_cancelled_and_nothing_lost(workflow, gate)


@pytest.mark.parametrize("told", [signal.SIGINT, signal.SIGTERM])
def test_quitting_the_app_cancels_its_runs(app, site, told):
    gate = Gate(site)
    workflow = line(NEW, COUNT, gate.node)
    with ThreadPoolExecutor() as pool:
        pool.submit(app.run, {"id": workflow.id}, {"id": 1})
        until(lambda: gate.arrivals)
        app.process.send_signal(told)
        assert app.process.wait(30) == 0
    assert "Traceback" not in app.log.read_text()
    assert_cancelled_and_nothing_lost(workflow, gate)
