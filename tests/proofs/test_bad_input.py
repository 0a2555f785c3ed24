"""Whatever is typed gives a right result or a message, and never a traceback."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.proofs.harness import sized
from tests.support.building import file_of, node, wired
from tests.support.strategies import json_values, nested, scalars
from webapp.engine import workflows
from webapp.engine.node import NODE_TYPES
from webapp.engine.plan import Plan
from webapp.engine.run import Run
from webapp.errors import Refusal
from webapp.formats.workflow_file import as_document, read_workflow
from webapp.nodes import load_nodes

thorough = settings(max_examples=sized(200, 20_000))


def texts_of(marks, *words):
    return st.lists(st.sampled_from([*marks.split(), *words]) | st.characters(codec="utf-8"), max_size=12).map("".join)


SOURCE = texts_of(
    "{{ }} {{ }} { } ( ) [ ] ' \" ` ${ \\ / /* */ // . ?. ... , : => + ; 0 1e 9007199254740993 max(... ²",
    *("input", "input.a", "items", "outputs", "secrets", "instance", "run", "__proto__", "today()", " ", "\n", "\0"),
)
YAML = texts_of(
    "[ ] { } , ? &a *a << !!int !!binary ! % | > ' \" \\ud83d \\U9999 # --- ... 1e999 0x .inf ~",
    *("\n", "\n  ", "\t", ": ", "- ", " ", "\0", "%YAML 1.3\n", "name: A", "type: set", "with: ", "next: ", "http: "),
)
FILE = """format: 1
name: Orders
variables: {region: eu}
nodes:
  - {name: Start, type: manual, next: Last seen}
  - name: Last seen
    type: data-store
    with: {operation: get, key: "{{ region }}"}
    next: {success: [End]}
  - {name: End, type: stop}
"""


def plan_of(last):
    """Not saved, as thousands of saved workflows would slow each later one."""
    return Plan("fuzzed", as_document(file_of(*wired(node("Start", "manual"), last))))


def assert_runs_or_says_why(plan, *input):
    outcome = Run(plan, *input).execute()
    assert "unexpected error" not in outcome.message
    assert outcome.status == "success" or outcome.message
    assert all(problem.message for problem in workflows.problems(plan))


@thorough
@given(SOURCE)
def test_templates_formulas_and_scripts(source):
    for typed in (
        node("It", "set", fields={"a": source}),
        node("It", "set", fields={"a": f"{{{{{source}}}}}"}),
        node("It", "filter", condition=source),
        node("It", "code", script=source),
    ):
        outcome = Run(plan_of(typed), {"a": [1]}).execute()
        assert outcome.status == "success" or outcome.message.startswith("“It”"), outcome.message


@thorough
@given(st.integers(0, len(FILE)), st.integers(0, 12), YAML)
def test_workflow_files(start, length, inserted):
    try:
        document = read_workflow((FILE[:start] + inserted + FILE[start + length :]).encode())
    except Refusal as refusal:
        assert str(refusal)
    else:
        assert_runs_or_says_why(Plan("fuzzed", document))


load_nodes()
SETTINGS = nested(
    scalars | st.sampled_from(["{{ input.v }}", "input.v", "a {{ input.v }}", "{{ input.gone }}"]), st.text()
)


@pytest.mark.parametrize("type", sorted(NODE_TYPES))
@settings(max_examples=sized(20, 500))
@given(draws=st.data(), value=json_values)
def test_any_settings_of_any_node(type, draws, value, clock):
    known = NODE_TYPES[type].settings
    options = {
        key: st.sampled_from([*getattr(one, "choices", ["input.v", "{{ input.v }}", 1])]) for key, one in known.items()
    }
    typed = draws.draw(st.fixed_dictionaries(options))
    if known:
        typed |= draws.draw(st.dictionaries(st.sampled_from(list(known)), SETTINGS, max_size=2))
    plan = plan_of({"name": "It", "type": type, "with": typed})
    for place in plan.places:
        assert isinstance(place.node.summary(), str)
    plan.touches()
    if NODE_TYPES[type].group in ("logic", "memory", "guards"):
        assert_runs_or_says_why(plan, {"v": value})
    else:  # never run, as its address, path or command is random
        assert all(problem.message for problem in workflows.problems(plan))
