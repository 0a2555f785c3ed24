import threading

import pytest
from playwright.sync_api import expect

from tests.support.building import node
from tests.support.process import until


@pytest.fixture
def edit(person, app):
    """Opens a line of nodes in the editor, and gives a function that reads back what is saved."""

    def edit(*nodes, **fields):
        id = app.add_line(*nodes, **fields)["id"]
        person.visit(f"/workflows/{id}")
        return lambda: {spec["name"]: spec for spec in app.api("GET", f"workflows/{id}").json()["nodes"]}

    return edit


def test_typing_is_saved_as_it_goes_and_undone_as_one_edit(person, edit):
    saved = edit(node("Get", "data-store", key="a"))
    person.open("Get")
    for key in ("ab", "abc"):
        person.field("Key").fill(key)
        person.sees(f"Get {key}", "#card-2")
    assert saved()["Get"]["with"] == {"key": "abc"}
    person.press("Undo")
    expect(person.field("Key")).to_have_value("a")
    person.press("Redo")
    expect(person.field("Key")).to_have_value("abc")


def test_half_a_setting_never_goes_live_in_a_workflow_that_is_on(person, app):
    id = app.add(node("Hook", "webhook", next="Get"), node("Get", "data-store", key="a"))["id"]
    person.visit(f"/workflows/{id}?node=Get")
    person.field("Key").fill("half")
    person.sees("Saves when you leave the field")
    assert app.api("GET", f"workflows/{id}").json()["nodes"][1]["with"] == {"key": "a"}
    person.field("Key").blur()
    person.sees("Saved", "#saving")
    assert app.api("GET", f"workflows/{id}").json()["nodes"][1]["with"] == {"key": "half"}


def test_a_stale_tab_is_refused_and_keeps_what_was_typed(person, edit):
    saved = edit(node("Get", "data-store", key="a"))
    person.open("Get")
    other = person.page.context.new_page()
    other.goto(person.page.url)
    other.get_by_label("Key", exact=True).fill("theirs")
    until(lambda: saved()["Get"]["with"] == {"key": "theirs"})
    person.fill({"Key": "mine"})
    person.sees("changed in another tab", "#toast")
    expect(person.field("Key")).to_have_value("mine")
    assert saved()["Get"]["with"] == {"key": "theirs"}


def test_only_the_settings_that_the_operation_uses_are_shown_and_kept(person, edit):
    saved = edit(node("Store", "data-store", operation="set", key="a", value="1"))
    person.open("Store")
    person.fill({"Operation": "List keys"})
    expect(person.page.get_by_label("Key", exact=True)).to_be_hidden()
    assert saved()["Store"]["with"] == {"operation": "list"}
    person.fill({"Operation": "Set"})
    assert saved()["Store"]["with"] == {"operation": "set", "key": "a", "value": "1"}


def test_names_complete_and_values_are_previewed(person, edit):
    saved = edit(node("Order", "set", fields={"customer": {"name": "Ada"}}), node("Tell", "notify"))
    person.run()
    person.open("Tell")
    person.field("Title").press_sequentially("Hi {{ nam")
    person.page.get_by_role("option", name="input.customer.name").click()
    person.sees("“Hi Ada”", "#note-title")
    assert saved()["Tell"]["with"] == {"title": "Hi {{ input.customer.name }}"}
    person.field("Title").fill("{{ input.customer. }}")
    person.sees("SyntaxError", "#note-title")


def test_rows_of_fields_grow_and_shrink(person, edit):
    saved = edit(node("Make", "set"))
    person.open("Make")
    for name, value in (("count", "42"), ("zip", "007"), ("gone", "x")):
        row = person.page.locator(".fields-row").last.element_handle()
        row.query_selector("input").fill(name)
        row.query_selector("textarea").fill(value)
    person.page.get_by_role("button", name="Remove this row").nth(2).click()
    until(lambda: saved()["Make"].get("with") == {"fields": {"count": 42, "zip": "007"}})


def test_the_condition_builder_reads_back_what_it_wrote(person, edit):
    saved = edit(node("Keep", "filter"))
    person.open("Keep")
    person.fill({"Field": "First name", "Comparison": "contains", "Compared with": 'A "b"'})
    person.press("Add a comparison")
    person.page.keyboard.type("note")
    person.page.get_by_label("Comparison", exact=True).last.select_option("is empty")
    written = """contains(input["First name"], "A \\"b\\"") && isEmpty(input.note)"""
    until(lambda: saved()["Keep"]["with"] == {"condition": written})
    person.page.reload()
    expect(person.field("Compared with")).to_have_value('A "b"')
    person.fill({"Condition": "input.tags.some(tag => tag)"})
    expect(person.page.locator("[data-builder]")).to_be_hidden()


def test_wires_can_be_cut_joined_and_added_to(person, edit):
    saved = edit(node("Check", "if", condition="true"), node("End", "aggregate"))
    person.add("Sort", between=("Check", "End"))
    person.press("Add after Check: else")
    person.page.get_by_role("button", name="Connect to End").click()
    person.settle()
    person.press("Add between Sort and End", "Remove this wire")
    assert (saved()["Check"]["next"], saved()["Sort"].get("next")) == ({"then": "Sort", "else": "End"}, None)


def test_the_keyboard_is_enough(person, edit):
    saved = edit(node("All", "aggregate"))
    keys = person.page.keyboard
    for name in ("Start", "All"):
        keys.press("ArrowDown")
        expect(person.field("Node name")).to_have_value(name)
    keys.press("a")
    expect(person.field("Search nodes")).to_be_focused()
    keys.type("wait")
    keys.press("Enter")
    expect(person.page.locator('[name="with.seconds"]')).to_be_focused()
    keys.type("0")
    keys.press("Control+Enter")
    person.sees("Succeeded", "#run-result")
    keys.press("Delete")
    expect(person.card("Wait")).to_have_count(0)
    keys.press("Control+z")
    expect(person.card("Wait")).to_have_count(1)
    assert saved()["Wait"]["with"] == {"seconds": 0}


def test_a_long_step_shows_its_progress_and_can_be_cancelled(person, edit, site):
    released = threading.Event()
    site.rejects = lambda item: item["value"] == 3 and released.wait()
    edit(node("Some", "split", list="[1, 2, 3, 4]"), site.delivery())
    person.press("Run")
    person.sees("2 of 4", "#card-3")
    person.sees("4 items", "#diagram")
    person.run("Cancel", "Cancelled")
    released.set()


def test_declared_variables_have_their_types(person, edit, app):
    edit(node("Keep", "data-store", operation="set", key="n", value="{{ most }}"))
    person.fill({"Variable name": "most", "Type": "Number", "Starting value": "lots"})
    person.sees("“lots” is not a number", "#panel")
    person.fill({"Starting value": "5"})
    person.run()
    assert app.stored() == {"n": 5}


def test_a_target_is_picked_on_a_picture_of_the_page(person, edit, app):
    page = f"{app.url}/static/practice/dashboard.html?timer=07:15"
    saved = edit(node("Open", "open-page", url=page), node("Press", "click"))
    person.open("Press")
    person.press("Pick", "Collect")
    assert "Collect" in until(lambda: saved()["Press"].get("with"))["target"]
    person.run()


def test_notify_sends_a_test(person, edit, site):
    site.routes["/tell"] = {}
    edit(node("Tell", "notify", to=f"{site.url.replace('http', 'json')}/tell"))
    person.open("Tell")
    person.press("Send a test")
    person.sees("was delivered", "#toast")
    assert site.calls[0].json["title"] == "A test from Scrubjay"


def test_a_webhook_replaces_the_unused_start_and_is_built_on_a_sample(person, app):
    person.press("New workflow", "Add a trigger")
    person.dialog.get_by_role("button", name="Webhook").click()
    person.settle()
    expect(person.page.locator(".card b")).to_have_text(["Webhook"])
    person.press("Run from here…")
    person.fill({"Input": '{"body": {"email": "Ada@example.com "}}'})
    person.press("Run")
    person.add("repeats", after="Webhook")
    person.press("email")
    person.field("Key").blur()
    person.add("Notify", after="Remove Duplicates: new")
    person.press("Try the steps before it")
    person.sees("Ada@example.com", "#node-input")
    person.field("Title").fill("{{ input.bdy }}")
    person.sees("Did you mean “body”?", "#note-title")
    assert app.stored() == {}


def test_extract_suggests_a_pages_lists_and_their_parts(person, edit, site):
    jobs = "".join(f'<li class="job x"><h2>Python dev {n}</h2><a href="/{n}">More</a></li>' for n in range(3))
    site.routes["/"] = f"<nav><a>Home</a><a>About</a></nav><ul>{jobs}</ul>"
    saved = edit(node("Fetch", "http", url=site.url), node("Pick", "extract"))
    person.open("Pick")
    person.run("Dry run")
    person.field("One item for each").click()
    person.sees("li.job3 × Python dev 0", "#completions li")
    person.page.get_by_role("option", name="li.job").click()
    person.run("Dry run")
    person.field("Fields: name").fill("link")
    person.field("Fields: value").click()
    person.page.get_by_role("option", name="a as link").click()
    until(lambda: saved()["Pick"]["with"] == {"each": "li.job", "fields": {"link": "a as link"}})


def test_a_page_that_follows_runs_does_not_save_over_another_tabs_edit(person, app):
    nodes = [node("Hook", "webhook", next="Get"), node("Get", "data-store", key="old")]
    id = app.add(*nodes, name="Shared")["id"]
    person.visit(f"/workflows/{id}?node=Get")
    nodes[1]["with"]["key"] = "theirs"
    app.api("PUT", f"workflows/{id}", {"format": 1, "name": "Shared", "nodes": nodes})
    expect(person.field("Key")).to_have_value("theirs")


@pytest.mark.parametrize("control", ["#close-panel", "#run-result", "#card-1 > a"])
def test_an_edit_that_was_refused_is_not_left_unasked(person, edit, control):
    edit(node("Make", "set"))
    person.open("Make")
    person.fill({"Fields: value": "much typing"})
    person.sees("a value and no name", "#panel")
    person.run()
    asked = []
    person.page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    person.page.locator(control).click()
    person.settle()
    assert asked == ["Your last change was not saved. Leave it?"]
    expect(person.field("Fields: value")).to_have_value("much typing")
    expect(person.page.locator("#saving")).to_have_text("Not saved")


def test_a_name_that_waits_behind_another_request_is_still_saved(person, edit, app):
    edit(node("All", "aggregate"))
    held = []
    person.page.route("**/view?*", lambda route: held.append(route), times=1)
    person.card("All").get_by_role("link").click()
    person.field("Workflow name").fill("Orders")
    person.field("Workflow name").blur()
    held[0].continue_()
    expect(person.page).to_have_title("Orders · Scrubjay", timeout=5_000)


def test_the_builder_does_not_write_old_rows_over_a_condition_typed_by_hand(person, edit):
    saved = edit(node("Keep", "filter", condition="input.a == 1"))
    person.open("Keep")
    person.field("Condition").fill("input.b == 2")
    person.field("Compared with").focus()
    expect(person.field("Field")).to_have_value("input.b", timeout=5_000)
    person.page.keyboard.press("Control+a")
    person.page.keyboard.type("3")
    until(lambda: saved()["Keep"]["with"] == {"condition": "input.b == 3"})


def test_the_builder_keeps_the_spaces_around_a_text(person, edit):
    saved = edit(node("Keep", "filter", condition='contains(input.a, " or ")'))
    person.open("Keep")
    person.fill({"Field": "b"})
    assert saved()["Keep"]["with"] == {"condition": 'contains(input.b, " or ")'}


def test_a_tab_in_a_condition_does_not_stop_the_editor(person, edit):
    edit(node("Keep", "filter", condition='input.a == "\t"'))
    person.open("Keep")
    person.page.reload()
    assert person.errors == []
    expect(person.page.locator("[data-builder]")).to_be_hidden()
