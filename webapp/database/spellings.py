"""The ways in which a secret may be written, and finding them in text at a cost that more secrets do not raise."""

import base64
import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from urllib.parse import quote, quote_plus, unquote

from webapp.database.vault import Vault
from webapp.values import QUOTED_LENGTH, in_json

SHORTEST = 4  # masking anything shorter would garble ordinary text, and so give it away

_ANY_TEXT = "surrogatepass"  # a path in an error's text may hold bytes that are not UTF-8


class Spellings:
    def __init__(self, spellings: set[str]) -> None:
        self.all = spellings
        self._find = _finder(spellings)
        self._find_also_in_json = _finder({*spellings, *map(in_json, spellings)})

    def are_in(self, text: str) -> bool:
        """In text, or in the texts of the value that it is the JSON of."""
        return bool(self._find_also_in_json(text.encode(errors=_ANY_TEXT)))

    def replaced(self, text: str, replacement: Callable[[str], str]) -> str:
        data, position = text.encode(errors=_ANY_TEXT), 0
        pieces: list[bytes] = []
        for _, start, end in self._find(data):
            pieces += data[position:start], replacement(data[start:end].decode()).encode()
            position = end
        return b"".join([*pieces, data[position:]]).decode(errors=_ANY_TEXT) if pieces else text

    def may_be_cut_at_end_of(self, text: str) -> bool:
        """A quick look, which holds for text inside JSON too."""
        return text[-SHORTEST:] in self._fragments

    def cut_at_end_of(self, text: str) -> int:
        """The length of the beginning of a spelling with which the text ends, or 0."""
        lengths = range(QUOTED_LENGTH - 1, SHORTEST - 1, -1) if self.may_be_cut_at_end_of(text) else ()
        return next((length for length in lengths if text[-length:] in self._beginnings), 0)

    @cached_property
    def _beginnings(self) -> set[str]:
        return {spelling[:length] for spelling in self.all for length in range(SHORTEST, QUOTED_LENGTH)}

    @cached_property
    def _fragments(self) -> set[str]:
        return {text[-SHORTEST:] for beginning in self._beginnings for text in (beginning, in_json(beginning))}


def _finder(texts: set[str]) -> Callable[[bytes], list[tuple[int, int, int]]]:
    from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

    # The default implementation would take 18 MiB for one private key.
    finder = BytesAhoCorasick(map(str.encode, texts), MatchKind.LeftmostLongest, Implementation.ContiguousNFA)
    return finder.find_matches_as_indexes


@lru_cache(1)
def spellings_in(kept: Vault) -> Spellings | None:
    secrets = (secret for by_name in kept.secrets.values() for secret in by_name.values())
    found = {spelling for secret in secrets for spelling in spellings_of(secret)}
    return Spellings(found) if found else None


def spellings_of(secret: str) -> set[str]:
    return {spelling for part in _sensitive_parts(secret) if len(part) >= SHORTEST for spelling in _encodings(part)}


def _sensitive_parts(secret: str) -> set[str]:
    """An address's password can be quoted without the rest of it."""
    password = re.match(r"[\w+.-]+://[^:/]*:([^/]+)@", secret)
    return {secret, secret.strip()} | ({password[1], unquote(password[1])} if password else set())


def _encodings(text: str) -> set[str]:
    found = {text, in_json(text), in_json(in_json(text)), quote(text), quote(text, safe=""), quote_plus(text)}
    found |= {repr(text)[1:-1], quote(text, safe="!'()*")}  # in Python's errors; by encodeURIComponent
    data = text.encode()
    if len(data) >= 6:
        found.add(data.hex())
    found.add(base64.b64encode(data).decode())
    # Inside a longer Base64 text, such as basic auth, it has one of three alignments.
    for skip in range(3):
        whole_groups = data[skip : skip + (len(data) - skip) // 3 * 3]
        if len(whole_groups) >= 6:
            found |= {encode(whole_groups).decode() for encode in (base64.b64encode, base64.urlsafe_b64encode)}
    return found
