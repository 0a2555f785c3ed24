import re
import subprocess
import sys

import pytest

from tests.support.building import line, node
from tests.support.process import COMMAND
from webapp.cli.command import scrubjay as command


def every_command(group=command, path=()):
    yield path
    for name, inner in getattr(group, "commands", {}).items():
        yield from every_command(inner, (*path, name))


@pytest.mark.parametrize("path", [*every_command()], ids=" ".join)
def test_every_command_has_help_and_takes_a_data_folder(scrubjay, path):
    assert re.search(r"\n\n  [A-Z].*--data-dir", scrubjay(*path, "--help").stdout, re.DOTALL)


def test_the_option_comes_before_the_variable_wherever_it_stands(scrubjay):
    scrubjay("--data-dir", "other", "store", "set", "k", "v")
    scrubjay("store", "--data-dir", "other", "get", "k")
    scrubjay("store", "get", "k", "--data-dir", "other")
    scrubjay("store", "get", "k", exits=1)


def test_a_data_folder_that_cannot_be_made_is_named(scrubjay, tmp_path):
    (tmp_path / "file").touch()
    assert "cannot be used" in scrubjay("list", "--data-dir", "file/data", exits=1).stderr


def test_with_no_command_it_starts_the_app_and_a_second_start_gives_the_first(program):
    arguments = [*COMMAND, "--port", "0", "--no-browser"]
    with subprocess.Popen(arguments, env=program.environment, stdout=subprocess.PIPE, text=True) as first:
        try:
            printed = first.stdout.readline()
            assert re.search(r"http://127\.0\.0\.1:\d+/\?token=\S+\n", printed)
            assert program.command("serve", "--no-browser").stdout == printed
        finally:
            first.terminate()
    assert first.returncode == 0


@pytest.mark.parametrize("arguments", [["store", "list"], ["run", "Counter"]], ids=" ".join)
def test_a_quick_command_loads_no_heavy_library(program, arguments):
    line(node("Count", "data-store", operation="increment", key="n"), name="Counter")
    started = [sys.executable, "-X", "importtime", "-m", "webapp", *arguments]
    result = subprocess.run(started, env=program.environment, capture_output=True, text=True, check=True)
    loaded = set(re.findall(r"\| +(\w+)", result.stderr))
    heavy = "apprise cheroot feedparser flask jinja2 lark openpyxl pg8000 playwright ruamel selectolax urllib3"
    assert loaded.isdisjoint(heavy.split())
    assert "click" in loaded
