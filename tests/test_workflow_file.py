import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.building import file_of, node
from tests.support.strategies import nested, scalars
from webapp.errors import Refusal
from webapp.formats.workflow_file import as_document, read_workflow, write_workflow

HEAD = "format: 1\nname: Orders\n"
WORDS = "null ~ true No on 1 1.0 1e3 1_000 0o7 0x1F 010 .5 5. +1 .inf << = 2027-01-04 12:30 - --- ? * &a !a # % 😀"
SPACED = ["", " a", "a ", "a\n", "a\n\n", "\na", "a \n b", "a\n\tb", "a\r\nb", "a: b", "a\n# b", "a\n---\n", "a\n "]
TRICKY = st.sampled_from([*WORDS.split(), *SPACED, "{{ a }}", "\ufeff", "\x85", "k" * 200 + " x"])


@settings(max_examples=300)
@given(nested(TRICKY | scalars, TRICKY | st.text()), st.booleans())
def test_what_is_exported_is_imported_unchanged(value, as_json):
    document = as_document(file_of(node("Keep", "variable", name="v", value=value)))
    again = read_workflow(write_workflow(document, as_json=as_json).encode())
    assert repr(msgspec.to_builtins(again)) == repr(msgspec.to_builtins(document))


def test_it_is_yaml_1_2():
    variables = "{a: no, b: 010, c: 2027-01-04, d: 12:30, e: 1234567890123456789, f: &f {x: 1}, g: {<<: *f, y: ~}}"
    assert read_workflow(f"\ufeff{HEAD}variables: {variables}\nnodes: []\r\n".encode()).variables == {
        "a": "no",
        "b": 10,
        "c": "2027-01-04",
        "d": "12:30",
        "e": 1234567890123456789,
        "f": {"x": 1},
        "g": {"x": 1, "y": None},
    }


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("", ["not a workflow"]),
        (HEAD + "nodes: [\n", ["Line 4"]),
        (HEAD + "name: Again\nnodes: []", ["Line 3", "twice"]),
        (HEAD + "nodes:\n- name: A\n  type: limit\n  with:\n    count: {{ input.n }}", ["Line 7", "quotes"]),
        (HEAD + "nodes: [{name: A, type: data-stor}]", ["“A”", "Did you mean “data-store”"]),
        (HEAD + "nodes: [{name: A, type: limit, with: {cuont: 1}}]", ["“A”", "Did you mean “count”"]),
        (HEAD + "nodes: [{name: A, type: limit, nxt: B}]", ["“A”", "Did you mean “next”"]),
        (HEAD + "nodes: [{name: A, type: limit, once: 5}]", ["“A”", "once"]),
        (HEAD + "nodes: [{type: limit}]", ["Node 1", "name"]),
        (HEAD + "nodes: [{name: A,\n%YAML 1.3\ntype: stop}]", ["1.1 or 1.2"]),
        (HEAD + "overlap: true", ["nodes"]),
        ("format: 2\nname: Orders\nnodes: []", ["format 2"]),
        (HEAD + "description: caf\udce9\nnodes: []", ["Line 3", "UTF-8"]),
    ],
)
def test_a_broken_file_is_refused_with_its_place_and_cause(text, parts):
    with pytest.raises(Refusal) as refusal:
        read_workflow(text.encode(errors="surrogateescape"))
    assert all(part in str(refusal.value) for part in parts), refusal.value
