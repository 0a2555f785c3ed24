import threading

import pytest

from tests.support.building import graph, line, node
from tests.support.site import Answer

ENTRY = {"id": "7", "title": "Tea & cake", "summary": "One\nTwo < three", "published": "2026-03-01T08:00:00.000Z"}
ATOM = """<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom"><entry><id>7</id>
<title type="html">&lt;b>Tea&lt;/b> &amp;amp; cake</title><link rel="edit" href="/edit"/><link href="/tea"/>
<updated>2026-03-01T09:00:00+01:00</updated>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>One</p><p>Two &lt; three</p></div></content>
</entry></feed>"""
JSON_FEED = {
    "version": "https://jsonfeed.org/version/1.1",
    "items": [
        {
            "id": 7,
            "title": "Tea & cake",
            "url": "/tea",
            "content_html": "<p>One</p>Two &lt; three",
            "date_published": "2026-03-01T03:00:00-05:00",
        }
    ],
}


def rss(*items):
    inner = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss version="2.0"><channel><link>https://a.example/</link>{inner}</channel></rss>'


RSS = rss(
    """<guid>7</guid><title>Tea &amp; cake</title><link>/tea</link><pubDate>Sun, 01 Mar 2026 08:00:00 GMT</pubDate>
    <description><![CDATA[<p>One</p><script>go()</script>Two &lt; three]]></description>"""
)


@pytest.fixture
def read(site):
    def build(answer):
        site.routes["/feed"] = answer
        return line(node("Read", "feed", url=f"{site.url}/feed", retries=0))

    return build


@pytest.mark.parametrize("answer", [RSS, ATOM, JSON_FEED, "\n  " + ATOM, RSS.replace("&amp;", "&")])
def test_every_format_gives_the_same_item(read, site, answer):
    assert read(answer).output() == [{"feed": f"{site.url}/feed", "link": f"{site.url}/tea", **ENTRY}]


def test_the_declared_encoding_is_used(read):
    xml = '<?xml version="1.0" encoding="windows-1251"?>' + rss("<title>Да</title>")
    assert read(Answer(xml.encode("cp1251"), headers={"Content-Type": "text/xml"})).output()[0]["title"] == "Да"


def test_an_emoji_written_in_halves_does_not_cost_the_feed(read):
    assert read(rss("<title>&#55357;&#56832; &#xD83D;</title>")).output()[0]["title"] == "😀 \ufffd"


def test_ids_are_distinct_and_outlast_edits_and_reordering(read):
    items = [
        "<guid isPermaLink='false'>a</guid><title>Has an ID</title>",
        "<link>https://a.example/own</link><title>Has a link</title>",
        "<link>https://a.example/status</link><title>Down</title>",
        "<link>https://a.example/status</link><title>Up</title>",
        "<link>https://a.example/</link><title>Links home</title>",
        "<title>Only a title</title>",
    ]
    before = [entry["id"] for entry in read(rss(*items)).output()]
    after = [entry["id"] for entry in read(rss(*(f"{x}<description>New</description>" for x in items[::-1]))).output()]
    assert before[:2] == ["a", "https://a.example/own"] and "https://a.example/" not in before
    assert len(set(before)) == len(items) and before == after[::-1]


def test_what_an_entry_lacks_is_blank(read):
    [entry] = read(rss("<guid>42</guid><pubDate>some day</pubDate>")).output()
    assert (entry["id"], entry["title"], entry["link"], entry["summary"], entry["published"]) == (
        "42",
        "",
        "",
        "",
        None,
    )
    assert read(rss()).output() == []


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("<!doctype html><html><body>Sign in</body></html>", "web page"),
        ("", "not an RSS"),
        ({"items": []}, "not an RSS"),
        (RSS[:-40], "cut off"),
        (Answer("", 410), "410"),
    ],
)
def test_what_is_no_feed_fails_instead_of_looking_empty(read, answer, cause):
    assert cause in read(answer).failure()


def test_a_feed_cannot_read_a_local_file(read, tmp_path):
    (file := tmp_path / "private.xml").write_text(rss("<title>private</title>"))
    read(str(file)).failure()
    declared = f'<!DOCTYPE rss [\n<!ENTITY x SYSTEM "{file.as_uri()}">\n]>' + rss("<title>&x;</title>")
    assert "private" not in str(read(declared).run().output)


def test_entities_are_filled_in_but_cannot_swell_a_feed(read):
    def repeating(text, times):
        head = f'<?xml version="1.0"?>\n<!DOCTYPE rss [\n<!ENTITY x "{text}">\n]>'
        return head + rss(f"<title>{'&x;' * times}</title>")

    assert read(repeating("tea", 2)).output()[0]["title"] == "teatea"
    assert "could swell it" in read(repeating("x" * 10_000, 2_000)).failure()


def test_a_page_leads_to_its_feed(read, site):
    site.routes["/atom"] = ATOM
    page = '<html><link rel="alternate" type="application/atom+xml" href="atom"></html>'
    assert read(page).output()[0]["id"] == "7"


def test_a_dead_feed_fails_the_run_and_the_others_are_delivered(site):
    site.routes |= {"/a": RSS, "/b": ATOM}
    urls = [f"{site.url}/{name}" for name in ("dead", "a", "gone", "b")]
    message = line(node("Read", "feed", url=urls), site.delivery()).failure()
    assert "/dead" in message and "1 more failure" in message
    assert [entry["feed"] for entry in site.delivered] == urls[1::2]


def test_a_dead_feed_can_leave_by_the_error_port(site):
    site.routes["/a"] = RSS
    workflow = graph(
        node("Start", "manual", next="Read"),
        node("Read", "feed", url="{{ input.url }}", next={"success": "Deliver", "error": "Deliver"}),
        site.delivery(),
    )
    workflow.output([{"url": "nonsense"}, {}, {"url": f"{site.url}/a"}])
    assert ["error" in item for item in site.delivered] == [True, True, False]


def test_feeds_are_read_several_at_a_time_each_once_and_in_order(site):
    together = threading.Barrier(6, timeout=20)

    def answer(call):
        together.wait()
        return RSS

    site.routes["/f"] = answer
    urls = [f"{site.url}/f?n={n}" for n in range(12)]
    entries = line(node("Read", "feed", url="\n".join([*urls, "", urls[0]]))).output(dry=True)
    assert [entry["feed"] for entry in entries] == urls


def test_a_typed_address_that_is_none_is_a_problem():
    assert line(node("Read", "feed", url=["a.example/feed"])).codes == {"invalid-setting"}
