"""Why was it skipped, how do I try it safely, how do I take it back, and how do I keep it."""

from playwright.sync_api import expect

from tests.support.building import node


def watcher(app, site, *ids):
    site.routes["/orders"] = [{"id": id} for id in ids]
    fetch = node("Fetch", "http", url=f"{site.url}/orders")
    return app.add_line(fetch, node("New", "remove-duplicates", key="input.id"), site.delivery(), name="Orders")


def counter(app, runs):
    workflow = app.add_line(node("Count", "data-store", operation="increment", key="calls"), name="Counter")
    for _ in range(runs):
        app.run(workflow)
    return workflow


def test_a_skipped_item_says_why_and_can_be_forgotten(person, app, site):
    workflow = watcher(app, site, "A-1", "B-2")
    first = app.run(workflow)
    person.visit(f"/workflows/{workflow['id']}")
    person.run()
    why = person.page.locator(".events li").filter(has_text="B-2").first
    expect(why).to_contain_text("until")
    expect(why.get_by_role("link", name="See that run")).to_have_attribute("href", f"/runs/{first['id']}")
    person.press("Forget this one", within=why)
    person.run()
    assert [item["id"] for item in site.delivered] == ["A-1", "B-2", "B-2"]


def test_an_item_beyond_a_runs_sample_is_found_by_searching(person, app, site):
    workflow = watcher(app, site, *(f"order-{number}" for number in range(100, 160)))
    app.run(workflow)
    person.visit(f"/runs?workflow={workflow['id']}")
    person.field("Search runs for an item").fill("order-159")
    person.sees("Remembered now")
    person.press("Forget this one")
    app.run(workflow)
    assert site.delivered[60:] == [{"id": "order-159"}]


def test_a_dry_run_shows_what_would_happen_and_spoils_nothing(person, app, site):
    person.visit(f"/workflows/{watcher(app, site, 'A-1')['id']}")
    person.run("Dry run")
    person.sees("Would have done", "#report")
    person.sees("/deliver", "#report")
    person.sees("as it would be", "#report")
    assert (site.delivered, app.stored()) == ([], {})


def test_a_run_is_taken_back(person, app):
    counter(app, 2)
    person.follow("Runs", "Counter")
    person.sees("1 → 2", ".memory-event")
    person.press("Undo memory changes…", "Undo")
    person.sees("changes to 1 entry", "#toast")
    person.sees("Undone", ".result")
    assert app.stored() == {"calls": 1}


def test_an_entry_has_a_history_to_chart_and_restore_from(person, app):
    counter(app, 3)
    person.follow("Settings")
    person.press("calls")
    expect(person.page.get_by_role("img", name="Its last 3 values, between 1 and 3")).to_be_visible()
    person.press("Restore")
    assert app.stored() == {"calls": 2}


def test_entries_are_added_edited_found_and_deleted(person, app):
    workflow = counter(app, 1)
    person.follow("Settings")
    person.press("Add entry")
    person.fill({"Key": "limit", "Value": "ten", "Type": "Number", "Forget after": "2h"})
    person.press("Add")
    person.sees("“ten” is not a number", "dialog")
    expect(person.field("Key")).to_have_value("limit")
    person.fill({"Value": "10"})
    person.press("Add", "limit")
    person.fill({"Value": "11"})
    person.press("Save")
    expect(person.page.get_by_role("row", name="limit")).to_contain_text("2 hours")

    app.run(workflow)  # the page notices by itself
    expect(person.page.get_by_role("row", name="calls").get_by_role("cell").nth(2)).to_have_text("2")
    person.press("calls")
    app.run(workflow)
    person.press("Save")
    person.sees("changed while it was open", "dialog")
    person.press("Cancel")

    person.field("Search keys and values").fill("11")
    expect(person.page.locator(".entries .link")).to_have_text(["limit"])
    person.press("limit", "Delete…", "Delete")
    assert app.stored() == {"calls": 3}


def test_export_clear_import(person, app):
    value = {"id": 1234567890123456789, "formula": "=1+1", "none": None}
    app.run(app.add_line(node("Keep", "data-store", operation="set", key="007", value="{{ input }}")), value)
    person.follow("Settings")
    for format in ("JSON", "CSV"):
        person.press("Export")
        file = person.download(f"1 entry as {format}")
        person.press("Clear everything…", "Clear", "Import")
        person.dialog.locator("[type=file]").set_input_files(file)
        person.sees("1 new", "#preview")
        assert app.stored() == {}
        person.press("Import")
        assert app.stored() == {"007": value}


def test_clearing_without_a_trace_leaves_the_value_in_no_file(person, app):
    app.run(
        app.add_line(node("Keep", "data-store", operation="set", key="k", value="{{ input.v }}")), {"v": "zanzibar"}
    )

    def files_with_it():
        return [file for file in app.data.rglob("*") if file.is_file() and b"zanzibar" in file.read_bytes()]

    assert files_with_it()
    person.follow("Settings")
    person.press("Clear everything…")
    person.dialog.get_by_role("checkbox").check()
    person.press("Clear")
    assert files_with_it() == []


def test_backup_and_restore(person, app):
    workflow = counter(app, 2)
    person.follow("Settings", "Backup")
    file = person.download("Download a backup")
    app.api("DELETE", f"workflows/{workflow['id']}?memory=true")

    chooser = person.page.locator("[type=file]")
    chooser.set_input_files({"name": "cut.db", "mimeType": "text/plain", "buffer": file.read_bytes()[:9000]})
    person.sees("cut.db", "[data-error]")
    chooser.set_input_files(file)
    person.sees("1 workflow, 1 entry and 2 runs", "#preview")
    person.press("Replace everything with it")
    person.sees("Counter", ".workflow")
    assert app.stored() == {"calls": 2}


def test_a_deleted_workflows_memory_stays_listed_under_its_name(person, app):
    counter(app, 1)
    person.visit("/")
    person.press("More for Counter", "Delete…", "Delete")
    person.sees("Deleted “Counter”", "#toast")
    person.follow("Settings")
    person.sees("Counter (deleted)", ".store")


def test_an_instance_has_its_own_variables_secrets_and_memory(person, app):
    value = "{{ instance.variables.shop }} {{ secrets.PIN.length }}"
    workflow = app.add_line(node("Keep", "data-store", operation="set", key="who", value=value))
    person.follow("Settings", "Instances")
    person.fill({"Name of a new instance": "north"})
    person.press("Add instance")
    north = person.page.get_by_role("region", name="north")
    north.get_by_label("New variable").fill("shop")
    north.get_by_label("Its value").fill("Oslo")
    person.press("Add", within=north)
    person.follow("Secrets")
    person.fill({"Name": "PIN", "Value": "hunter2", "For": "north"})
    person.press("Save")
    person.visit(f"/workflows/{workflow['id']}")
    person.fill({"Instance": "north"})
    person.run()
    assert (app.stored("instance=north"), app.stored("instance=default")) == ({"who": "Oslo 7"}, {})
    person.open("Keep")
    person.sees("1 entry", "#node-holding")
    person.fill({"Instance": "default"})
    person.sees("0 entries", "#node-holding")


def test_resetting_the_token_and_quitting(person, app):
    person.follow("Settings", "App")
    person.press("Reset the token…", "Reset")
    assert app.api("GET", "workflows").status == 401
    person.press("Quit…", "Quit")
    person.sees("Scrubjay has quit")
    assert app.process.wait(30) == 0
