"""Answers webhook calls. Plain WSGI, as Flask's request handling would cost a third of a short run."""

import io
from collections.abc import Iterable
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl, unquote
from wsgiref.types import StartResponse, WSGIEnvironment

from werkzeug.formparser import parse_form_data

from webapp.database.connection import STORAGE_ERRORS, storage_refusal
from webapp.database.masking import mask
from webapp.engine.run import Run
from webapp.errors import Refusal
from webapp.service import failures, webhooks
from webapp.values import Object, from_json, to_json
from webapp.web.bodies import read_body
from webapp.web.refusals import status_of

# A reply may hold a caller's text, so a browser must give it none of the app's rights.
_INERT = {"Content-Security-Policy": "sandbox; frame-ancestors 'none'", "X-Content-Type-Options": "nosniff"}
_SERVERS_OWN = {"content-length", "transfer-encoding", "connection", *map(str.lower, _INERT)}
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


def answer_webhook(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    """Writes its reply instead of returning it, so that the caller need not wait while the run's items are freed."""

    def send(status: int, body: Any, headers: Object, *, goes_on: bool = False) -> None:
        content = b"" if status in (204, 304) else (body if isinstance(body, str) else to_json(body)).encode()
        sent = {"Content-Type": "text/plain; charset=utf-8" if isinstance(body, str) else "application/json"}
        for name, text in headers.items():
            if name.lower() not in _SERVERS_OWN:
                sent[name.title()] = text.encode().decode("latin-1")
        sent |= _INERT | {"Content-Length": str(len(content))}
        if goes_on:
            sent["Connection"] = "close"  # or the caller's next request would wait for the rest of this run
        write = start_response(f"{status} {_PHRASES.get(status, 'Unknown')}", list(sent.items()))
        write(b"" if environ["REQUEST_METHOD"] == "HEAD" else content)

    def reply(answer: Object, goes_on: bool) -> None:
        try:
            send(answer["status"], answer["body"], answer["headers"], goes_on=goes_on)
        except OSError:
            raise Refusal("The caller hung up before it could be answered.") from None

    try:
        segments = environ["REQUEST_URI"].partition("?")[0].removeprefix(webhooks.PREFIX).rstrip("/").split("/")
        plan, hook, params = webhooks.find(environ["REQUEST_METHOD"], segments)
        request = _request(environ, unquote("/" + "/".join(segments[2:])), params)
        run = Run(plan, request, instance=hook.instance, trigger=hook.spec.name, source=hook.type, reply=reply)
        outcome = failures.watch(run, patience=webhooks.PATIENCE_SECONDS)
        if run.reply and outcome.status == "success":
            send(200, mask(outcome.output[0] if len(outcome.output) == 1 else outcome.output), {})
        elif run.reply:
            send(500, {"error": outcome.message}, {})
    except Refusal as refusal:
        send(status_of(refusal), {"error": str(refusal)}, {})
    except STORAGE_ERRORS as error:
        send(500, {"error": str(storage_refusal(error))}, {})
    return []


def _request(environ: WSGIEnvironment, path: str, params: dict[str, str]) -> Object:
    headers = {
        name.removeprefix("HTTP_").lower().replace("_", "-"): _as_utf8(value)
        for name, value in environ.items()
        if name.startswith(("HTTP_", "CONTENT_")) and value
    }
    return {
        "method": environ["REQUEST_METHOD"],
        "path": path,
        "params": params,
        "query": _by_name(parse_qsl(_as_utf8(query), keep_blank_values=True))
        if (query := environ["QUERY_STRING"])
        else {},
        "headers": headers,
        "body": _parsed(read_body(environ), environ),
    }


def _as_utf8(text: str) -> str:
    """WSGI hands bytes over as Latin-1."""
    return text if text.isascii() else text.encode("latin-1").decode(errors="replace")


def _by_name(pairs: Iterable[tuple[str, Any]]) -> Object:
    """A name that is given several times has a list."""
    values: dict[str, list[Any]] = {}
    for name, value in pairs:
        values.setdefault(name, []).append(value)
    return {name: given[0] if len(given) == 1 else given for name, given in values.items()}


def _parsed(content: bytes, environ: WSGIEnvironment) -> Any:
    kind = environ.get("CONTENT_TYPE", "").partition(";")[0].strip().lower()
    if not content:
        return {}
    if kind.endswith(("/json", "+json")):
        try:
            return from_json(content)
        except Refusal as refusal:
            raise Refusal(f"The request's body: {refusal}") from None
    if kind in ("application/x-www-form-urlencoded", "multipart/form-data"):
        read = {"wsgi.input": io.BytesIO(content), "CONTENT_LENGTH": str(len(content)), "HTTP_TRANSFER_ENCODING": ""}
        try:
            _, form, files = parse_form_data(environ | read, silent=False)
        except ValueError:
            raise Refusal("The request's body is not a whole form in UTF-8, as its Content-Type says.") from None
        uploads = (
            (name, {"name": file.filename, "text": file.read().decode(errors="replace")})
            for name, file in files.items(multi=True)
        )
        return _by_name([*form.items(multi=True), *uploads])
    return content.decode(errors="replace")
