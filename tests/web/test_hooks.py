import gzip
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from werkzeug.test import Client

from tests.support.building import file_of, graph, node, stored, wired
from tests.support.holding import Gate, started
from tests.support.process import until
from webapp.service import webhooks
from webapp.values import MIB
from webapp.web.hooks import answer_webhook

COUNT = node("Count", "data-store", operation="increment", key="n")


@pytest.fixture(scope="module")
def app(shared_app):
    return shared_app


def hook(app, *nodes, **settings):
    return app.add(*wired(node("Hook", "webhook", **settings), *nodes))["webhook_url"]


def raw_call(app, url, rest):
    connection = socket.create_connection(("127.0.0.1", app.port), timeout=10)
    connection.sendall(f"POST {urlsplit(url).path} HTTP/1.1\r\nHost: 127.0.0.1:{app.port}\r\n{rest}".encode())
    return connection


def test_the_item_is_the_request(app):
    url = hook(app, path="orders/{id}")
    item = app.request(
        "PUT", f"{url}/orders/a%2Fb?q=%C3%A9&n=1&n=2&e=", json={"id": 2**63}, headers={"X-Tag": "t"}
    ).json()
    assert item.pop("headers")["x-tag"] == "t"
    assert item == {
        "method": "PUT",
        "path": "/orders/a/b",
        "params": {"id": "a/b"},
        "query": {"q": "é", "n": ["1", "2"], "e": ""},
        "body": {"id": 2**63},
    }


@pytest.mark.parametrize(
    ("options", "body"),
    [
        ({}, {}),
        ({"fields": {"a": "é &"}, "encode_multipart": False}, {"a": "é &"}),
        ({"fields": {"a": "é", "file": ("a.txt", "text")}}, {"a": "é", "file": {"name": "a.txt", "text": "text"}}),
        ({"body": [b"in ", b"chunks"], "chunked": True}, "in chunks"),
        ({"body": gzip.compress(b"packed"), "headers": {"Content-Encoding": "gzip"}}, "packed"),
    ],
)
def test_bodies_are_parsed(app, options, body):
    assert app.request("POST", hook(app), **options).json()["body"] == body


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ({"Content-Type": "application/json"}, b"{"),
        ({"Content-Encoding": "gzip"}, b"not gzip"),
        ({"Content-Encoding": "gzip"}, gzip.compress(str(list(range(999))).encode())[:500]),
        (
            {"Content-Type": "multipart/form-data; boundary=b"},
            b'--b\r\nContent-Disposition: form-data; name="a"\r\n\r\n1',
        ),
    ],
    ids=["json", "gzip", "gzip cut short", "form cut short"],
)
def test_a_broken_body_is_refused_and_never_run_in_part(app, headers, body):
    reply = app.request("POST", hook(app), headers=headers, body=body)
    assert reply.status == 400 and "body" in reply.json()["error"]


@pytest.mark.parametrize(
    ("rest", "status"),
    [
        ("Transfer-Encoding: chunked\r\n\r\nnonsense\r\n", b"400"),
        ("Transfer-Encoding: chunked\r\n\r\nfffffffffffffff\r\n", b"400"),
        ("Content-Length: -1\r\n\r\n", b"400"),
        (f"Content-Length: {101 * MIB}\r\n\r\n", b"413"),
    ],
)
def test_a_length_that_cannot_be_honoured_is_refused_at_once(app, rest, status):
    with raw_call(app, hook(app), rest) as connection:
        assert connection.recv(100).split()[1] == status


def test_a_large_body_for_a_wrong_address_is_not_read_into_memory(app):
    with raw_call(app, f"{app.url}/hooks/a/b", f"Content-Length: {900 * MIB}\r\n\r\n") as connection:
        assert connection.recv(100).split()[1] in (b"404", b"413")


def test_only_the_right_secret_path_and_method_run_a_workflow_that_is_on(app):
    url, other = hook(app, path="orders", method="POST"), hook(app)
    off = app.api("POST", "workflows", file_of(node("Hook", "webhook"))).json()["webhook_url"]
    with_others_secret = f"{url.rpartition('/')[0]}/{other.rpartition('/')[2]}/orders"
    wrong = [("POST", with_others_secret), ("POST", f"{url}/other"), ("GET", f"{url}/orders"), ("POST", off)]
    assert [app.request(*call).status for call in [("POST", f"{url}/orders"), *wrong]] == [200, 404, 404, 405, 404]


def test_the_call_goes_to_the_most_exact_trigger_and_its_instance(app):
    app.api("POST", "instances", {"name": "shop"})
    url = app.add(
        node("Any", "webhook", path="{id}", next="Look"),
        node("Exact", "webhook", path="new", instance="shop", next="Look"),
        node("Look", "set", fields={"on": "{{ instance.name }}"}),
    )["webhook_url"]
    assert [app.request("GET", f"{url}/{path}").json()["on"] for path in ("new", "7")] == ["shop", "default"]


def test_without_respond_the_caller_gets_the_output_or_500(app):
    url = hook(app, node("Split", "split", list="input.body"))
    replies = [app.request("POST", url, json=body) for body in ([{"a": 1}], [{}, {}], [], "no list")]
    assert [reply.json() for reply in replies[:3]] == [{"a": 1}, [{}, {}], []]
    assert replies[3].status == 500 and "not a list" in replies[3].json()["error"]


def test_respond_answers_while_the_run_goes_on(app, site):
    gate = Gate(site)
    respond = node("Answer", "respond", status=202, body="<b>é</b>", headers={"content-type": "text/html"})
    reply = app.request("POST", hook(app, respond, gate.node))
    until(lambda: gate.arrivals)
    gate.open()
    assert (reply.status, reply.data.decode(), reply.headers["Content-Type"]) == (202, "<b>é</b>", "text/html")
    assert "sandbox" in reply.headers["Content-Security-Policy"]


def test_the_apps_token_never_enters_a_run(app):
    reply = app.request("POST", hook(app), headers={"Authorization": f"Bearer {app.token}"})
    assert reply.status == 200 and app.token.encode() not in reply.data


def test_calls_at_once_are_each_counted_once(app):
    url = hook(app, COUNT)
    with ThreadPoolExecutor(16) as pool:
        counts = pool.map(lambda _: app.request("POST", url).json()["value"], range(200))
    assert sorted(counts) == list(range(1, 201))


def test_a_call_that_gets_no_turn_is_answered_503_and_never_runs(site, monkeypatch):
    monkeypatch.setattr(webhooks, "PATIENCE_SECONDS", 0.01)
    gate = Gate(site)
    workflow = graph(*wired(node("Hook", "webhook"), COUNT, gate.node), enabled=True)
    _, first = started(workflow)
    until(lambda: gate.arrivals)
    reply = Client(answer_webhook).post(webhooks.webhook_url("", workflow.plan))
    gate.open()
    first.result(30)
    assert (reply.status_code, stored()) == (503, {"n": 1})


def test_however_many_calls_wait_other_requests_and_cancel_are_answered(program, site):
    """Started with the 256 open files that macOS gives a program."""
    resource, gate = pytest.importorskip("resource"), Gate(site)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        program.start()
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    url, other = hook(program, gate.node), hook(program, COUNT)
    with ExitStack() as calls:
        waiting = [calls.enter_context(raw_call(program, url, "\r\n")) for _ in range(200)]
        until(lambda: len(program.api("GET", "runs").json()["runs"]) == 100)
        assert program.request("POST", other).status == 200
        (run,) = until(lambda: program.api("GET", "runs?status=running").json()["runs"])
        assert program.api("POST", f"runs/{run['id']}/cancel").json() == {"cancelled": True}
        until(lambda: program.api("GET", "runs?status=cancelled").json()["runs"])
        gate.open()
        statuses = [connection.recv(100).split()[1] for connection in waiting]
    assert sorted(statuses) == [b"200"] * 199 + [b"500"]


def test_the_first_requests_after_a_start_may_come_at_once(app):
    url, form = hook(app), {"Content-Type": "application/x-www-form-urlencoded"}
    callers = [
        lambda: app.request("POST", url, body="a=1", headers=form),
        lambda: app.request("GET", app.address),
        lambda: app.request("GET", "/static/app.css"),
        lambda: app.api("GET", "workflows"),
    ]
    for _ in range(5):
        app.restart()
        with ThreadPoolExecutor(len(callers)) as pool:
            assert list(pool.map(lambda call: call().status, callers)) == [200, 303, 200, 200]
