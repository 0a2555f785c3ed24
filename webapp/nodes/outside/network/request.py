"""What is asked of a server, and what of it may go along to another address."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self
from urllib.parse import quote, unquote_plus, urlencode, urljoin, urlsplit

from webapp.errors import Refusal
from webapp.nodes.outside.url import checked_url, host_of, shown
from webapp.values import as_text, quoted

READING_METHODS = ("GET", "HEAD", "OPTIONS")

# Any other header may be a key: services name theirs as they like.
_HARMLESS_HEADERS = ("accept", "accept-language", "content-type", "user-agent")


@dataclass(frozen=True)
class Request:
    url: str
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)  # names in lower case
    body: bytes | None = None
    timeout: float = 30  # for the whole exchange, with its redirects

    @property
    def host(self) -> str:
        return host_of(self.url)

    def __str__(self) -> str:
        return shown(self.url)

    def led_to(self, reference: str) -> Self:
        """The same request at an address that a server named. Credentials stay with the site that they are for."""
        try:
            url = checked_url(urljoin(self.url, reference.strip()))
        except ValueError:
            raise Refusal(f"{quoted(reference)} is not a valid address.") from None
        if _is_same_site(self.url, url):
            return replace(self, url=url)
        return replace(self, url=url, headers={n: text for n, text in self.headers.items() if n in _HARMLESS_HEADERS})


def _is_same_site(old: str, new: str) -> bool:
    (scheme, host, port), after = _origin(old), _origin(new)
    return after == (scheme, host, port) or ((scheme, port) == ("http", 80) and after == ("https", host, 443))


def _origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    # urllib3 ends the host at a backslash and urlsplit does not, so such an address is like no other.
    host = parts.netloc if "\\" in parts.netloc else parts.hostname
    return parts.scheme, host, parts.port or (443 if parts.scheme == "https" else 80)


def form_encoded(fields: Mapping[str, Any]) -> str:
    """A list repeats its name, and null is left out."""
    pairs = [
        (name, as_text(value))
        for name, given in fields.items()
        for value in (given if isinstance(given, list) else [given])
        if value is not None
    ]
    return urlencode(pairs, quote_via=quote)


def with_query(url: str, fields: Mapping[str, Any]) -> str:
    """The fields replace those of the same name. The others stay as they were spelt, which a signed address needs."""
    if not fields:
        return url
    base, _, query = url.partition("#")[0].partition("?")
    kept = [pair for pair in query.split("&") if unquote_plus(pair.partition("=")[0]) not in fields]
    return f"{base}?{'&'.join(filter(None, [*kept, form_encoded(fields)]))}".removesuffix("?")
