import json

import pytest

from tests.support.building import line, node, stored
from webapp.engine import past_runs


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        (["007"], '"007"'),
        (["-1", "--format", "number"], "-1"),
        (["false", "--format", "boolean"], "false"),
        (['{"b": 9223372036854775809, "a": "é"}', "--format", "json"], '{"b":9223372036854775809,"a":"é"}'),
    ],
)
def test_a_value_is_read_as_its_format_says_and_printed_as_json(scrubjay, typed, printed):
    scrubjay("store", "set", "k", *typed)
    assert scrubjay("store", "get", "k").stdout == f"{printed}\n"


def test_an_entry_that_has_expired_or_was_deleted_is_absent(scrubjay, clock):
    scrubjay("store", "set", "brief", "1", "--ttl", "15m")
    scrubjay("store", "set", "k", "1")
    scrubjay("store", "delete", "k")
    clock.advance(900)
    for arguments in (["get", "brief"], ["get", "k"], ["delete", "k"]):
        assert "There is no key" in scrubjay("store", *arguments, exits=1).stderr


def test_commands_and_workflows_share_their_memory(scrubjay):
    workflow = line(node("Count", "data-store", operation="increment", key="n"), name="Counter")
    scrubjay("store", "set", "n", "41", "--format", "number", "--workflow", "Counter")
    assert workflow.output() == [{"key": "n", "value": 42}]
    assert "needs --workflow" in scrubjay("store", "get", "n", "--scope", "workflow", exits=2).stderr


def test_a_list_is_narrowed_and_hides_secrets(scrubjay):
    scrubjay("secret", "set", "TOKEN", "hunter-two")
    scrubjay("store", "set", "a", "is hunter-two", "--collection", "one")
    scrubjay("store", "set", "b", "needle", "--scope", "persist")

    def listed(*options):
        return [json.loads(row)["value"] for row in scrubjay("store", "list", *options).stdout.splitlines()]

    assert listed() == ["needle", "is ••••••"]
    assert listed("--collection", "one") == ["is ••••••"]
    assert listed("--search", "NEED") == ["needle"]


def test_clearing_asks_first_with_a_count(scrubjay):
    line(node("Count", "data-store", operation="increment", key="n")).output()
    asked = scrubjay("store", "clear", "--with-runs", input="n\n", exits=1).stdout
    assert "Erase 1 entry, 1 run record and any safety copies?" in asked
    assert stored() == {"n": 1}

    assert "Cleared 1 entry." in scrubjay("store", "clear", input="y\n").stdout
    assert (stored(), len(past_runs.newest(9))) == ({}, 1)
    scrubjay("store", "clear", "--with-runs", "--yes")
    assert past_runs.newest(9) == []


@pytest.mark.parametrize(("name", "start"), [("out.json", "{"), ("OUT.CSV", "\ufeffscope,")])
def test_export_then_clear_then_import(scrubjay, tmp_path, name, start):
    scrubjay("store", "set", "a", "1")
    scrubjay("store", "set", "b", "2")
    scrubjay("store", "export", name)
    assert (tmp_path / name).read_text("utf-8").startswith(start)
    scrubjay("store", "clear", "--yes")
    scrubjay("store", "set", "a", "other")

    preview = scrubjay("store", "import", name, "--dry-run").stdout
    assert preview == 'Would import: 1 new, 1 replaced, 0 unchanged.\n  shared / default / a: "other" → "1"\n'
    assert stored() == {"a": "other"}
    scrubjay("store", "import", name)
    assert stored() == {"a": "1", "b": "2"}


def test_without_a_file_an_export_is_printed(scrubjay):
    assert json.loads(scrubjay("store", "export").stdout) == {"format": 1, "entries": []}


def test_a_faulty_import_names_file_and_line(scrubjay, tmp_path):
    (tmp_path / "in.csv").write_text("scope,key,value\nshared,a,1\nshard,b,2\n")
    assert "in.csv: Line 3: “shard” is not a scope" in scrubjay("store", "import", "in.csv", exits=1).stderr
    assert stored() == {}


def test_a_ttl_of_zero_is_refused_and_erases_nothing(scrubjay):
    scrubjay("store", "set", "k", "kept")
    assert "0 seconds" in scrubjay("store", "set", "k", "gone", "--ttl", "0", exits=2).stderr
    assert scrubjay("store", "get", "k").stdout == '"kept"\n'
