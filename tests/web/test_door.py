"""Only the owner gets in, by whichever route."""

import re

import pytest

from tests.support.pages import PORT, Pages
from webapp.database import db, vault
from webapp.web.pages import create_pages


def routes():
    for rule in create_pages().url_map.iter_rules():
        if rule.endpoint != "static":
            path = re.sub(r"<any\((\w+).*?>", r"\1", rule.rule)
            yield from ((method, re.sub("<.*?>", "1", path)) for method in rule.methods)


def statuses(pages, **options):
    asked = list(routes())
    assert len(asked) > 100
    return {pages.send(method, path, **options).status_code for method, path in asked}


def test_no_route_answers_a_stranger():
    pages = Pages()
    pages.client.delete_cookie(f"scrubjay_{PORT}", domain="127.0.0.1")
    assert statuses(pages) == statuses(pages, headers={"Authorization": "Bearer guess"}) == {401}


@pytest.mark.parametrize(
    "headers", [{"Sec-Fetch-Site": "same-site"}, {"Sec-Fetch-Site": "cross-site"}, {"Origin": "http://127.0.0.1:9"}]
)
def test_no_route_answers_another_site_though_it_has_the_cookie(headers):
    assert statuses(Pages(), headers=headers) == {403}


def test_no_route_answers_under_another_name():
    assert statuses(Pages(), headers={"Host": f"rebound.example:{PORT}"}) == {421}


def test_a_link_from_another_site_can_change_nothing():
    """Links are let in, so no GET may write."""
    pages, link = Pages(), {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    before = db.run("PRAGMA data_version").fetchone(), vault.read().token
    for method, path in routes():
        status = pages.send(method, path, headers=link).status_code
        assert status == 403 if method != "GET" else status < 500, path
    assert (db.run("PRAGMA data_version").fetchone(), vault.read().token) == before


def test_the_token_becomes_a_cookie_that_is_not_the_token():
    token = vault.read().token
    reply = Pages().send("GET", f"/runs?status=failure&token={token}")
    assert reply.location == "/runs?status=failure"
    cookie = reply.headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite" in cookie and token not in cookie
