import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from tests.support.building import Workflow, graph, line, node
from tests.support.pages import Pages, form_of
from webapp.database import vault
from webapp.database.masking import MASK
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


def test_rows_that_hide_different_secrets_keep_their_own():
    vault.set_secret("USER", "ali-baba")
    vault.set_secret("KEY", "sesame")
    workflow, pages = line(node("Run", "command", arguments=["login", "ali-baba", "sesame"])), Pages()
    assert pages.save_node(workflow, "Run", {"with.arguments.value": ["enter", MASK, MASK]}) is None
    assert "holds a secret" in pages.save_node(workflow, "Run", {"with.arguments.value": ["enter", MASK]})
    assert settings_of(workflow, "Run") == {"arguments": ["enter", "ali-baba", "sesame"]}


def test_a_field_may_be_named_by_a_secret_or_with_spaces_around_it():
    vault.set_secret("KEY", "sesame")
    fields = {"sesame": 1, " Price ": 2}
    workflow = line(node("Make", "set", fields=fields))
    assert Pages().save_node(workflow, "Make", {"note": "mine"}) is None
    assert settings_of(workflow, "Make") == {"fields": fields}


def test_a_renamed_variable_does_not_become_the_dots_of_its_secret():
    vault.set_secret("KEY", "sesame")
    workflow = line(variables={"old": "sesame"})
    fields = {"revision": 1, "description": "", "timezone": "", "variable": "new", "type": "", "value": MASK}
    assert "holds a secret" in Pages().post(f"/workflows/{workflow.id}/details", fields)


def test_a_variable_that_has_only_a_type_keeps_it():
    workflow, pages = line(node("Count", "variable", name="n", value="1"), variable_types={"n": "number"}), Pages()
    fields = form_of(pages.get(f"/workflows/{workflow.id}"), "[data-saves]")
    fields["revision"] = 1
    pages.post(f"/workflows/{workflow.id}/details", fields)
    assert workflow.plan.document.variable_types == {"n": "number"}


@pytest.mark.parametrize(("value", "typed"), [({"a": "{{ input.a }}"}, '{"b":"{{ input.b }}"}'), (42, "43")])
@pytest.mark.parametrize("detour", [{"with.value": '{"b'}, {"with.operation": "get"}])
def test_a_value_that_was_no_text_does_not_become_text_on_the_way(value, typed, detour):
    workflow, pages = line(node("Keep", "data-store", operation="set", key="k", value=value)), Pages()
    form = form_of(pages.get(f"/workflows/{workflow.id}?node=Keep"), "#node-form").to_dict()
    for changes in (detour, {"with.value": typed}):
        revision = {"revision": workflows.get(workflow.id).revision}
        assert pages.post(f"/workflows/{workflow.id}/node", form | changes | revision) is None
    assert to_json(settings_of(workflow, "Keep")["value"]) == typed


def test_a_misspelt_operation_does_not_cost_the_settings_that_it_hides():
    workflow = line(node("Keep", "data-store", operation="sett", key="k", value="mine"))
    Pages().save_node(workflow, "Keep", {"note": "to mend"})
    assert settings_of(workflow, "Keep") == {"operation": "sett", "key": "k", "value": "mine"}


@pytest.mark.parametrize("wire", ["Nowhere", "Start", {"sucess": "End"}])
def test_a_wire_that_cannot_be_drawn_can_be_removed(wire):
    workflow, pages = line(node("All", "aggregate", next=wire), node("End", "aggregate")), Pages()
    button = LexborHTMLParser(pages.get(f"/workflows/{workflow.id}?node=All")).css_first("#node-notes [hx-post]")
    pages.post(button.attributes["hx-post"], {"revision": 1})
    assert workflow.problems == []


def test_renaming_a_node_leaves_text_that_only_looks_like_its_output():
    write = node("Write", "write-file", path="{{ outputs.csv.folder }}/outputs.csv")
    workflow = line(node("CSV", "aggregate"), write, node("Keep", "filter", condition="outputs.csv.count"))
    Pages().save_node(workflow, "CSV", {"name": "Rows"})
    assert settings_of(workflow, "Write") == {"path": "{{ outputs.rows.folder }}/outputs.csv"}
    assert settings_of(workflow, "Keep") == {"condition": "outputs.rows.count"}


def test_renaming_never_merges_what_is_read_from_two_nodes():
    condition = "outputs.old.count < outputs.new.count"
    workflow = line(node("Old", "aggregate"), node("New", "aggregate"), node("Keep", "filter", condition=condition))
    assert "too like “Old”" in Pages().save_node(workflow, "New", {"name": "old"})
    assert settings_of(workflow, "Keep") == {"condition": condition}


def test_a_node_opens_with_a_duration_that_its_operation_does_not_use():
    workflow = line(node("Get", "data-store", key="k", ttl=60))
    assert "60 seconds" not in Pages().get(f"/workflows/{workflow.id}?node=Get")
