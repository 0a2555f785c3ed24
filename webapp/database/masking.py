"""Hides secrets in whatever is recorded, shown or exported."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from webapp.database import vault
from webapp.database.spellings import Spellings, spellings_in
from webapp.errors import Refusal
from webapp.values import QUOTED_LENGTH, TOO_DEEP, to_json

MASK = "••••••"

T = TypeVar("T")


def mask(value: T) -> T:
    """Text or a JSON value, with every secret in it replaced, as typed or encoded."""
    return masker()(value)


def masker() -> Callable[[T], T]:
    """`mask` for many values in a row, which looks for new secrets only once."""
    secrets = spellings_in(vault.read())
    return partial(_masked, secrets) if secrets else _as_it_is


def _as_it_is(value: T) -> T:
    return value


def _masked(secrets: Spellings, value: T) -> T:
    text = value if isinstance(value, str) else to_json(value)
    if not secrets.are_in(text) and not any(map(secrets.may_be_cut_at_end_of, text.split("…")[:-1])):
        return value
    try:
        return _replace(value, secrets)  # type: ignore[no-any-return]
    except RecursionError:
        raise Refusal(TOO_DEEP) from None


def _replace(value: Any, secrets: Spellings) -> Any:
    if isinstance(value, str):
        *cut, last = value.split("…")
        text = "…".join([*(_without_half_a_secret(piece, secrets) for piece in cut), last]) if cut else value
        return secrets.replaced(text, lambda spelling: MASK)
    if isinstance(value, dict):
        return {_replace(name, secrets): _replace(inner, secrets) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_replace(inner, secrets) for inner in value]
    return MASK if type(value) is int and str(value) in secrets.all else value


def _without_half_a_secret(text: str, secrets: Spellings) -> str:
    """A message quotes only the start of a long value, which may end in the middle of a secret."""
    length = secrets.cut_at_end_of(text) if len(text) >= QUOTED_LENGTH - 1 else 0
    return text[:-length] + MASK if length else text


def log_unexpected(what: str) -> None:
    """Logs the exception in hand, whose text may quote a secret."""
    import logging
    import traceback

    logging.getLogger("scrubjay").error(mask(f"{what}\n{traceback.format_exc()}"))
