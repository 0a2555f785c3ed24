"""Each recipe through a first run, a quiet run, a failed delivery and a restart."""

import csv

import pytest

from tests.support.building import Workflow
from tests.support.site import Answer
from tests.support.unattended import Host, moment, statuses
from webapp.engine import workflows
from webapp.engine.run import Run
from webapp.formats import recipes

HOUR, DAY = 3600, 86_400


class Kitchen:
    """One recipe, switched on, that reads the site's /source and tells the site's /deliver."""

    def __init__(self, site, clock, reopen):
        self.site, self.clock, self.reopen = site, clock, reopen
        self.source = f"{site.url}/source"
        clock.time = moment("2027-01-04 00:10")

    def cook(self, slug, **answers):
        to = self.site.url.replace("http", "json") + "/deliver"
        document = recipes.build(slug, {"to": to, "url": self.source, "every": "1h", **answers}, "")
        document.timezone = "UTC"
        self.workflow, self.host = Workflow(workflows.create(document, enabled=True).id), Host(self.clock)

    def serve(self, answer):
        self.site.routes["/source"] = answer

    def later(self, seconds=HOUR, *, step=None, ends="success"):
        """Gives what was told meanwhile."""
        runs = len(statuses(self.workflow))
        self.host.live(seconds, step or seconds)
        assert statuses(self.workflow)[runs:][-1:] == ([ends] if ends else [])
        return self.told()

    def told(self):
        told, self.site.delivered = self.site.delivered, []
        return [(message["title"], message["message"].replace("\r", "")) for message in told]

    def fail_delivery(self, seconds=HOUR, **options):
        self.site.rejects = lambda message: True
        self.later(seconds, ends="failure", **options)
        self.restart()

    def restart(self):
        self.site.rejects = lambda message: False
        self.reopen()
        self.host = Host(self.clock)

    def call(self, **request):
        """Gives the webhook's status and body."""
        replies, trigger = [], self.workflow.plan.triggers[0].node
        run = Run(self.workflow.plan, trigger.example() | request, reply=lambda answer, _: replies.append(answer))
        outcome = run.execute()
        if replies:
            return replies[0]["status"], replies[0]["body"]
        return (200, outcome.output[0]) if outcome.status == "success" else (500, outcome.message)


@pytest.fixture
def kitchen(site, clock, reopen):
    return Kitchen(site, clock, reopen)


def rss(*numbers):
    items = (
        f"<item><guid>{n}</guid><title>Post {n}</title><link>http://blog.example/{n}</link></item>" for n in numbers
    )
    return f'<rss version="2.0"><channel><title>Blog</title>{"".join(items)}</channel></rss>'


def ids_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [int(row["id"]) for row in csv.DictReader(file)]


def test_new_entries_in_feeds(kitchen, site):
    kitchen.serve(rss(1))
    site.routes["/other"] = rss(1, 2)
    kitchen.cook("new-feed-entries", feeds=f"{kitchen.source}\r\n{site.url}/other\r\n")
    assert kitchen.later() == kitchen.later() == []
    kitchen.serve(rss(2, 1))
    kitchen.fail_delivery()
    assert kitchen.later() == [("Post 2", "http://blog.example/2")]
    assert kitchen.later() == []


def test_the_first_entry_of_a_feed_that_was_empty_is_told(kitchen):
    kitchen.serve(rss())
    kitchen.cook("new-feed-entries", feeds=kitchen.source)
    assert kitchen.later() == []
    kitchen.serve(rss(1))
    assert len(kitchen.later()) == 1


def test_a_pages_text_changed(kitchen):
    kitchen.cook("page-changed", ignore="Updated")
    for day in ("Monday", "Tuesday"):
        kitchen.serve(f"<h1>Hours</h1><p>Open at <b>9</b></p><p>Updated {day}</p><script>{day}</script>")
        assert kitchen.later() == []
    kitchen.serve("<h1>Hours</h1><p>Open at <b>10</b></p><p>Updated Friday</p>")
    kitchen.fail_delivery()
    assert kitchen.later() == [("The page changed", f"{kitchen.source}\n\n− Open at 9\n+ Open at 10")]
    assert kitchen.later() == []


def test_a_price_dropped(kitchen):
    kitchen.cook("price-dropped")
    for price in ("19,99 €", "19,99 €", "24,99 €"):
        kitchen.serve(f"<span class=price>{price}</span>")
        assert kitchen.later() == []
    kitchen.serve("<span class=price>24,98 €</span>")
    kitchen.fail_delivery()
    assert kitchen.later() == [("The price dropped from 24.99 to 24.98", kitchen.source)]
    assert kitchen.later() == []


@pytest.mark.parametrize("outage", [Answer("", 503), lambda call: 1 / 0], ids=["bad status", "no answer"])
def test_a_site_is_down_and_is_back(kitchen, outage):
    kitchen.cook("site-down")
    for answer in ("fine", [{"error": "only data"}, {}], outage):
        kitchen.serve(answer)
        assert kitchen.later() == []
    kitchen.fail_delivery()
    assert [title for title, _ in kitchen.later(2 * HOUR, step=HOUR)] == [f"{kitchen.source} is down"]
    kitchen.serve("fine")
    back = (f"{kitchen.source} is back", "It had been down since 4 Jan, 03:10.")
    assert kitchen.later(3 * HOUR, step=HOUR) == [back]


def test_a_daily_digest(kitchen):
    kitchen.serve(rss(1))
    kitchen.cook("daily-digest", feeds=kitchen.source)
    assert kitchen.later(8 * HOUR) == [("Your digest: 1 new", "• Post 1 http://blog.example/1")]
    assert kitchen.later(DAY) == []
    kitchen.serve(rss(2))
    assert kitchen.later() == []
    kitchen.serve(rss(3))
    kitchen.site.rejects = lambda message: True
    kitchen.host.jump(23 * HOUR)
    assert "failure" in statuses(kitchen.workflow)
    kitchen.restart()
    both = "• Post 2 http://blog.example/2\n• Post 3 http://blog.example/3"
    assert kitchen.later(DAY) == [("Your digest: 2 new", both)]


def test_the_digest_can_be_tried_at_once(kitchen):
    kitchen.serve(rss(1, 2))
    kitchen.cook("daily-digest", feeds=kitchen.source)
    kitchen.workflow.output()
    assert [title for title, _ in kitchen.told()] == ["Your digest: 2 new"]


@pytest.mark.parametrize("always_a_cursor", [False, True])
def test_sync_a_paged_api(kitchen, site, tmp_path, always_a_cursor):
    def api(count):
        def page(call):
            start = int(call.query.get("after", 0))
            end = min(start + 2, count)
            cursor = str(end) if always_a_cursor or end < count else None
            return {"items": [{"id": id} for id in range(start, end)], "meta": {"next": cursor}}

        kitchen.serve(page)
        site.calls.clear()

    path = tmp_path / "orders.csv"
    kitchen.cook("sync-paged-api", path=str(path), next="meta.next", parameter="after")
    for _ in range(2):
        api(5)
        kitchen.later()
        assert ids_in(path) == list(range(5))
    assert len(site.calls) == 1
    api(12)
    kept = path.rename(tmp_path / "kept")
    path.mkdir()
    kitchen.fail_delivery()
    path.rmdir()
    kept.rename(path)
    kitchen.later()
    assert ids_in(path) == list(range(12))


def test_new_rows_in_a_spreadsheet(kitchen, tmp_path):
    (path := tmp_path / "orders.csv").write_text("Order No.;Name\n007;Ada\n")
    kitchen.cook("new-spreadsheet-rows", path=str(path), column="Order No.")
    assert kitchen.later() == kitchen.later() == []
    path.write_text("Order No.;Name\n007;Ada L.\n;Half typed\n7;Bo\n")
    kitchen.fail_delivery()
    assert kitchen.later() == [("A new row", "Order No.: 7\nName: Bo")]
    assert kitchen.later() == []


def test_each_new_file_in_a_folder_once(kitchen, tmp_path):
    (tray := tmp_path / "tray").mkdir()
    (tray / "a.pdf").touch()
    kitchen.cook("new-files", folder=str(tray))
    assert kitchen.later(4, step=1) == [("New file: a.pdf", str(tray / "a.pdf"))]
    assert kitchen.later(ends=None) == []
    (tray / "b.pdf").touch()
    kitchen.fail_delivery(4, step=1)
    assert kitchen.later(4, step=1) == [("New file: b.pdf", str(tray / "b.pdf"))]


def test_a_webhook_that_ignores_repeats(kitchen, site):
    kitchen.cook("webhook-without-repeats")
    assert [kitchen.call(body={"id": 1}) for _ in range(2)] == [(200, {"repeat": False}), (200, {"repeat": True})]
    site.rejects = lambda message: True
    assert kitchen.call(body={"id": 2})[0] == 500
    kitchen.restart()
    assert [kitchen.call(body={"id": id})[1]["repeat"] for id in (1, 2, 2)] == [True, False, True]
    assert [message for _, message in kitchen.told()] == ['{"id":1}', '{"id":2}']


def test_stop_after_n_calls_a_day(kitchen, site):
    kitchen.serve({"sky": "blue"})
    kitchen.cook("daily-quota", allow="3")
    kitchen.later()
    kitchen.serve(Answer("", 500))
    kitchen.fail_delivery()
    kitchen.serve({"sky": "blue"})
    kitchen.later(21 * HOUR, step=HOUR)
    assert len(site.calls) == 3
    kitchen.later()
    assert len(site.calls) == 4


@pytest.mark.parametrize(("first", "spelt"), [(8, int), (8, str), (2**63, int), (2**63, str)])
def test_resume_from_the_last_seen_id(kitchen, tmp_path, first, spelt):
    def api(count):
        kitchen.serve([{"id": spelt(first + number)} for number in reversed(range(count))])

    path = tmp_path / "orders.csv"
    kitchen.cook("resume-from-last-id", path=str(path))
    api(2)
    kitchen.later(2 * HOUR, step=HOUR)
    api(4)
    kept = path.rename(tmp_path / "kept")
    path.mkdir()
    kitchen.fail_delivery()
    path.rmdir()
    kept.rename(path)
    kitchen.later(2 * HOUR, step=HOUR)
    assert ids_in(path) == list(range(first, first + 4))


def test_the_cooldown_guard(kitchen):
    kitchen.cook("cooldown-guard", cooldown="2 hours")
    assert (len(kitchen.later()), kitchen.later()) == (1, [])
    kitchen.fail_delivery()
    assert kitchen.later() == []  # what may have been done is not done again
    assert kitchen.later() == [("The work is done", "Tries skipped since the last time: 1")]


def test_cache_aside(kitchen, site, clock):
    kitchen.serve(lambda call: [call.query, len(site.calls)])
    kitchen.cook("cache-aside")
    assert kitchen.call() == kitchen.call() == (200, [{}, 1])
    kitchen.restart()
    assert (kitchen.call(query={"q": "a&b"}), kitchen.call()) == ((200, [{"q": "a&b"}, 2]), (200, [{}, 1]))
    clock.advance(600)
    kitchen.serve(Answer("", 404))
    assert kitchen.call() == (500, "The service answered 404.")
    kitchen.serve("fresh")
    assert kitchen.call() == (200, "fresh")


def test_a_rate_limit(kitchen, site, clock):
    def answers(*users):
        return [kitchen.call(query={"user": user})[0] for user in users]

    kitchen.cook("rate-limit", allow="2")
    assert answers("ada", "ada", "ada", "bo") == [200, 200, 429, 200]
    site.rejects = lambda message: True
    assert answers("bo") == [500]
    kitchen.restart()
    assert answers("ada", "bo", "bo") == [429, 200, 429]
    clock.advance(60)
    assert (answers("ada", ""), len(kitchen.told())) == ([200, 200], 6)
