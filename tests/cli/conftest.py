import json

import pytest
from click.testing import CliRunner

from tests.support.building import file_of, node, wired
from webapp.cli.command import scrubjay as command


@pytest.fixture
def scrubjay(data, reopen, tmp_path, monkeypatch):
    """Runs a command in this process, checks its exit code, and gives its result."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments, exits=0, input=None):
        environment = {"SCRUBJAY_DATA_DIR": str(data)}
        result = CliRunner().invoke(command, list(map(str, arguments)), input, environment, catch_exceptions=False)
        assert result.exit_code == exits, result.output
        reopen()
        return result

    return call


@pytest.fixture
def workflow_file(tmp_path):
    def write(*nodes, name="Flow"):
        (path := tmp_path / f"{name}.json").write_text(
            json.dumps(file_of(*wired(node("Start", "manual"), *nodes), name=name))
        )
        return path

    return write
