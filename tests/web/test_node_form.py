import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.building import Workflow, graph, line, node
from tests.support.pages import Pages
from webapp.database import vault
from webapp.engine import workflows
from webapp.engine.node import NODE_TYPES
from webapp.formats import recipes
from webapp.values import to_json
from webapp.web.editor.widgets import literal, spell

SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
TRICKY = st.sampled_from(["42", "007", "true", '"x"', "[1]", "{{ input }}", "1.50", ""])


def settings_of(workflow, name):
    return workflow.plan.document.node(name).settings


@settings(max_examples=300)
@given(st.recursive(SCALARS | TRICKY, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=4))
def test_any_value_is_read_back_as_it_was_spelt(value):
    assert to_json(literal(spell(value))) == to_json(value)


def test_sending_a_form_untouched_changes_no_recipe():
    pages = Pages()
    for recipe in recipes.every():
        answers = {blank.name: blank.placeholder for blank in recipe.blanks if blank.required}
        workflow = Workflow(workflows.create(recipes.build(recipe.slug, answers, "http://127.0.0.1:1")).id)
        before = workflow.plan.document
        for spec in before.nodes:
            assert pages.save_node(workflow, spec.name) is None
        assert workflow.plan.document == before


def test_every_kind_of_node_has_a_form_that_works_while_blank():
    pages, workflow = Pages(), graph(*(node(type, type) for type in NODE_TYPES))
    before = workflow.plan.document
    for type in NODE_TYPES:
        assert pages.save_node(workflow, type) is None
    assert workflow.plan.document == before


@pytest.mark.parametrize(
    ("spec", "typed", "expected"),
    [
        (node("It", "data-store", operation="set", key="k"), {"with.value": "42"}, {"value": "42"}),
        (node("It", "variable", name="x"), {"with.value": "42"}, {"value": 42}),
        (node("It", "variable", name="x"), {"with.value": '{"a": "{{ input.a }}"}'}, {"value": {"a": "{{ input.a }}"}}),
        (node("It", "limit"), {"with.count": "5"}, {"count": 5}),
        (node("It", "command"), {"with.arguments.value": ["echo", "a b", ""]}, {"arguments": ["echo", "a b"]}),
        (node("It", "set"), {"with.keep": "on"}, {"keep": True}),
    ],
)
def test_typed_text_becomes_the_setting_that_was_meant(spec, typed, expected):
    workflow = line(spec)
    Pages().save_node(workflow, "It", typed)
    assert settings_of(workflow, "It") == spec.get("with", {}) | expected


def test_a_guard_keeps_its_memory_when_renamed_with_its_collection_blanked():
    workflow = line(node("New", "remove-duplicates", key="input.id"))
    workflow.output({"id": 1})
    Pages().save_node(workflow, "New", {"name": "Fresh", "with.collection": ""})
    assert workflow.output({"id": 1}) == []
    assert "Fresh" in workflow.plan.by_name


def test_a_hidden_secret_is_never_replaced_by_its_dots():
    vault.set_secret("KEY", "sesame")
    workflow, pages = line(node("Tell", "notify", title="open sesame")), Pages()
    assert pages.save_node(workflow, "Tell", {"with.message": "hello"}) is None
    assert "holds a secret" in pages.save_node(workflow, "Tell", {"with.title": "Open ••••••"})
    assert settings_of(workflow, "Tell") == {"title": "open sesame", "message": "hello"}


def test_a_preview_of_an_endless_script_gives_up():
    workflow = line(node("Spin", "code", script="for (;;);"))
    assert 'class="note value"' not in Pages().get(f"/workflows/{workflow.id}?node=Spin")
