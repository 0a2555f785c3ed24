import sys

import pytest

from tests.support.building import graph, line, node
from tests.support.process import until
from tests.support.wire import Wire
from webapp.database import preferences
from webapp.engine.run import Run


def python(script, *arguments, **settings):
    return line(node("Run", "command", arguments=[sys.executable, "-X", "utf8", "-c", script, *arguments], **settings))


def test_it_gives_what_the_program_wrote():
    script = "import sys; print(sys.stdin.read().upper(), end=''); sys.stderr.buffer.write(b'\\xff!')"
    assert python(script, stdin="{{ input.text }}").output({"text": "grüße" * 100_000}) == [
        {"exitCode": 0, "stdout": "GRÜSSE" * 100_000, "stderr": "\ufffd!"}
    ]


def test_data_stays_one_argument():
    text = "a b; echo $HOME `id` * ~ \"'\n"
    workflow = python("import sys; print(ascii(sys.argv[1:]), end='')", "{{ input.text }}", "n={{ 1 + 1 }}", 3)
    assert workflow.output({"text": text})[0]["stdout"] == ascii([text, "n=2", "3"])
    assert "NUL" in workflow.failure({"text": "a\0b"})


def test_a_program_need_not_read_its_input_and_never_waits_for_any():
    python("pass", stdin="{{ 'x'.repeat(1e6) }}").output()
    python("import sys; sys.stdin.read()").output()


def test_a_failure_gives_the_code_and_the_last_words():
    script = "import sys; sys.exit('x' * 5000 + ' no disk')"
    message = python(script).failure()
    assert "exit code 1" in message and message.endswith("no disk") and len(message) < 1000
    assert python(script, any_exit_code=True).output()[0]["exitCode"] == 1


def test_folder_and_environment(tmp_path):
    script = "import os; print(os.getcwd(), os.environ['COUNT'], end='')"
    assert python(script, folder=str(tmp_path), environment={"COUNT": 2}).output()[0]["stdout"] == f"{tmp_path} 2"
    assert "no folder" in python(script, folder=str(tmp_path / "gone")).failure()


def test_a_program_that_cannot_start_says_why(tmp_path):
    (tmp_path / "notes.txt").touch()
    (tmp_path / "job.bat").touch()
    causes = {
        "was not found": ["no-such-program"],
        "no shell": "no-such-program --help",
        "could not be started": [str(tmp_path / "notes.txt")],
        "batch file": [str(tmp_path / "job.bat"), "a & b"],
    }
    for cause, arguments in causes.items():
        assert cause in line(node("Run", "command", arguments=arguments)).failure()


def test_endless_output_meets_the_limit():
    preferences.update({"read_mib": 1})
    assert "1 MiB" in python("while True: print('x' * 9999)").failure()


def test_a_timeout_stops_the_program():
    assert "timed out after 0.2 s" in python("import time; time.sleep(600)", timeout=0.2).failure()


def test_cancel_kills_the_program_and_what_it_started():
    connections = []

    def cancel(connection):
        connections.append(connection.dup())
        run.cancel()

    with Wire(cancel) as wire:
        grandchild = (
            f"import socket; s = socket.create_connection({wire.server_address}); s.send(b'\\r\\n' * 2); s.recv(1)"
        )
        run = Run(
            python("import subprocess, sys; subprocess.run([sys.executable, '-c', sys.argv[1]])", grandchild).plan
        )
        assert run.execute().status == "cancelled"
        with connections[0] as connection:
            connection.settimeout(20)
            assert connection.recv(1) == b""


@pytest.mark.skipif(sys.platform == "win32", reason="it needs fork")
def test_what_a_program_leaves_running_does_not_hold_the_run():
    script = "import os, time\nif os.fork(): print('started', flush=True)\nelse: time.sleep(5); print('late')"
    assert python(script).output()[0]["stdout"] == "started\n"


def test_a_dry_run_starts_nothing(tmp_path):
    outcome = python("open('made', 'w')", folder=str(tmp_path)).run({"id": 1}, dry=True)
    assert outcome.output == [{"id": 1}] and outcome.would and not (tmp_path / "made").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="there, a program outlives a killed Scrubjay")
def test_a_program_and_what_it_started_do_not_outlive_a_killed_scrubjay(app):
    connections = []
    with Wire(lambda connection: connections.append(connection.dup())) as wire:
        grandchild = (
            f"import socket; s = socket.create_connection({wire.server_address}); s.send(b'\\r\\n' * 2); s.recv(1)"
        )
        child = "import subprocess, sys; sys.stdin.read(); subprocess.run([sys.executable, '-c', sys.argv[1]])"
        command = node("Run", "command", arguments=[sys.executable, "-c", child, grandchild])
        graph(node("Often", "schedule", every=1, next="Run"), command, enabled=True)
        until(lambda: connections)
        app.kill()
        with connections[0] as connection:
            connection.settimeout(20)
            assert connection.recv(1) == b""


@pytest.mark.skipif(sys.platform == "win32", reason="it needs fork")
def test_what_a_finished_program_meant_to_leave_running_stays(tmp_path):
    script = "import os, time\nif not os.fork():\n os.close(1); os.close(2)\n"
    script += " for _ in range(3000):\n  time.sleep(0.01)\n  if os.path.exists('go'): open('alive', 'w'); break"
    python(script, folder=str(tmp_path)).output()
    (tmp_path / "go").touch()
    until((tmp_path / "alive").exists)
