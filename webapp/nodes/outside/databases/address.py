"""Where a database is: a SQLite file, or a PostgreSQL server."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from webapp.engine.settings import Setting
from webapp.errors import Refusal
from webapp.expressions.template import join_text
from webapp.nodes.outside.file_path import as_path, join_path
from webapp.values import as_text

_SCHEME = re.compile(r"\s*(\w{2,})[\w+:]*://")
_SSL_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
_FORM = (
    "Write it as postgresql://user:password@host:5432/database, with any / ? # or % in the password percent-encoded."
)


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    database: str
    user: str
    password: str = field(repr=False)
    sslmode: str
    sslrootcert: str

    def __str__(self) -> str:
        return f"{self.host}:{self.port}/{self.database}"


class Database(Setting[Path | Server]):
    """No message quotes it, as it may hold a password."""

    kind = "path or address"

    def join(self, literals: Sequence[str], values: Sequence[Any]) -> Any:
        if _scheme(literals[0] or as_text(values[0])) in ("", "sqlite"):
            return join_path(literals, values)
        texts = [quote(as_text(value), safe="") for value in values]
        return join_text(literals, texts if literals[0] else [values[0], *texts[1:]])

    def convert(self, value: Any) -> Path | Server:
        if not isinstance(value, str) or re.search(r"\b(?:password|pwd)\s*=", value.partition("?")[0], re.IGNORECASE):
            raise Refusal(f"it is neither a path nor an address. {_FORM}")
        scheme = _scheme(value)
        if scheme in ("postgres", "postgresql"):
            return _server(value.strip())
        if scheme not in ("", "sqlite"):
            raise Refusal(f"{scheme} is not supported. Give the path of a SQLite file, or a postgresql:// address.")
        path = re.sub(r"^sqlite://", "", value)
        # sqlite:///shop.db is relative to some programs, and sqlite:///home/shop.db absolute to others.
        return as_path(re.sub(r"^/(?=[/~.]|\w:|[^/]*$)", "", path) if scheme else value)


def describe(typed: Any) -> str:
    """What was typed, without user, password or options."""
    text = as_text(typed)
    if _scheme(text) in ("", "sqlite"):
        return "" if "=" in text else text
    return f"{_scheme(text)}://{text.partition('://')[2].split('?password')[0].rpartition('@')[2].partition('?')[0]}"


def _scheme(text: str) -> str:
    return found[1].lower() if (found := _SCHEME.match(text)) else ""


def _server(address: str) -> Server:
    try:
        parts = urlsplit(address)
        options = dict(parse_qsl(parts.query))
        port = int(options.get("port") or parts.port or 5432)
    except ValueError:
        raise Refusal(f"the address cannot be read. {_FORM}") from None
    user = unquote(parts.username or "") or options.get("user", "")
    if not user or parts.fragment or "@" in parts.path or not 0 < port < 65536:
        raise Refusal(f"the address {'cannot be read' if user else 'names no user'}. {_FORM}")
    if (sslmode := options.get("sslmode", "prefer")) not in _SSL_MODES:
        raise Refusal(f"sslmode must be one of {', '.join(_SSL_MODES)}.")
    host = options.get("host") or unquote(parts.hostname or "localhost")
    password = unquote(parts.password or "") or options.get("password", "")
    certificate = options.get("sslrootcert", "system")
    certificate = "" if certificate == "system" else str(as_path(certificate))
    return Server(host, port, unquote(parts.path[1:]), user, password, sslmode, certificate)
