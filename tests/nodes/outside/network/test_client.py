import gzip
import os
import socket
import ssl
import threading
import tracemalloc
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import trustme

from tests.support.building import graph, line, node
from tests.support.site import Answer, Site
from tests.support.wire import ClosedPort, Wire, says, stays_silent
from webapp.database import preferences
from webapp.engine.run import Run
from webapp.nodes.outside.network.client import Client
from webapp.nodes.outside.network.request import Request
from webapp.values import MIB

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def other():
    other = Site()
    yield other
    other.close()


def call(url, **settings):
    return line(node("Call", "http", url=url, **{"retries": 0, **settings}))


@pytest.mark.parametrize(
    ("encoding", "pack"), [("identity", bytes), ("gzip", gzip.compress), ("deflate", zlib.compress)]
)
def test_a_run_uses_one_connection_for_its_calls(encoding, pack):
    head = f"HTTP/1.1 200 OK\r\nContent-Encoding: {encoding}\r\nContent-Length: {len(pack(b'ok'))}\r\n\r\n"
    with Wire(says(head.encode() + pack(b"ok"))) as wire:
        assert call(wire.url, method="POST").output([{}] * 5) == [{"text": "ok"}] * 5
    assert (len(wire.heads), wire.connections) == (5, 1)


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n"])
def test_the_timeout_holds_against_a_server_that_drips(start):
    def drip(connection):
        connection.sendall(start)
        while not wire.closed.wait(0.01):
            connection.sendall(b"x")

    with Wire(drip) as wire:
        assert "timed out" in call(wire.url, timeout=0.2).failure()


def test_a_host_that_keeps_timing_out_is_given_up():
    with Wire(stays_silent) as wire:
        workflow = graph(
            node("Start", "manual", next="Call"),
            node("Call", "http", url=wire.url, method="POST", timeout=0.05, next={"error": "Why"}),
            node("Why", "set", fields={"untried": "{{ input.error.includes('not tried') }}"}),
        )
        assert [item["untried"] for item in workflow.output([{}] * 8)] == [False] * 5 + [True] * 3


def test_cancel_does_not_wait_for_the_server():
    with Wire(lambda connection: run.cancel()) as wire:
        run = Run(call(wire.url, timeout="1h").plan)
        assert run.execute().status == "cancelled"


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"220 mail.example ready\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n[1, 2]",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + gzip.compress(bytes(range(256)) * 9)[:150],
        b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\nnot gzip",
        b"HTTP/1.1 200 OK\r\nContent-Type: text/ht",
    ],
    ids=["nothing", "not HTTP", "short", "no last chunk", "half gzip", "not gzip", "half a header"],
)
def test_a_broken_answer_is_tried_again_and_never_taken_for_whole(data, clock):
    with Wire(says(data, then_close=True)) as wire:
        message = call(wire.url, retries=1).failure()
    assert "cut off" in message or "damaged" in message
    assert len(wire.heads) == 2


def test_a_host_that_cannot_be_reached_or_found_is_named(monkeypatch):
    with ClosedPort() as port:
        assert f"{port.address} could not be reached" in call(f"http://{port.address}/?key=k3y").failure()

        def unknown(*arguments):
            raise socket.gaierror

        monkeypatch.setattr(socket, "getaddrinfo", unknown)
        assert f"{port.address} was not found" in call(f"http://{port.address}").failure()


def test_the_size_limit_counts_after_decompression_and_stops_unpacking(site):
    preferences.update({"read_mib": 1})
    site.routes["/fits"] = Answer(gzip.compress(b"x" * MIB), headers={"Content-Encoding": "gzip"})
    site.routes["/packed"] = Answer(gzip.compress(b"x" * 60 * MIB), headers={"Content-Encoding": "gzip"})
    site.routes["/plain"] = b"x" * (MIB + 1)
    assert len(call(f"{site.url}/fits").output()[0]["text"]) == MIB
    assert "1 MiB" in call(f"{site.url}/plain").failure()
    assert "1 MiB" in call(f"{site.url}/fits", method="POST", body="{{ 'x'.repeat(2 ** 20) }}").failure()
    tracemalloc.start()
    message = call(f"{site.url}/packed").failure()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "1 MiB" in message and peak < 10 * MIB


def test_credentials_follow_a_redirect_only_on_their_own_site(site, other):
    site.routes["/a"] = Answer("", 302, {"Location": "b"})
    site.routes["/b"] = Answer("", 307, {"Location": f"{other.url}/c"})
    other.routes["/c"] = {"there": True}
    headers = {"X-Key": "k", "Cookie": "c=1", "Accept": "text/csv"}
    assert call(site.url.replace("//", "//me:pw@") + "/a", headers=headers).output() == [{"there": True}]
    assert {"authorization", "x-key", "cookie"} <= site.calls[1].headers.keys()
    assert {"authorization", "x-key", "cookie"}.isdisjoint(other.calls[0].headers)
    assert other.calls[0].headers["accept"] == "text/csv"


@pytest.mark.parametrize(
    ("status", "to", "method"),
    [(301, "/b", "POST"), (302, "/b", "GET"), (302, "/a/", "POST"), (303, "/b", "GET"), (308, "/b", "POST")],
)
def test_a_post_that_has_only_moved_is_still_posted(site, status, to, method):
    site.routes |= {"/a": Answer("", status, {"Location": to}), to: {}}
    call(f"{site.url}/a", method="POST", body={"n": 1}).output()
    assert (site.calls[1].method, site.calls[1].body) == (method, b'{"n":1}' if method == "POST" else b"")


@pytest.mark.parametrize(("to", "cause"), [("/a", "20 times"), ("file:///notes.txt", "cannot be followed")])
def test_a_redirect_that_leads_nowhere_fails(site, to, cause):
    site.routes["/a"] = Answer("", 302, {"Location": to})
    assert cause in call(f"{site.url}/a").failure()


def test_the_environments_proxy_is_used_except_for_no_proxy(site, other, monkeypatch):
    site.routes["/x"], other.routes["/x"] = "direct", "by proxy"
    monkeypatch.setenv("http_proxy", other.url.replace("//", "//me:p%40ss@"))
    assert call(f"{site.url}/x").output() == [{"text": "by proxy"}]
    assert other.calls[0].target == f"{site.url}/x"
    assert other.calls[0].headers["proxy-authorization"] == "Basic bWU6cEBzcw=="
    monkeypatch.setenv("no_proxy", "a.example, 127.0.0.1")
    assert call(f"{site.url}/x").output() == [{"text": "direct"}]


def test_a_dead_proxy_is_named_as_the_cause(site, monkeypatch):
    with ClosedPort() as port:
        monkeypatch.setenv("http_proxy", f"http://me:hunter2@{port.address}")
        message = call(site.url).failure()
    assert "proxy" in message and "hunter2" not in message


@pytest.fixture
def secure(tmp_path):
    """A server with a certificate from an authority of its own, whose file is at `authority`."""
    authority = trustme.CA()

    def context_for(host):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(host).configure_cert(context)
        return context

    with Wire(says(OK), context_for("127.0.0.1")) as wire:
        wire.context_for = context_for
        wire.authority = str(tmp_path / "authority.pem")
        authority.cert_pem.write_to_path(wire.authority)
        yield wire


def test_a_certificate_must_be_trusted_by_the_system_and_be_for_the_host(secure, monkeypatch):
    assert "does not trust the certificate" in call(secure.url).failure()
    monkeypatch.setenv("SSL_CERT_FILE", secure.authority)
    assert call(secure.url).output([{}] * 20) == [{"text": "ok"}] * 20
    secure.tls = secure.context_for("a.example")
    assert "does not trust" in call(secure.url).failure()


def test_https_goes_through_a_proxys_tunnel(secure, monkeypatch):
    def pump(source, target):
        with suppress(OSError):
            while data := source.recv(65_536):
                target.sendall(data)

    def tunnel(connection):
        with socket.create_connection(secure.server_address) as onward:
            connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            threading.Thread(target=pump, args=(onward, connection), daemon=True).start()
            pump(connection, onward)

    monkeypatch.setenv("SSL_CERT_FILE", secure.authority)
    with Wire(tunnel) as proxy:
        monkeypatch.setenv("https_proxy", proxy.url)
        assert call(secure.url, auth="abc").output() == [{"text": "ok"}]
    assert proxy.heads[0].startswith("CONNECT") and "abc" not in proxy.heads[0]


def test_a_host_that_stalls_its_handshake_holds_up_no_other(secure, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", secure.authority)
    with socket.create_server(("127.0.0.1", 0)) as silent, Client(MIB) as client, ThreadPoolExecutor() as pool:
        stalled = pool.submit(client.send, Request(f"https://127.0.0.1:{silent.getsockname()[1]}", timeout=10))
        with silent.accept()[0] as connection:
            connection.recv(1)
            assert client.send(Request(secure.url)).text == "ok"
            connection.setblocking(False)
            with pytest.raises(BlockingIOError):  # it has not given up and closed
                while connection.recv(65_536):
                    pass
        assert stalled.exception()


def test_notifications_trust_the_systems_certificates_too(secure, monkeypatch):
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    tell = line(node("Tell", "notify", to=secure.url.replace("https", "jsons"), message="Hello"))
    assert "not delivered" in tell.failure()
    monkeypatch.setenv("SSL_CERT_FILE", secure.authority)
    tell.output()
    secure.tls = secure.context_for("a.example")
    assert "not delivered" in tell.failure()
