"""Whole jobs, built and run from the pages."""

from playwright.sync_api import expect

from tests.support.building import node
from tests.support.process import until


def test_fetching_only_the_orders_newer_than_last_time(person, app, site):
    site.routes["/orders"] = orders = [{"id": 1, "who": "Ada"}, {"id": 2, "who": "Bo"}]
    person.press("New workflow")
    person.fill({"Workflow name": "New orders"})
    person.add("Data Store", after="Start", named="Last seen", fields={"Key": "last-seen-id"})
    person.add("HTTP", after="Last seen", named="Fetch", fields={"Address": f"{site.url}/orders"})
    person.add("Filter", after="Fetch", named="Newer")
    person.press("Try the steps before it")
    person.field("Field").click()
    person.press("id", within=person.page.locator("#node-input"))
    person.fill({"Comparison": "is more than"})
    person.field("Compared with").click()
    person.page.locator("#node-earlier").get_by_text("Last seen").click()
    person.press("value", within=person.page.locator("#node-earlier"))
    expect(person.field("Condition")).to_have_value("isMore(input.id, outputs.lastSeen.value)")
    person.sees("true", "#note-condition")
    person.add("Notify", after="Newer", fields={"Title": "Order from {{ input.who }}"})
    person.add("Data Store", after="Notify", named="Resume here")
    person.fill({"Operation": "Set", "Key": "last-seen-id", "Value": "{{ input.id }}"})
    person.run()

    orders.append({"id": 3, "who": "Cy"})
    person.page.goto("about:blank")
    person.page.goto(app.restart().address)
    person.press("Run New orders")
    person.sees("3", "#unread")
    person.visit("/inbox")
    expect(person.page.locator(".message h2")).to_have_text([f"Order from {who} New" for who in ("Cy", "Bo", "Ada")])

    person.follow("Settings", "Preferences", "Data store")
    expect(person.page.get_by_role("row", name="last-seen-id").get_by_role("cell").nth(2)).to_have_text("3")
    person.press("Clear everything…")
    person.sees("1 entry", "dialog")
    person.press("Clear")
    person.sees("Nothing is remembered yet")
    assert app.stored() == {}


def test_match_remember_act_warns_of_the_wrong_order_and_skips_once_mended(person, app, site):
    person.press("New workflow")
    remember = {"Memory": "done", "Value": "today", "Forget after": "1h"}
    person.add("Runtime Memory", after="Start", named="Remember", fields=remember)
    person.add("Memory Match", after="Remember", named="Done already", fields={"Memory": "done"})
    person.fill({"Field": "item.value", "Compared with": "today"})
    person.add("HTTP", after="Done already: unmatched", named="Act", fields={"Address": f"{site.url}/act"})
    site.routes["/act"] = {"ok": True}
    expect(person.page.locator(".card.has-warning")).to_have_count(1)

    person.open("Done already")
    person.press("More for this node", "Move earlier")
    expect(person.page.locator(".card b")).to_have_text(["Start", "Done already", "Remember", "Act"])
    expect(person.page.locator(".card.has-warning")).to_have_count(0)
    person.run()
    assert len(site.calls) == 1
    person.run()
    expect(person.page.locator(".card.ran b")).to_have_text(["Start", "Done already"])
    assert len(site.calls) == 1


def test_a_scheduled_feed_watcher_takes_three_clicks(person, app, site):
    entries = [{"id": "1", "title": "Old news"}]
    site.routes["/feed"] = {"version": "https://jsonfeed.org/version/1.1", "items": entries}
    person.page.get_by_role("button", name="New entries in feeds").click()
    expect(person.dialog.locator("textarea").first).to_be_focused()
    person.page.keyboard.type(f"{site.url}/feed")
    person.press("Create")
    expect(person.page.get_by_role("switch")).to_be_checked()
    person.run()

    entries.append({"id": "2", "title": "Fresh news"})
    person.follow("Workflows")
    person.sees("next in", ".workflow")
    person.press("Run New entries in feeds")
    person.visit("/inbox")
    person.sees("Fresh news", ".message")


def test_a_file_shows_what_it_can_touch_before_it_is_imported(person, app):
    text = """
format: 1
name: From a stranger
nodes:
  - {name: Start, type: manual, next: Send}
  - {name: Send, type: http, with: {url: "https://shop.example/x", auth: "{{ secrets.BANK }}"}, next: Wipe}
  - {name: Wipe, type: command, with: {arguments: [shred, notes.txt]}}
"""
    person.press("Import")
    person.field("Or paste it").fill(text.replace("type: http", "type: htp"))
    person.sees("Did you mean “http”?", "dialog")
    person.field("Or paste it").fill(text)
    for touched in ("shop.example", "BANK", "shred"):
        person.sees(touched, "#preview")
    assert app.api("GET", "workflows").json() == {"workflows": []}
    person.press("Import")
    expect(person.page.get_by_label("Workflow name")).to_have_value("From a stranger")


def test_the_popup_runs_a_workflow_on_the_page_that_the_bookmarklet_came_from(person, app, site):
    app.add_line(node("Keep", "data-store", operation="set", key="page", value="{{ input }}"), name="Save page")
    person.visit("/settings/app")
    bookmarklet = person.page.get_by_role("link", name="Send to Scrubjay").get_attribute("href")
    site.routes["/story"] = '<link rel="icon" href="data:,"><title>A & B</title><p>Worth keeping</p>'
    person.page.goto(f"{site.url}/story")
    person.page.locator("p").select_text()
    with person.page.context.expect_page() as opened:
        person.page.evaluate(bookmarklet.removeprefix("javascript:"))
    expect(opened.value.locator("#run-options")).to_contain_text("A & B")
    assert app.api("GET", "runs").json() == {"runs": []}
    opened.value.get_by_role("button", name="Run Save page").click()
    expect(opened.value.locator(".rows")).to_contain_text("Succeeded")
    assert until(app.stored) == {"page": {"url": f"{site.url}/story", "title": "A & B", "selection": "Worth keeping"}}

    session = person.page.context.new_cdp_session(opened.value)
    reasons = {error["errorId"] for error in session.send("Page.getInstallabilityErrors")["installabilityErrors"]}
    assert reasons <= {"in-incognito"}
