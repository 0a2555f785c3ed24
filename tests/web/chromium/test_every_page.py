"""Every page and dialog, empty, full and failing, in light and dark, wide and narrow. Set SCREENSHOTS to keep them."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.building import node

LISTS = ["/", "/runs", "/inbox", "/popup", "/settings/preferences/data-store"]


@pytest.fixture(params=[1360, 380])
def look(request, person):
    person.page.set_viewport_size({"width": request.param, "height": 820})

    def look(name):
        person.settle()
        for scheme in ("light", "dark"):
            person.page.emulate_media(color_scheme=scheme)
            if folder := os.environ.get("SCREENSHOTS"):
                person.page.screenshot(path=Path(folder, f"{name}-{request.param}-{scheme}.png"))
            assert person.violations() == [], f"{name}, {scheme}"
        assert person.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{name} is too wide"

    return look


@pytest.fixture
def busy(app, site):
    """A workflow with a branch, a join and a guard, that has run well, skipped and failed."""
    site.routes["/orders"] = orders = [
        {"id": f"A-{n}", "customer": {"name": "Ada"}, "total": 40 * n} for n in (1, 2, 3)
    ]
    app.api("POST", "instances", {"name": "north", "variables": {"shop": "Oslo"}})
    app.api("PUT", "secrets/SHOP_TOKEN", {"value": "hunter2"})
    workflow = app.add(
        node("Every morning", "schedule", at="08:00", next="Fetch orders"),
        node("Fetch orders", "http", url=f"{site.url}/orders", retries=0, next="New ones"),
        node("New ones", "remove-duplicates", key="input.id", next="Large"),
        node("Large", "if", condition="input.total > 100", next={"then": "Tell me", "else": "Count"}),
        node("Tell me", "notify", title="Large order {{ input.id }}", message="{{ input.total }} EUR", next="Count"),
        node("Count", "data-store", operation="increment", key="orders", scope="shared"),
        name="New orders",
    )
    app.run(workflow)
    orders.append({"id": "A-4", "customer": {"name": "Bo"}, "total": 250})
    skipped = app.run(workflow)
    del site.routes["/orders"]
    failed = app.run(workflow)
    draft = app.add_line(node("Get", "data-store"), node("Remember", "runtime-memory", memory="seen"), name="A draft")
    return {
        "editor": f"/workflows/{workflow['id']}",
        "draft": draft["id"],
        "run": skipped["id"],
        "failed": failed["id"],
    }


def name_of(path):
    return path.rpartition("/")[2] or "home"


def test_when_empty(person, look):
    for path in LISTS:
        person.visit(path)
        look(f"empty-{name_of(path)}")


def test_the_lists(person, look, busy):
    for path in LISTS:
        person.visit(path)
        look(name_of(path))
    for button, name in (("orders", "entry"), ("Add entry", "new-entry"), ("Clear everything…", "clear")):
        person.press(button)
        look(name)
        person.press("Close")
    person.visit("/")
    for button, name in (("Import", "import"), ("A price dropped", "recipe")):
        person.page.get_by_role("button", name=button).click()
        expect(person.dialog).to_be_visible()
        look(name)
        person.press("Close")


def test_settings(person, look, busy):
    for page in ("preferences/limits", "preferences/failures", "instances", "secrets", "browser", "backup", "app"):
        person.visit(f"/settings/{page}")
        look(name_of(page))


def test_the_editor_and_runs(person, look, busy):
    pages = {
        "editor": busy["editor"],
        "draft": f"/workflows/{busy['draft']}?node=Get",
        "schedule": f"{busy['editor']}?node=Every morning",
        "http": f"{busy['editor']}?node=Fetch orders&run={busy['failed']}",
        "guard": f"{busy['editor']}?node=New ones&run={busy['run']}",
        "condition": f"{busy['editor']}?node=Large",
        "run": f"/runs/{busy['run']}",
        "failed": f"{busy['editor']}?run={busy['failed']}",
        "search": "/runs?search=A-4",
    }
    for name, path in pages.items():
        person.visit(path)
        look(name)
    person.visit(busy["editor"])
    person.press("Add between Tell me and Count")
    look("palette")


def test_a_wrong_address(person, look):
    person.visit("/runs/1")
    person.sees("There is no run 1")
    look("missing")
    person.page.context.clear_cookies()
    person.visit("/")
    look("locked")
    assert [error for error in person.errors if "status of 40" not in error] == []
    person.errors.clear()
