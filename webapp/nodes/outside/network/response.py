"""What a server answered, read as text or JSON."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from webapp import clock
from webapp.database.masking import mask
from webapp.errors import Refusal, Transient
from webapp.nodes.outside.network.request import Request
from webapp.values import UNDEFINED, from_json, shorten, to_stored

_MAY_PASS = {408, 425, 429, *range(500, 600)} - {501, 505}
_MARKS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_DECLARED = re.compile(rb"""<(?:meta\s[^>]{0,200}?charset|\?xml\s[^>]{0,200}?encoding)\s*=\s*["']?([\w.:-]+)""", re.I)
# Browsers read these labels as their Windows supersets, so pages rely on that.
_SUPERSETS = {"iso8859-1": "cp1252", "shift_jis": "cp932", "gb2312": "gb18030", "gbk": "gb18030", "euc_kr": "cp949"}
_JSON_LINES = ("application/x-ndjson", "application/jsonl")
# The first choice skips whole pairs and escaped backslashes. The second is half an emoji, as left by a careless cut.
_HALF_PAIR = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)
_LINK = re.compile(r"""<([^<>]*)>[^<]*?;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))""", re.IGNORECASE)


@dataclass(frozen=True)
class Response:
    request: Request  # the last one, after any redirects
    status: int
    reason: str
    headers: dict[str, str]  # names in lower case
    content: bytes

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @cached_property
    def text(self) -> str:
        for mark, encoding in _MARKS.items():
            if self.content.startswith(mark):
                return self.content.decode(encoding, "replace")
        for label in self._charsets():
            with suppress(LookupError, UnicodeError):
                if (name := codecs.lookup(label).name) != "ascii":
                    return self.content.decode(_SUPERSETS.get(name, name), "replace").encode(errors="replace").decode()
        try:
            return self.content.decode()
        except UnicodeDecodeError:
            return self.content.decode("cp1252", "replace")

    def _charsets(self) -> list[str]:
        in_page = [] if "json" in self.media_type else _DECLARED.findall(self.content[:4096])
        # A declaration that can be read as ASCII is wrong if it says UTF-16.
        declared = [label.decode() for label in in_page if not label.lower().startswith(b"utf-16")]
        return _CHARSET.findall(self.headers.get("content-type", "")) + declared

    def json(self) -> Any:
        """UNDEFINED if it is not JSON. Many servers send JSON under another type, so its looks count too."""
        is_declared = self.media_type.endswith(("/json", "+json"))
        try:
            if self.media_type in _JSON_LINES:
                return [_parsed(line) for line in self.text.split("\n") if line.strip()]
            if re.match(r"\s*\S" if is_declared else r"\s*[\[{]", self.text):
                return _parsed(self.text)
        except Refusal as refusal:
            if is_declared:
                raise Refusal(f"The answer from {self.request} cannot be read. {refusal}") from None
        return UNDEFINED

    def refuse_if_failed(self) -> None:
        if self.status < 400:
            return
        is_page = self.media_type == "text/html" and self.text.lstrip().startswith("<")
        said = "" if is_page else shorten(" ".join(mask(self.text[:20_000]).split()), 300)
        message = f"{self.request} answered {self.status} {self.reason}".strip() + (f": {said}" if said else ".")
        wait = self._retry_after()
        if wait:
            message += f" It asks for a wait of {wait:,.0f} s."
        raise Transient(message, retry_after=wait) if self.status in _MAY_PASS else Refusal(message)

    def _retry_after(self) -> float | None:
        asked = self.headers.get("retry-after", "").strip()
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", asked):
            return float(asked)
        until = _moment(asked)
        return None if until is None else max(until - clock.now(), 0)


def _moment(date: str) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    try:
        parts = parsedate_tz(date)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None


def _parsed(text: str) -> Any:
    try:
        value = from_json(text)
    except Refusal:
        value = from_json(_HALF_PAIR.sub(lambda found: found[1] or "\ufffd", text))
    to_stored(value)  # refuses what is nested past the limit
    return value


def links_in(header: str) -> dict[str, str]:
    """The addresses in a Link header, by their relation."""
    return {name: url for url, names, bare in _LINK.findall(header) for name in (names or bare).lower().split()}
