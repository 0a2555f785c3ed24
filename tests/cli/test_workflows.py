import json
import signal
import subprocess

import pytest

from tests.support.building import line, node, stored
from tests.support.process import COMMAND, until
from webapp.engine import past_runs

COUNT = node("Count", "data-store", operation="increment", key="n")


def test_an_imported_workflow_is_listed_and_exported_as_a_file_that_imports_again(scrubjay, workflow_file, tmp_path):
    id = scrubjay("import", workflow_file(COUNT)).stdout.strip()
    (again := tmp_path / "again.yaml").write_text(scrubjay("export", id).stdout)
    other = scrubjay("import", again, "--enable").stdout.strip()

    assert scrubjay("list").stdout == f"{id}\toff\tFlow\n{other}\ton\tFlow 2\n"
    first, second = (json.loads(scrubjay("export", name, "--json").stdout) for name in ("Flow", "Flow 2"))
    assert first["nodes"] == second["nodes"]


def test_a_file_that_is_refused_is_named_with_its_fault(scrubjay, workflow_file):
    message = scrubjay("import", workflow_file(node("Odd", "data-stor")), exits=1).stderr
    assert "Flow.json" in message
    assert "Did you mean “data-store”?" in message
    assert scrubjay("list").stdout == ""


def test_check_names_problems_and_imports_nothing(scrubjay, workflow_file):
    assert scrubjay("check", workflow_file(COUNT)).stdout == "No problems.\n"
    broken = workflow_file(node("Only", "filter", condition="input.("))
    assert scrubjay("check", broken, exits=1).stdout.startswith("error [invalid-setting] “Only”: ")
    assert json.loads(scrubjay("check", broken, "--json", exits=1).stdout)[0]["node"] == "Only"
    assert scrubjay("list").stdout == ""


def test_a_run_prints_an_item_on_each_line_and_remembers(scrubjay):
    line(COUNT, name="Counter")
    result = scrubjay("run", "Counter", "--input", "[{}, {}]")
    assert result.stdout == '{"key":"n","value":1}\n{"key":"n","value":2}\n'
    assert result.stderr == "success: 2 items\n"
    outcome = json.loads(scrubjay("run", "Counter", "--json", "--input", "-", input="{}").stdout)
    assert (outcome["status"], outcome["output"]) == ("success", [{"key": "n", "value": 3}])


def test_a_dry_run_says_what_it_would_change_and_keeps_nothing(scrubjay):
    line(COUNT, name="Counter")
    assert "“Count” would change" in scrubjay("run", "Counter", "--dry-run").stderr
    assert stored() == {}


def test_a_failed_run_exits_with_1(scrubjay):
    line(node("Stop", "stop", status="failure", message="Sold out"), name="Shop")
    assert "failure: Sold out" in scrubjay("run", "Shop", exits=1).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "Conter"], "Did you mean “Counter”?"),
        (["run", "Counter", "--input", "{"], "not valid JSON"),
        (["run", "Counter", "--instance", "shop"], "no instance named “shop”"),
        (["run", "\udcff"], "not valid text"),
        (["export", "nothing"], "no workflow named"),
        (["import", "missing.yaml"], "does not exist"),
        (["--port", "0", "list"], "after serve"),
    ],
    ids=ascii,
)
def test_a_wrong_call_exits_with_2_and_runs_nothing(scrubjay, arguments, message):
    line(COUNT, name="Counter")
    assert message in scrubjay(*arguments, exits=2).stderr
    assert past_runs.newest(1) == []


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_run_that_is_told_to_end_is_cancelled_and_keeps_its_finished_steps(program, ending):
    line(COUNT, node("Wait", "wait", seconds=60), name="Slow")
    with subprocess.Popen(
        [*COMMAND, "run", "Slow"],
        env=program.environment,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it as ignored
    ) as process:
        until(stored)
        process.send_signal(ending)
        assert process.communicate()[1].startswith("cancelled")
    assert (process.returncode, past_runs.newest(1)[0].status, stored()) == (1, "cancelled", {"n": 1})
