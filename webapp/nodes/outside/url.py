"""Web addresses as settings, in which data stays data, and as messages show them."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote, urlsplit

from webapp.database.masking import mask
from webapp.engine.settings import Text
from webapp.errors import Refusal
from webapp.values import as_text, quoted, shorten

_IN_AUTHORITY = re.compile(r"[^/?#]*//([^/?#]*)")
_HOST = re.compile(r"(\[[0-9a-fA-F:.]+\]|[\w.-]*)(:\d+)?")
_PARTS = re.compile(r"(?:[\w+.-]+://)?(?:[^/?#]*@)?([^/?#]*)([^?#]*)")
_EXPRESSION = re.compile(r"\{\{.*?(\}\}|$)", re.DOTALL)


class Url(Text):
    kind = "address"

    def join(self, literals: Sequence[str], values: Sequence[Any]) -> str:
        return join_url(literals, values)

    def convert(self, value: Any) -> str:
        return checked_url(super().convert(value))


def join_url(literals: Sequence[str], values: Sequence[Any], *, has_host: bool = True) -> str:
    """Encodes each value for the part of the address where it lands. One that opens the address is taken as it is.

    Without `has_host`, what follows the // may be a token, as in many Apprise URLs.
    """
    url = literals[0].lstrip()
    for index, value in enumerate(values):
        text, after = as_text(value), literals[index + 1 :]
        if not url and not index:
            url = text.strip()
        elif authority := _IN_AUTHORITY.fullmatch(url):
            rest = re.split(r"[/?#]", "".join(after))[0]
            if "@" in rest:  # a name or a password
                url += quote(text, safe="")
            else:
                url += _in_host(text, authority[1], rest) if has_host else quote(text, safe=":")
        elif "?" in url or "#" in url:
            url += quote(text, safe="")
        else:
            url += _in_path(text, url.rpartition("/")[2], re.split(r"[/?#]", after[0])[0])
        url += after[0]
    return url


def _in_host(text: str, before: str, after: str) -> str:
    if before and before[-1] not in ".-:@" and after[:1] in ("", ":", "\n"):  # the host is complete without it
        if text[:1] not in ("", "/"):
            raise Refusal(f"{quoted(text)} would change the host. Put a / before the {{{{ }}}}.")
        return "/".join(map(_in_path, text.split("/")))
    if not _HOST.fullmatch(text):
        raise Refusal(f"{quoted(text)} cannot be part of a host's name.")
    return text


def _in_path(text: str, before: str = "", after: str = "") -> str:
    # Servers read these as steps along the path, however they are encoded.
    if text and before + text + after.strip() in (".", ".."):
        raise Refusal(f"{quoted(text)} would lead to another path.")
    return quote(text, safe="")


def checked_url(text: str) -> str:
    url = text.strip()
    try:
        parts = urlsplit(url)
        parts.port  # noqa: B018 - reading it checks it
    except ValueError:
        raise Refusal(f"{named(url)} is not a valid address. Check its host and port.") from None
    if parts.scheme not in ("http", "https"):
        raise Refusal(f"{named(url)} is not a web address. It must begin with https:// or http://.")
    if not parts.hostname:
        raise Refusal(f"{named(url)} names no host.")
    return url


def named(url: str) -> str:
    """The whole address for a message, but for the parts where credentials travel."""
    return quoted(re.split("[?#]", without_login(mask(url)))[0])


def without_login(url: str) -> str:
    return re.sub(r"^([\w+.-]+://)[^/?#]*@", r"\1", url)


def host_of(url: Any) -> str:
    """With its port. In a typed address, … stands for each `{{ }}`."""
    return _host_and_path(url)[0].lower()


def shown(url: Any) -> str:
    """An address without the parts where credentials travel: its name and password, its query, and any secret."""
    return shorten("".join(_host_and_path(mask(url))).removesuffix("/"), 120)


def _host_and_path(url: Any) -> tuple[str, str]:
    parts = _PARTS.match(_EXPRESSION.sub("…", as_text(url).strip()))
    assert parts  # every part of the pattern is optional
    return parts[1], parts[2]
