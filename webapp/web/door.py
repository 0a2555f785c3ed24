"""Lets only the owner in. It stands before every route, so a new one cannot miss it."""

import hmac
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Response

from webapp.database import vault
from webapp.service import webhooks
from webapp.values import to_json
from webapp.web.hooks import answer_webhook

SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; style-src-attr 'unsafe-inline'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}
_PUBLIC = "/static/"  # files that ship with the app, and hold nothing of the user's
_OWN_COOKIES = re.compile(r"scrubjay_\d+=[^;]*;? ?")
_COOKIE_SECONDS = 400 * 86_400  # the longest that browsers allow
_LOCKED_PAGE = """<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
<title>Scrubjay</title><link rel="stylesheet" href="/static/app.css">
<main class="empty locked"><h1>Scrubjay is locked</h1><p>{}</p></main></html>"""


def admit(response: Response, port: int) -> None:
    """Gives the browser its cookie. Cookies go to every port of a host, so it is not the token itself."""
    response.set_cookie(f"scrubjay_{port}", _cookie_value(), _COOKIE_SECONDS, httponly=True, samesite="Lax")


def _cookie_value() -> str:
    return hmac.new(vault.read().token.encode(), b"cookie", "sha256").hexdigest()


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


class Door:
    def __init__(self, app: WSGIApplication, port: int) -> None:
        self._app = app
        self._port = port
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        is_own_host = environ.get("HTTP_HOST", "").lower() in self._hosts
        if is_own_host and environ["PATH_INFO"].startswith(webhooks.PREFIX):
            if "HTTP_COOKIE" in environ:
                environ["HTTP_COOKIE"] = _OWN_COOKIES.sub("", environ["HTTP_COOKIE"])
            if "HTTP_AUTHORIZATION" in environ and _same(environ["HTTP_AUTHORIZATION"], f"Bearer {vault.read().token}"):
                del environ["HTTP_AUTHORIZATION"]  # or it would be in the run's record, and in backups
            return answer_webhook(environ, start_response)

        def start_secured(status: str, headers: list[tuple[str, str]], *error: Any) -> Any:
            return start_response(status, [*headers, *SECURITY_HEADERS.items()], *error)

        if not is_own_host:
            return _refusal(environ, 421, "Scrubjay answers only at its own address.")(environ, start_secured)
        return (self._stop(environ) or self._app)(environ, start_secured)

    def _stop(self, environ: WSGIEnvironment) -> Response | None:
        if _is_from_elsewhere(environ):
            return _refusal(environ, 403, "This request came from another site, so it was refused.")
        token, path = vault.read().token, environ["PATH_INFO"]
        if _same(environ.get("HTTP_AUTHORIZATION", ""), f"Bearer {token}"):
            return None
        if path.startswith("/api/"):
            return _refusal(environ, 401, "Send the token from the app's address as “Authorization: Bearer …”.")
        query = dict(parse_qsl(environ.get("QUERY_STRING", "")))
        if _same(query.pop("token", ""), token):
            target = "/" + quote(path.encode("latin-1")).lstrip("/") + (f"?{urlencode(query)}" if query else "")
            admit(response := Response(status=303, headers={"Location": target}), self._port)
            return response
        cookies = re.findall(rf"\bscrubjay_{self._port}=(\w+)", environ.get("HTTP_COOKIE", ""))
        if path.startswith(_PUBLIC) or any(_same(cookie, _cookie_value()) for cookie in cookies):
            return None
        return _refusal(environ, 401, "Start Scrubjay again, or open the address that it printed, to get in.")


def _is_from_elsewhere(environ: WSGIEnvironment) -> bool:
    """Another site, another port of this host among them, may link to a page and nothing more."""
    is_link = environ["REQUEST_METHOD"] == "GET" and environ.get("HTTP_SEC_FETCH_DEST") == "document"
    if environ.get("HTTP_SEC_FETCH_SITE", "none") not in ("none", "same-origin"):
        return not is_link
    return environ.get("HTTP_ORIGIN") not in (None, f"http://{environ['HTTP_HOST']}")


def _refusal(environ: WSGIEnvironment, status: int, message: str) -> Response:
    if environ["PATH_INFO"].startswith("/api/"):
        return Response(to_json({"error": message}), status, mimetype="application/json")
    return Response(_LOCKED_PAGE.format(message), status, mimetype="text/html")
