"""What holds on every page, whatever users' data is in it."""

import re
from html import unescape

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.building import graph, line, node, stored
from tests.support.pages import Pages
from webapp.database import vault
from webapp.engine import instances, workflows
from webapp.engine.node import NODE_TYPES
from webapp.formats import recipes
from webapp.web.frame import ROOT, icon

STORE = "/settings/preferences/data-store"


def crawl(pages):
    """Every page and dialog that a link or a button leads to."""
    seen, pending = {}, ["/", "/popup"]
    while pending:
        path = pending.pop()
        if path not in seen and path.startswith("/") and not path.startswith(("/static", "/recipes", "/#")):
            reply = pages.send("GET", path, follow_redirects=True)
            assert reply.status_code == 200, (path, reply.text)
            seen[path] = reply.get_data().decode(errors="replace") if reply.mimetype == "text/html" else ""
            for element in LexborHTMLParser(seen[path]).css("a[href], [hx-get]"):
                pending += filter(None, map(element.attributes.get, ("href", "hx-get")))
    return seen


def used_everywhere(text):
    workflow = line(
        node("Make", "set", fields={text: text, "id": text}),
        node("New", "remove-duplicates", key="input.id"),
        node("Keep", "data-store", operation="set", collection=text, key=text, value=text),
        node("Tell", "notify", title=text, message=text),
        node("End", "stop", message=text),
        variables={"region": text},
    )
    workflow.output({text: text})
    workflow.output()
    instances.set_variable("default", "shop", text)
    return workflow


def test_hostile_text_stays_text():
    hostile = "\"'></textarea><x-evil onclick=1>&amp;#?/\\"
    used_everywhere(hostile)
    graph(node(hostile, "manual", next="nowhere"), name=hostile, description=hostile).run()
    instances.create(hostile)
    found = crawl(Pages())
    assert sum(hostile in unescape(html) for html in found.values()) > 20
    for path, html in found.items():
        assert not LexborHTMLParser(html).css("x-evil, [onclick]"), path


@pytest.mark.parametrize("is_known_before", [True, False])
def test_a_secret_is_on_no_page(is_known_before):
    if is_known_before:
        vault.set_secret("KEY", "open&sesame")
    used_everywhere("my open&sesame")
    vault.set_secret("KEY", "open&sesame")
    found = crawl(Pages())
    assert sum("••••••" in html for html in found.values()) > 10
    assert [path for path, html in found.items() if "sesame" in html] == []


def test_every_icon_exists():
    templates = "".join(file.read_text() for file in (ROOT / "templates").rglob("*.html"))
    names = re.findall(r'(?:icon|empty)\("([a-z0-9-]+)"', templates)
    for name in [*names, *(kind.icon for kind in NODE_TYPES.values()), *(one.icon for one in recipes.every())]:
        assert "<svg" in icon(name)


def test_entries_are_paged():
    line(node("Keep", "data-store", operation="set", key="{{ input.value }}")).output(list(range(100, 160)))
    pages = Pages()
    first = LexborHTMLParser(pages.get(STORE))
    second = LexborHTMLParser(pages.get(first.css_first(".pager a").attributes["href"]))
    assert [key.text() for page in (first, second) for key in page.css(".entries .link")] == list(stored())


def test_clearing_one_collection_leaves_the_others():
    for collection in ("a", "b"):
        line(node("Keep", "data-store", operation="set", scope="shared", collection=collection, key=collection)).run()
    Pages().post(f"{STORE}/clear?scope=shared&collection=a")
    assert stored() == {"b": ""}


def test_a_draft_cannot_be_switched_on():
    draft = graph(node("Hook", "webhook", next="Get"), node("Get", "data-store"))
    assert "Key is missing" in Pages().post(f"/workflows/{draft.id}/switch", {"enabled": "on"})
    assert not workflows.get(draft.id).enabled


@pytest.mark.parametrize(
    ("path", "fields", "message"),
    [
        ("/import", {"text": "nodes: ["}, "Line 1"),
        ("/settings/instances", {"name": "default"}, "already an instance"),
        ("/settings/secrets", {"name": "a b", "value": "x"}, "cannot name a secret"),
        ("/settings/preferences/failures", {"to": "my phone"}, "neither desktop nor"),
        ("/settings/preferences/failures", {"to": "{{ secrets.NONE }}"}, "no secret named NONE"),
        (f"{STORE}/new", {"scope": "shared", "key": "k", "format": "json", "value": "{"}, "not valid JSON"),
        (f"{STORE}/new", {"scope": "shared", "key": "k", "format": "text", "value": "", "ttl": "x"}, "not a duration"),
        (f"{STORE}/new", {"scope": "shared", "key": "k", "format": "text", "value": "", "ttl": "0"}, "gone at once"),
        (f"{STORE}/import", {}, "Choose a file"),
    ],
)
def test_bad_input_is_refused_with_its_cause(path, fields, message):
    assert message in Pages().post(path, fields)


def test_an_instances_variable_does_not_become_the_dots_of_its_secret():
    vault.set_secret("KEY", "sesame")
    instances.set_variable("default", "login", "ali:sesame")
    fields = {"instance": "default", "name": "login", "value": "bob:••••••"}
    assert "holds a secret" in Pages().post("/settings/instances/variable", fields)
    assert instances.variables("default") == {"login": "ali:sesame"}


@pytest.mark.parametrize(
    "spec",
    [
        node("It", "command", arguments=["x" * 65, "open-sesame-and-the-rest"]),
        node("It", "sql", database="a.db", query=f"{'x' * 65} open-sesame-and-the-rest"),
    ],
)
def test_a_card_shows_no_half_of_a_secret(spec):
    vault.set_secret("KEY", "open-sesame-and-the-rest")
    assert "sesame" not in Pages().get(f"/workflows/{line(spec).id}")


def test_an_entry_opens_however_far_apart_its_numbers_were():
    line(node("Keep", "data-store", operation="set", scope="shared", key="k", value="{{ input.value }}")).output(
        [1e308, -1e308]
    )
    assert "<polyline" in Pages().get(f"{STORE}/entry?scope=shared&key=k")


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("instance=shop", "Clear everything of the instance “shop”?"),
        ("scope=persist&workflow=any", "Clear the scope “This instance”?"),
    ],
)
def test_clearing_names_what_it_will_erase(query, title):
    instances.create("shop")
    assert title in Pages().get(f"{STORE}/clear?{query}")
