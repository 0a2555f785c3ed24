"""The lesson with its practice dashboard, and watching a page behind a login."""

import pytest

from tests.nodes.browser.practice import ROOT, serve_dashboard
from tests.support.building import Workflow, line, node
from tests.support.needs import need
from tests.support.process import App
from webapp.database.tables import NoticeRow
from webapp.engine import workflows
from webapp.formats import recipes, workflow_file
from webapp.nodes.browser import tools
from webapp.nodes.browser.driving.tab import Destination, Tab
from webapp.nodes.browser.driving.visit import Visit

COLLECTED, SKIPPED = "Collected this cycle", "Already collected this cycle"

pytestmark = pytest.mark.usefixtures("browser")


@pytest.fixture
def dashboard(site):
    return serve_dashboard(site)


def from_recipe(slug, origin="", **answers):
    return Workflow(workflows.create(recipes.build(slug, answers, origin)).id)


def test_the_lesson_collects_once_a_cycle_until_its_memory_expires(site, dashboard, instance, clock, monkeypatch):
    monkeypatch.setattr("webapp.nodes.browser.driving.browser.IDLE_SECONDS", 10_000)
    lesson, later = (
        from_recipe("cooldown-lesson", site.url),
        from_recipe("cooldown-lesson", page=f"{dashboard}?timer=07:15"),
    )
    assert lesson.problems == []
    runs = [flow.run(instance=instance) for flow in (lesson, lesson, later)]
    assert [(run.status, run.message) for run in runs] == [
        ("success", text) for text in (COLLECTED, SKIPPED, COLLECTED)
    ]
    clock.advance(599)
    assert lesson.run(instance=instance).message == SKIPPED
    clock.advance(1)
    assert lesson.run(instance=instance).message == COLLECTED
    count = line(node("Open", "open-page", url=dashboard), node("Read", "read-text", target="Acorns", as_="number"))
    assert count.output(instance=instance)[0]["value"] == 3


def test_the_lesson_stops_with_a_failure_at_a_timer_that_cannot_be_read(dashboard):
    document = recipes.build("cooldown-lesson", {"page": f"{dashboard}?timer=soon"}, "")
    document.node("Read the timer").settings["timeout"] = 0
    assert (
        Workflow(workflows.create(document).id).failure().startswith("Could not collect: “Next Cycle” cannot be read")
    )


def test_the_lesson_remembers_across_a_kill_on_the_apps_own_dashboard(tmp_path):
    app = App(tmp_path / "own").start()

    def lesson_file():
        return workflow_file.write_workflow(recipes.build("cooldown-lesson", {}, app.url))

    try:
        lesson = app.api("POST", "workflows", lesson_file()).json()
        assert app.run(lesson)["message"] == COLLECTED
        app.restart().api("PUT", f"workflows/{lesson['id']}", lesson_file())  # the port is new
        assert app.run(lesson)["message"] == SKIPPED
    finally:
        app.kill()


def test_the_dashboards_painted_timer_can_be_read(dashboard):
    need(tools.find_tesseract(), "Tesseract")
    read = node("Read", "read-text", target="#painted", as_="time", part="minutes")
    assert line(node("Open", "open-page", url=f"{dashboard}?timer=07:15"), read).output()[0]["value"] == 15


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_dashboard_is_accessible_in_a_narrow_window(dashboard, scheme):
    axe = ROOT / "node_modules" / "axe-core" / "axe.min.js"
    need(axe.exists(), "axe-core")

    async def audit(tab):
        await tab.page.emulate_media(color_scheme=scheme)
        await tab.page.set_viewport_size({"width": 380, "height": 700})
        await tab.page.evaluate(axe.read_text(encoding="utf-8"))
        found = await tab.page.evaluate("axe.run().then(({violations}) => [violations, document.body.scrollWidth])")
        await tab.close(at_once=True)  # no other test may be given this narrow tab
        return found

    with Visit("default") as visit:
        assert visit.do(Tab(Destination(dashboard)), audit, 30) == [[], 380]


def test_a_watched_page_reports_a_change_and_not_being_signed_out(site):
    document = recipes.build("watch-behind-login", {"page": site.url, "target": "Balance"}, "")
    document.node("Read").settings["timeout"] = 0
    watch = Workflow(workflows.create(document).id)
    for balance in (10, 10, 25):
        site.routes["/"] = f"<title>Bank</title><dl><dt>Balance<dd>${balance}</dl>"
        watch.output()
    site.routes["/"] = "<h1>Sign in</h1><input type=password>"
    assert "you may need to sign in" in watch.failure()
    [told] = NoticeRow.select().where(NoticeRow.workflow == watch.id)
    assert told.title == "Bank changed"
    assert told.message.startswith("Now: $25\nBefore: $10")
