import http.client
import json
import select
import socket
from urllib.parse import urlsplit

import pytest

from tests.support.building import node, wired
from webapp.values import MIB


@pytest.fixture
def caller(shared_app):
    with socket.create_connection(("127.0.0.1", shared_app.port), timeout=30) as connection:
        yield connection


def head_for(app, *nodes):
    path = urlsplit(app.add(*wired(node("Hook", "webhook"), *nodes))["webhook_url"]).path
    return f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1:{app.port}\r\n".encode()


@pytest.fixture
def counting(shared_app):
    return head_for(shared_app, node("Count", "data-store", operation="increment", key="n"))


def reply_to(caller):
    (reply := http.client.HTTPResponse(caller)).begin()
    return json.loads(reply.read())


def test_requests_that_are_sent_together_are_each_answered(caller, counting):
    caller.sendall((counting + b"\r\n") * 2 + counting + b"Connection: close\r\n\r\n")
    replies = caller.makefile("rb").read().split(b"HTTP/1.1 200")[1:]
    assert [json.loads(reply.partition(b"\r\n\r\n")[2])["value"] for reply in replies] == [1, 2, 3]


def test_a_connection_is_still_served_after_a_pause(caller, counting):
    for expected in (1, 2):
        caller.sendall(counting + b"\r\n")
        assert reply_to(caller)["value"] == expected
        assert select.select([caller], [], [], 0.1)[0] == []  # neither closed nor spoken on


def test_a_caller_that_waits_to_send_its_body_is_told_to_go_on(caller, counting):
    caller.sendall(counting + b"Expect: 100-continue\r\nContent-Length: 2\r\n\r\n")
    assert caller.recv(100).startswith(b"HTTP/1.1 100")
    caller.sendall(b"{}")
    assert reply_to(caller)["value"] == 1


def test_a_reply_that_is_larger_than_the_socket_takes_arrives_whole(shared_app, caller):
    long = node("Long", "code", script=f"return {{ text: 'ab'.repeat({10 * MIB}) }}")
    caller.sendall(head_for(shared_app, long) + b"\r\n")
    assert reply_to(caller)["text"] == "ab" * 10 * MIB
