from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webapp.errors import Refusal
from webapp.nodes.outside.url import checked_url, join_url, shown


def filled(template, *values):
    return join_url(template.split("{}"), values)


@pytest.mark.parametrize(
    ("template", "values", "url"),
    [
        ("{}", ["https://a.example/x?y=1"], "https://a.example/x?y=1"),
        ("{}/items/{}", ["https://a.example/v1", "a/b?c"], "https://a.example/v1/items/a%2Fb%3Fc"),
        ("{}&q={}", ["https://a.example/?k=1", "a&b"], "https://a.example/?k=1&q=a%26b"),
        ("https://{}.example/", ["eu-1"], "https://eu-1.example/"),
        ("http://{}/x", ["printer:8080"], "http://printer:8080/x"),
        ("http://printer:{}/x", [8080], "http://printer:8080/x"),
        ("https://a.example{}", ["/a b/c"], "https://a.example/a%20b/c"),
        ("https://{}:{}@a.example/", ["me", "p@ss/#"], "https://me:p%40ss%2F%23@a.example/"),
        ("https://a.example/?up={}&none={}", ["..", None], "https://a.example/?up=..&none="),
    ],
)
def test_data_is_encoded_for_where_it_lands(template, values, url):
    assert filled(template, *values) == url


@pytest.mark.parametrize(
    ("template", "values"),
    [
        ("https://{}.a.example/", ["b.example/"]),
        ("https://a.example{}", [".b.example"]),
        ("https://a.example{}", ["@b.example"]),
        ("{}{}", ["https://a.example", ".b.example"]),
        ("https://a.example/users/{}/posts", [".."]),
        ("https://a.example/users/{}{}", [".", "."]),
        ("https://a.example{}", ["/a/../b"]),
    ],
)
def test_data_cannot_lead_to_another_host_or_path(template, values):
    with pytest.raises(Refusal):
        filled(template, *values)


@given(st.text().filter(lambda text: text not in (".", "..")))
def test_any_text_comes_back_as_one_value(text):
    parts = urlsplit(filled("https://a.example/x/{}/y?q={}&z=1", text, text))
    assert [unquote(part) for part in parts.path.split("/")] == ["", "x", text, "y"]
    assert parse_qsl(parts.query, keep_blank_values=True) == [("q", text), ("z", "1")]


@pytest.mark.parametrize("text", ["a.example", "file:///notes.txt", "https://", "http://a.example:port", "http://[x"])
def test_only_web_addresses_are_accepted(text):
    with pytest.raises(Refusal):
        checked_url(text)


def test_an_address_is_shown_without_credentials():
    assert shown("https://me:pass@a.example:8/orders?key=k3y#top") == "a.example:8/orders"
    assert shown("https://a.example/{{ input.a ? 1 : 2 }}/x") == "a.example/…/x"
