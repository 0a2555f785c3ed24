"""Hides secrets in whatever is recorded, shown or exported."""

import base64
import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus, unquote

from webapp.database import vault
from webapp.errors import Refusal
from webapp.values import QUOTED_LENGTH, TOO_DEEP, in_json, to_json

MASK = "••••••"
SHORTEST = 4  # masking anything shorter would garble ordinary text, and so give it away

T = TypeVar("T")


def mask(value: T) -> T:
    """Text or a JSON value, with every secret in it replaced, as typed or encoded."""
    return masker()(value)


def masker() -> Callable[[T], T]:
    """`mask` for many values in a row, which looks for new secrets only once."""
    pattern = pattern_of(vault.read())
    return partial(_masked, pattern) if pattern else _as_it_is


def _as_it_is(value: T) -> T:
    return value


def _masked(pattern: re.Pattern[str], value: T) -> T:
    text = value if isinstance(value, str) else to_json(value)
    if "…" not in text and not pattern.search(text):
        return value
    try:
        return _replace(value, pattern)  # type: ignore[no-any-return]
    except RecursionError:
        raise Refusal(TOO_DEEP) from None


def _replace(value: Any, pattern: re.Pattern[str]) -> Any:
    if isinstance(value, str):
        *cut, last = value.split("…")
        return pattern.sub(MASK, "…".join([*map(_without_half_a_secret, cut), last]))
    if isinstance(value, dict):
        return {_replace(name, pattern): _replace(inner, pattern) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_replace(inner, pattern) for inner in value]
    return MASK if type(value) is int and pattern.fullmatch(str(value)) else value


def _without_half_a_secret(text: str) -> str:
    """A message quotes only the start of a long value, which may end in the middle of a secret."""
    if len(text) >= QUOTED_LENGTH - 1:
        beginnings = _beginnings(vault.read())
        for length in range(QUOTED_LENGTH - 1, SHORTEST - 1, -1):
            if text[-length:] in beginnings:
                return text[:-length] + MASK
    return text


@lru_cache(1)
def _beginnings(kept: vault.Vault) -> set[str]:
    return {spelling[:length] for spelling in spellings_of(kept) for length in range(SHORTEST, QUOTED_LENGTH)}


def log_unexpected(what: str) -> None:
    """Logs the exception in hand, whose text may quote a secret."""
    import logging
    import traceback

    logging.getLogger("scrubjay").error(mask(f"{what}\n{traceback.format_exc()}"))


@lru_cache(1)
def pattern_of(kept: vault.Vault) -> re.Pattern[str] | None:
    longest_first = sorted(spellings_of(kept), key=len, reverse=True)
    return re.compile("|".join(map(re.escape, longest_first))) if longest_first else None


def spellings_of(kept: vault.Vault) -> set[str]:
    return {
        spelling
        for secrets in kept.secrets.values()
        for secret in secrets.values()
        for part in _sensitive_parts(secret)
        if len(part) >= SHORTEST
        for spelling in _spellings(part)
    }


def _sensitive_parts(secret: str) -> set[str]:
    """An address's password can be quoted without the rest of it."""
    password = re.match(r"[\w+.-]+://[^:/]*:([^/]+)@", secret)
    return {secret, secret.strip()} | ({password[1], unquote(password[1])} if password else set())


def _spellings(text: str) -> set[str]:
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
