"""The entries of an RSS, Atom or JSON Feed, all in one shape."""

import calendar
import hashlib
import io
import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urljoin

import feedparser
from selectolax.lexbor import LexborHTMLParser

from webapp import clock
from webapp.errors import Refusal, Transient
from webapp.nodes.outside.markup.text import text_of_html
from webapp.nodes.outside.network.response import Response
from webapp.values import MIB, UNDEFINED, Object, as_text, to_json

_ROOT = re.compile(r"<(?:\w+:)?(rss|feed|rdf|html)[\s>/]", re.IGNORECASE)
_REFERENCES = re.compile(r"(?:&#(?:5[5-7]\d{3}|x0*d[89a-f][0-9a-f]{2});)+", re.IGNORECASE)
_ENTITY = re.compile(r"<!ENTITY[^>]*")
_MOST_FROM_ENTITIES = 10 * MIB
_ADVERTISED = ", ".join(
    f'link[rel~="alternate"][type="application/{kind}"][href]' for kind in ("atom+xml", "rss+xml", "feed+json")
)


def advertised_in(response: Response) -> str | None:
    """If this is a web page, the address of the feed that it names as its own."""
    if _root(response) != "html":
        return None
    link = LexborHTMLParser(response.text).css_first(_ADVERTISED)
    return link.attributes["href"] if link else None


def entries_of(response: Response) -> list[Object]:
    """Each as `{id, title, link, summary, published}`."""
    document = response.json()
    home, entries = _from_xml(response) if document is UNDEFINED else _from_json(document, response)
    links = Counter([home, *(entry["link"] for entry in entries)])
    for entry in entries:
        is_own_link = entry["link"] and links[entry["link"]] == 1
        entry["id"] = entry["id"] or (entry["link"] if is_own_link else _fingerprint(entry))
    return entries


def _fingerprint(entry: Object) -> str:
    """Not of its summary where it has a title, since summaries get edited."""
    marks = [entry["title"] or entry["summary"], entry["link"], entry["published"]]
    return hashlib.sha256(to_json(marks).encode()).hexdigest()[:32]


def _root(response: Response) -> str:
    found = None if response.text.lstrip().startswith("{") else _ROOT.search(response.text)
    return found[1].lower() if found else ""


def _from_xml(response: Response) -> tuple[str, list[Object]]:
    root = _root(response)
    if root in ("", "html"):
        raise _no_feed(response)
    # feedparser drops entities that nest, but fills in a long one as often as it is named.
    if max(map(len, _ENTITY.findall(response.text)), default=0) * response.text.count("&") > _MOST_FROM_ENTITIES:
        raise Refusal(f"The feed at {response.request} declares XML entities that could swell it by over 10 MiB.")
    try:
        # As a stream, because feedparser would open text or bytes that spell a path or an address.
        feed = feedparser.parse(
            io.BytesIO(_REFERENCES.sub(_mended, response.text.lstrip()).encode()),
            response_headers={"content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception as error:  # its forgiving parser fails in many ways on what is past forgiving
        raise Refusal(f"The feed at {response.request} cannot be read ({type(error).__name__}).") from None
    if feed.bozo and not re.search(rf"</(\w+:)?{root}\s*>", response.text, re.IGNORECASE):
        raise Transient(f"The feed at {response.request} is cut off before its end.")
    return _absolute(feed.feed.get("link"), response), [_xml_entry(entry, response) for entry in feed.entries]


def _mended(references: re.Match[str]) -> str:
    """Some sites write an emoji as its two UTF-16 halves, for which feedparser would give up the whole feed."""
    numbers = re.findall(r"#(x?)(\w+);", references[0].lower())
    halves = "".join(chr(int(digits, 16 if is_hex else 10)) for is_hex, digits in numbers)
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _xml_entry(entry: Any, response: Response) -> Object:
    link = entry.get("link", "")
    if entry.get("guidislink") and link == entry.get("id") and not link.startswith(("http://", "https://")):
        link = ""  # feedparser takes any ID for the link where there is none
    enclosure = next((file.get("href") for file in entry.get("enclosures", ())), None)
    moment = entry.get("published_parsed") or dict(entry).get("updated_parsed")
    return {
        "id": entry.get("id", "").strip(),
        "title": " ".join(_plain(entry.get("title_detail")).split()),
        "link": _absolute(link or enclosure, response),
        "summary": _plain(entry.get("summary_detail")) or _plain(next(iter(entry.get("content", ())), None)),
        "published": _iso(calendar.timegm(moment)) if moment and moment.tm_year > 1 else None,
    }


def _plain(detail: Any) -> str:
    if not detail:
        return ""
    return text_of_html(detail["value"]) if "html" in detail["type"] else as_text(detail["value"]).strip()


def _from_json(document: Any, response: Response) -> tuple[str, list[Object]]:
    is_feed = isinstance(document, dict) and ("version" in document or "title" in document)
    if not is_feed or not isinstance(document.get("items"), list):
        raise _no_feed(response)
    entries = [
        {
            "id": as_text(item.get("id")).strip(),
            "title": " ".join(as_text(item.get("title")).split()),
            "link": _absolute(item.get("url") or item.get("external_url"), response),
            "summary": as_text(item.get("summary") or item.get("content_text")).strip()
            or text_of_html(as_text(item.get("content_html"))),
            "published": _from_iso(as_text(item.get("date_published") or item.get("date_modified"))),
        }
        for item in document["items"]
        if isinstance(item, dict)
    ]
    return _absolute(document.get("home_page_url"), response), entries


def _from_iso(text: str) -> str | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(text.upper())
        return _iso(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    return None


def _iso(moment: float) -> str | None:
    with suppress(ValueError, OverflowError, OSError):  # a year that the system's calendar lacks
        return clock.iso(moment)
    return None


def _absolute(link: Any, response: Response) -> str:
    text = as_text(link).strip()
    with suppress(ValueError):
        return urljoin(response.request.url, text) if text else ""
    return text


def _no_feed(response: Response) -> Refusal:
    what = "a web page that names no feed" if _root(response) == "html" else "not an RSS, Atom or JSON Feed"
    return Refusal(f"{response.request} is {what}. Check the address.")
