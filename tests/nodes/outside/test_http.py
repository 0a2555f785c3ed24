import base64
import threading
from email.utils import formatdate
from urllib.parse import parse_qsl

import pytest

from tests.support.building import graph, line, node, stored
from tests.support.site import Answer
from webapp.database import vault

JSON = {"Content-Type": "application/json"}


@pytest.fixture
def call(site):
    """A workflow of one HTTP node, whose address answers as given."""

    def build(answer=(), **settings):
        site.routes["/x"] = answer
        return line(node("Call", "http", **{"url": f"{site.url}/x", **settings}))

    return build


def in_turn(*answers):
    left = list(answers)
    return lambda call: left.pop(0)


@pytest.mark.parametrize(
    ("answer", "items"),
    [
        ({"a": 1}, [{"a": 1}]),
        ([{"a": 1}, 2], [{"a": 1}, {"value": 2}]),
        ([], []),
        ([2**70 + 1], [{"value": 2**70 + 1}]),
        (Answer(b"null", headers=JSON), [{"value": None}]),
        (Answer(b'\xef\xbb\xbf{"a": 1}', headers=JSON), [{"a": 1}]),
        (Answer(rb'["\ud83d", "\ud83d\ude00"]', headers=JSON), [{"value": "\ufffd"}, {"value": "😀"}]),
        (Answer(b"1\n2\n", headers={"Content-Type": "application/x-ndjson"}), [{"value": 1}, {"value": 2}]),
        ('{"sent as": "a page"}', [{"sent as": "a page"}]),
        ("[1] is a footnote", [{"text": "[1] is a footnote"}]),
        ("42", [{"text": "42"}]),
        (Answer(b"", 204, JSON), [{"text": ""}]),
    ],
)
def test_json_becomes_items_and_anything_else_text(call, answer, items):
    assert call(answer).output() == items


@pytest.mark.parametrize(
    ("content", "kind", "text"),
    [
        ("Grüße €".encode("cp1252"), "text/html; charset=ISO-8859-1", "Grüße €"),
        ("Grüße".encode(), "text/html", "Grüße"),
        ("Grüße".encode("cp1252"), "text/plain", "Grüße"),
        ("Grüße".encode("utf-16"), "text/plain; charset=utf-8", "Grüße"),
        ("Grüße".encode(), "text/plain; charset=nonsense", "Grüße"),
        ("Grüße".encode(), "text/plain; charset=hex", "Grüße"),
        ('<meta charset="koi8-r">Да'.encode("koi8-r"), "text/html", '<meta charset="koi8-r">Да'),
        ("日本①".encode("cp932"), 'text/html; charset="Shift_JIS"', "日本①"),
    ],
)
def test_text_is_read_in_its_charset(call, content, kind, text):
    assert call(Answer(content, headers={"Content-Type": kind})).output() == [{"text": text}]


@pytest.mark.parametrize(("content", "cause"), [(b'{"a": ', "not valid JSON"), (b"[" * 5000 + b"]" * 5000, "nested")])
def test_unreadable_json_fails_a_read_but_not_an_accepted_action(call, content, cause):
    assert cause in call(Answer(content, headers=JSON)).failure()
    assert call(Answer(content, headers=JSON), method="POST").output() == [{"text": content.decode()}]


def test_a_failure_names_the_status_and_what_the_service_said_but_no_credentials(call, site):
    url = site.url.replace("//", "//me:hunter2@") + "/x?key=k3y"
    message = call(Answer({"error": "no such order"}, 404), url=url).failure()
    assert "404" in message and "no such order" in message
    assert "hunter2" not in message and "k3y" not in message
    assert len(site.calls) == 1


def test_a_secret_that_a_service_echoes_does_not_reach_the_error_port(site):
    vault.set_secret("TOKEN", "t0ps3cret")
    site.routes["/x"] = lambda call: Answer({"bad": call.headers["authorization"]}, 401)
    workflow = graph(
        node("Start", "manual", next="Call"),
        node("Call", "http", url=f"{site.url}/x", auth="{{ secrets.TOKEN }}", next={"error": "Deliver"}),
        site.delivery(),
    )
    workflow.output()
    assert "401" in site.delivered[0]["error"] and "t0ps3cret" not in site.delivered[0]["error"]


def test_the_whole_answer_is_given_whatever_its_status(call, site):
    [item] = call(Answer({"down": True}, 503, {"X-Left": "3"}), full=True).output()
    assert (item["status"], item["headers"]["x-left"], item["body"]) == (503, "3", {"down": True})
    assert len(site.calls) == 1


def test_the_query_joins_the_one_in_the_address(call, site):
    query = {"q": "{{ input.q }}", "tag": ["a", "b"], "on": True, "none": None, "page": 2}
    call(url=site.url + "/x?page=1&off=50%&r={{ input.q }}", query=query).output({"q": "a&b=ü +"})
    assert parse_qsl(site.calls[0].target.partition("?")[2]) == [
        ("off", "50%"),
        ("r", "a&b=ü +"),
        ("q", "a&b=ü +"),
        ("tag", "a"),
        ("tag", "b"),
        ("on", "true"),
        ("page", "2"),
    ]


def test_data_cannot_begin_another_header(call, site):
    call(headers={"X-Note": "{{ input.note }}"}).output({"note": "日本\r\nX-Admin: yes"})
    assert site.calls[0].headers["x-note"].encode("latin-1").decode() == "日本 X-Admin: yes"


@pytest.mark.parametrize(
    ("settings", "kind", "sent"),
    [
        ({"body": "{{ input }}"}, "application/json", r'{"t":"a\"&b","n":12345678901234567890}'),
        ({"body": '{"t": "<{{ input.t }}>", "u": {{ input.t }}}'}, "application/json", r'{"t":"<a\"&b>","u":"a\"&b"}'),
        ({"body": '{"typed": true}'}, "application/json", '{"typed":true}'),
        ({"body": "Hi {{ input.t }}"}, "application/json", r'"Hi a\"&b"'),
        ({"body": {"t": "{{ input.t }}"}, "body_format": "form"}, "application/x-www-form-urlencoded", "t=a%22%26b"),
        ({"body": "t={{ input.t }}", "body_format": "form"}, "application/x-www-form-urlencoded", "t=a%22%26b"),
        ({"body": "ü {{ input.t }}", "body_format": "text"}, "text/plain; charset=utf-8", 'ü a"&b'),
        ({"body": "<a/>", "headers": {"Content-Type": "text/xml"}}, "text/xml", "<a/>"),
        ({}, None, ""),
    ],
)
def test_bodies(call, site, settings, kind, sent):
    call(method="post", **settings).output({"t": 'a"&b', "n": 12345678901234567890})
    assert (site.calls[0].headers.get("content-type"), site.calls[0].body.decode()) == (kind, sent)


def test_a_body_that_is_undefined_or_unused_is_pointed_out(call, site):
    assert "undefined" in call(method="POST", body="{{ input.missing }}").failure()
    assert call(body={"a": 1}).codes == {"unused-body"}
    assert not site.calls


BASIC = "Basic " + base64.b64encode("me:pä:ss word".encode()).decode()


@pytest.mark.parametrize(
    ("auth", "header"),
    [
        ("abc", "Bearer abc"),
        ("Bearer a:c", "Bearer a:c"),
        ("Token abc", "Token abc"),
        ({"bearer": "abc"}, "Bearer abc"),
        ({"bearer": "Bearer abc"}, "Bearer abc"),
        ({"bearer": {"token": "abc"}}, "Bearer abc"),
        ({"type": "Bearer", "token": "abc"}, "Bearer abc"),
        ({"token": 123}, "Bearer 123"),
        ("me:pä:ss word", BASIC),
        (BASIC, BASIC),
        ({"basic": "me:pä:ss word"}, BASIC),
        ({"basic": ["me", "pä:ss word"]}, BASIC),
        ({"basic": {"username": "me", "password": "pä:ss word"}}, BASIC),
        ({"type": "basic", "user": "me", "password": "pä:ss word"}, BASIC),
        ({"type": "none"}, None),
    ],
)
def test_auth_is_understood_however_it_is_written(call, site, auth, header):
    call(auth=auth).output()
    assert site.calls[0].headers.get("authorization") == header


@pytest.mark.parametrize("auth", [{"digest": "hunter2"}, {"bearer": "{{ input.no }}"}, "Bearer {{ input.no }}", "a\nb"])
def test_auth_that_makes_no_sense_sends_nothing(call, site, auth):
    message = call(auth=auth).failure()
    assert "Sign in with" in message and "hunter2" not in message and not site.calls


def test_a_read_is_tried_three_times_and_an_action_once(call, site, clock):
    call(Answer("", 503)).failure()
    assert (len(site.calls), clock.sleeps) == (3, [0.5, 1])
    call(Answer("", 503), method="POST").failure()
    assert len(site.calls) == 4
    assert call(in_turn(Answer("", 500), {"ok": 1}), method="POST", retries=1).output() == [{"ok": 1}]


def test_retry_after_is_honoured_in_seconds_and_as_a_date(call, clock):
    waits = ["7", formatdate(clock.time + 27, usegmt=True), "soon"]
    call(in_turn(*(Answer("", 429, {"Retry-After": wait}) for wait in waits), []), retries=3).output()
    assert clock.sleeps == [7, 20, 2]
    assert "3,600 s" in call(Answer("", 429, {"Retry-After": 3600})).failure()
    assert clock.sleeps == [7, 20, 2]


def test_reads_go_several_at_a_time_and_keep_their_order(call):
    together = threading.Barrier(4, timeout=20)

    def answer(call):
        together.wait()
        return {"n": int(call.query["n"])}

    items = [{"n": n} for n in range(60)]
    assert call(answer, query={"n": "{{ input.n }}"}).output(items) == items


def test_a_bad_item_among_many_fails_alone(site):
    site.routes["/a"] = {"ok": True}
    workflow = graph(
        node("Start", "manual", next="Call"),
        node("Call", "http", url="{{ input.url }}", next={"success": "Good", "error": "Bad"}),
        node("Good", "set", fields={"good": "{{ input.ok }}"}),
        node("Bad", "set", fields={"bad": "{{ input.input.url }}"}),
    )
    urls = ["nonsense", f"{site.url}/a", f"{site.url}/gone"]
    assert workflow.output([{"url": url} for url in urls]) == [{"good": True}, {"bad": urls[0]}, {"bad": urls[2]}]


def test_a_wrong_address_does_not_fetch_every_item_before_failing(call, site):
    call(Answer("", 401)).failure([{}] * 500)
    assert len(site.calls) <= 12


def test_a_get_that_delivers_a_guarded_item_goes_alone(site):
    remembered = []
    site.routes["/x"] = lambda call: remembered.append(len(stored(scope="workflow"))) or {}
    workflow = line(node("New", "remove-duplicates", key="input.id"), node("Ping", "http", url=f"{site.url}/x"))
    workflow.output([{"id": n} for n in range(3)])
    assert [count - remembered[0] for count in remembered] == [0, 1, 2]


def test_a_pause_comes_between_items(call, clock):
    call(pause="2s").output([{}] * 3)
    assert clock.sleeps == [2, 2]


def test_a_dry_run_reads_and_only_says_what_it_would_send(call, site):
    assert call({"read": True}).output(dry=True) == [{"read": True}]
    outcome = call(method="DELETE", body={"a": 1}, auth="hunter2").run({"id": 1}, dry=True)
    assert outcome.output == [{"id": 1}] and len(site.calls) == 1
    assert outcome.would[0]["action"] == {"method": "DELETE", "url": f"{site.url}/x", "body": {"a": 1}}


def test_data_stays_one_value_in_a_typed_json_list(call):
    echo = call(lambda request: {"got": request.json}, method="POST", body='[{{ input.a }}, 5, "{{ input.b }}"]')
    assert echo.output({"a": "1, 2", "b": 'x", "y'}) == [{"got": ["1, 2", 5, 'x", "y']}]
