"""Signing in to a service, from any of the ways that people write it."""

import re
from base64 import b64encode
from typing import Any

from webapp.engine.settings import Setting
from webapp.errors import Refusal
from webapp.values import Object, as_text, is_blank

_SHAPES = "Give a token, name:password, {bearer: token} or {basic: {username: name, password: password}}."


class Auth(Setting[str]):
    """Its value is the Authorization header. No message quotes it."""

    widget = "value"
    kind = "text or mapping"
    blank = ""

    def is_given(self, typed: Any) -> bool:
        return not is_blank(typed) and typed not in ({}, "none", {"type": "none"})

    def convert(self, value: Any) -> str:
        header = _from_fields(value) if isinstance(value, dict) else _from_text(_filled(value))
        if re.search(r"[\x00-\x1f\x7f]", header):
            raise Refusal("the token has a line break or another control character in it.")
        return header


def basic(name: str, password: str) -> str:
    return "Basic " + b64encode(f"{name}:{password}".encode()).decode()


def _from_text(text: str) -> str:
    if text.lower() in ("bearer", "basic"):
        raise Refusal(f"nothing follows “{text}”. {_SHAPES}")
    scheme = re.match(r"([A-Za-z][\w-]*) +(.+)", text, re.DOTALL)
    if scheme and not (scheme[1].lower() == "basic" and ":" in scheme[2]):
        return text
    login = scheme[2] if scheme else text
    return basic(*login.split(":", 1)) if ":" in login else f"Bearer {login}"


def _from_fields(given: Object) -> str:
    fields = {name.lower(): value for name, value in given.items()}
    kind = as_text(fields.get("type", fields.get("kind", fields.get("scheme")))).lower()
    for name in ("bearer", "basic"):
        if name in fields:
            kind, inner = name, fields[name]
            if isinstance(inner, list):
                inner = ":".join(map(as_text, inner))
            fields = inner if isinstance(inner, dict) else {"token": inner}
    user = fields.get("username", fields.get("user", fields.get("name")))
    password = fields.get("password", fields.get("pass"))
    token = fields.get("token", fields.get("value"))
    if kind in ("", "basic") and (user is not None or password is not None):
        return basic(as_text(user), as_text(password))
    if kind == "basic":
        return _from_text(f"Basic {_filled(token)}")
    if kind == "bearer" or (not kind and token is not None):
        return "Bearer " + re.sub(r"(?i)^bearer +", "", _filled(token))
    raise Refusal(f"this is neither a bearer token nor a name and password. {_SHAPES}")


def _filled(value: Any) -> str:
    text = "" if isinstance(value, dict | list) else as_text(value).strip()
    if not text:
        raise Refusal(f"it has no token or password. {_SHAPES}")
    return text
