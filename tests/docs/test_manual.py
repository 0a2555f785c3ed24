"""The manual says what is so."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest

from tests.docs.reference import PAGE, reference
from tests.support.building import Workflow
from tests.support.needs import need
from webapp.cli.command import scrubjay
from webapp.database import vault
from webapp.engine import inbox, workflows
from webapp.formats.workflow_file import read_workflow
from webapp.nodes.browser.tools import find_browser
from webapp.web.pages import create_pages

DOCS = PAGE.parent
PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]


def examples(page):
    return re.findall(r"```yaml\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def told():
    return [notice.title or notice.message for notice in reversed(inbox.newest(10))]


@pytest.fixture
def example(site, tmp_path, monkeypatch):
    """A page's example, with its hosts on loopback and its home folder in a temporary one."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))

    def example(page, number=0):
        text = examples(DOCS / f"{page}.md")[number]
        text = re.sub(r"https://shop\.example|https://example\.com|http://127\.0\.0\.1:8347", site.url, text)
        workflow = Workflow(workflows.create(read_workflow(text.encode())).id)
        assert workflow.problems == []
        return workflow

    return example


def test_each_example_has_a_test_below():
    counts = {page.stem: len(examples(page)) for page in PAGES if examples(page)}
    assert counts == {
        "browser": 1,
        "files": 2,
        "memory": 1,
        "outside": 2,
        "servflow": 1,
        "unattended": 1,
        "workflows": 1,
    }


def test_new_orders(example, site):
    site.routes["/orders"] = orders = [{"id": 2}, {"id": 1}]
    (workflow := example("workflows")).output()
    orders.append({"id": 3})
    workflow.output()
    assert told() == ["Order 2", "Order 1", "Order 3"]


def test_potholes(example):
    workflow = example("memory")
    for metre in (100, 104, 200):
        workflow.output({"body": {"metre": metre}})
    assert told() == ["Pothole at 100 m", "Pothole at 200 m"]


def test_release_notes(example, site):
    entries = [{"id": "1", "title": "Old"}]
    site.routes["/releases.xml"] = {"version": "https://jsonfeed.org/version/1.1", "items": entries}
    (workflow := example("unattended")).output()
    entries.append({"id": "2", "title": "New"})
    workflow.output()
    assert told() == ["New"]


def test_paging_and_extracting(example, site):
    vault.set_secret("SHOP_TOKEN", "sesame")
    pages = {None: {"orders": [{"id": 1}], "next": "b"}, "b": {"orders": [{"id": 2}]}}
    site.routes["/orders"] = lambda call: pages[call.query.get("cursor")]
    assert example("outside").output() == [{"id": 1}, {"id": 2}]
    site.routes["/tea"] = (
        '<div class="product" data-id="07"><h2>Assam</h2><a href="/a"></a><p class="price">$4.50</div>'
    )
    assert example("outside", 1).output() == [
        {"name": "Assam", "id": "07", "link": f"{site.url}/a", "price": 4.5, "tags": []}
    ]


def test_files_and_sql(example, tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "who"], [1, "Ada"]):
        book.active.append(row)
    book.save(tmp_path / "orders.xlsx")
    (workflow := example("files")).output()
    workflow.output()
    assert (tmp_path / "new-orders.csv").read_text().split() == ["id,who", "1,Ada"]
    with closing(sqlite3.connect(tmp_path / "shop.db")) as shop:
        shop.executescript(
            "CREATE TABLE customers (id, name); INSERT INTO customers VALUES (1, 'Ada'), (2, 'Bo'), (3, 'Cy')"
        )
    assert [row["name"] for row in example("files", 1).output({"word": "d", "ids": [3]})] == ["Ada", "Cy"]


def test_servflow(example):
    replies = []
    example("servflow").output({"params": {"id": "1"}}, reply=lambda answer, goes_on: replies.append(answer["status"]))
    assert replies == [404]


def test_the_lesson(example, site):
    from webapp.nodes.browser.driving import pool

    need(find_browser(), "Chromium")
    for file in (DOCS.parent / "static/practice").iterdir():
        site.routes[f"/static/practice/{file.name}"] = file.read_text("utf-8")
    workflow = example("browser")
    try:
        assert [workflow.run().message for _ in range(2)] == ["Collected this cycle", "Already collected this cycle"]
    finally:
        pool.close_all()


def test_the_node_reference_is_up_to_date():
    assert PAGE.read_text("utf-8") == reference(), "Run: python -m tests.docs.reference"


def test_every_command_and_api_route_is_documented():
    text = (DOCS / "interfaces.md").read_text("utf-8")
    for name in scrubjay.commands:
        assert re.search(rf"`(scrubjay )?{name}\b", text), name
    for rule in create_pages().url_map.iter_rules():
        if rule.rule.startswith("/api/"):
            assert re.search(re.sub("<.*?>", "[A-Z]+", rule.rule) + "[`?]", text), rule.rule


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https://)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not Path(page.parent, link).exists()] == []
