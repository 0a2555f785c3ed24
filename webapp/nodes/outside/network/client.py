"""The one place where an HTTP request is sent: redirects, limits of time and size, and faults in plain words."""

import gzip
import logging
import re
import ssl
import time
import zlib
from dataclasses import replace
from functools import partial
from typing import Self
from urllib.parse import quote_from_bytes, unquote

import urllib3
from urllib3 import exceptions

from webapp.database.preferences import RAISE_IT
from webapp.errors import Cancelled, Refusal, Transient
from webapp.nodes.outside.network.auth import basic
from webapp.nodes.outside.network.connections import Connections, time_left
from webapp.nodes.outside.network.request import Request
from webapp.nodes.outside.network.response import Response
from webapp.values import describe_size

MAX_REDIRECTS = 20

_REDIRECTS = (301, 302, 303, 307, 308)
_USUAL_HEADERS = {"user-agent": "Scrubjay", "accept": "*/*"}
_FRAMING_HEADERS = ("content-length", "transfer-encoding")  # these follow from the body
_ONLY_GZIP = {"accept-encoding": "gzip"}  # whatever was pasted from a browser
_CHUNK = 256 * 1024

logging.getLogger("urllib3").propagate = False  # its lines quote whole addresses


class Client:
    """Threads may share it. It keeps its connections open until it is left, and then ends any exchange under way."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._connections = Connections()
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._is_closed = True
        self._connections.close()

    def fetch(self, request: Request) -> Response:
        """As `send`, but a status of 400 or more is a fault."""
        response = self.send(request)
        response.refuse_if_failed()
        return response

    def send(self, request: Request) -> Response:
        """Gives the answer whatever its status. Raises Transient for a fault that may pass, and otherwise Refusal."""
        if len(request.body or b"") > self._most_bytes:
            raise self._too_large(f"The request to {request}")
        deadline = time.monotonic() + request.timeout
        time_left.set(lambda: self._left_until(deadline))
        current = request
        try:
            for _ in range(MAX_REDIRECTS + 1):
                current = _with_login_as_header(current)
                response = self._exchange(current)
                if response.status not in _REDIRECTS or "location" not in response.headers:
                    return response
                current = _redirected(response)
        except (exceptions.HTTPError, OSError, ValueError, EOFError, zlib.error) as error:
            raise _explained(error, current) from None
        raise Refusal(f"{request} redirected more than {MAX_REDIRECTS} times, which is the limit.")

    def _left_until(self, deadline: float) -> float:
        if self._is_closed:
            raise Cancelled
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left

    def _exchange(self, request: Request) -> Response:
        # One stray % would make urllib3 encode every other one again.
        url = urllib3.util.parse_url(re.sub(r"%(?![0-9a-fA-F]{2})", "%25", request.url.partition("#")[0]))
        headers = {
            name: text.encode().decode("latin-1")  # which puts UTF-8 on the wire
            for name, text in {**_USUAL_HEADERS, **request.headers, **_ONLY_GZIP}.items()
            if name not in _FRAMING_HEADERS
        }
        answer = self._connections.manager_for(url).urlopen(
            request.method,
            url.url,
            body=request.body,
            headers=headers,
            timeout=time_left.get()(),
            retries=False,
            redirect=False,
            preload_content=False,
            decode_content=False,
        )
        try:
            content = self._content(answer, request)
        except BaseException:
            answer.close()
            raise
        received = {name.lower(): text for name, text in answer.headers.itermerged()}
        return Response(request, answer.status, answer.reason or "", received, content)

    def _content(self, answer: urllib3.BaseHTTPResponse, request: Request) -> bytes:
        if (answer.length_remaining or 0) > self._most_bytes:
            raise self._too_large(f"The answer from {request}")
        # Both unpack no more than is asked for, but only gzip notices a stream that is cut short.
        is_gzip = answer.headers.get("content-encoding", "").lower() == "gzip"
        read = gzip.GzipFile(fileobj=answer, mode="rb").read if is_gzip else partial(answer.read, decode_content=True)
        chunks, size = [], 0
        while chunk := read(_CHUNK):
            chunks.append(chunk)
            size += len(chunk)
            if size > self._most_bytes:
                raise self._too_large(f"The answer from {request}")
        return b"".join(chunks)

    def _too_large(self, what: str) -> Refusal:
        return Refusal(f"{what} is larger than {describe_size(self._most_bytes)}, which is the limit. {RAISE_IT}")


def _with_login_as_header(request: Request) -> Request:
    login = re.match(r"(\w+://)([^/?#\\]*)@", request.url)
    if not login:
        return request
    name, _, password = login[2].partition(":")
    headers = {"authorization": basic(unquote(name), unquote(password)), **request.headers}
    return replace(request, url=login[1] + request.url[login.end() :], headers=headers)


def _redirected(response: Response) -> Request:
    old = response.request
    location = re.sub(
        r"[\x80-\xff]+", lambda raw: quote_from_bytes(raw[0].encode("latin-1")), response.headers["location"]
    )
    try:
        new = old.led_to(location)
    except Refusal as refusal:
        raise Refusal(f"{old} redirected to where it cannot be followed: {refusal}") from None
    # A POST that is only sent on to the same page's real address must stay one, or it would pass for delivered.
    has_moved = old.url != new.url and _page(old) == _page(new)
    is_done = response.status == 303 or (response.status == 302 and old.method == "POST" and not has_moved)
    if is_done and old.method != "HEAD":
        headers = {name: text for name, text in new.headers.items() if name != "content-type"}
        return replace(new, method="GET", body=None, headers=headers)
    return new


def _page(request: Request) -> str:
    return re.sub(r"^\w+://(www\.)?|/$", "", request.url)


def _explained(error: BaseException, request: Request) -> Refusal:
    """urllib3's own messages quote the whole address, so only their causes are used."""
    causes = [error]
    while cause := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(cause)
    root, host = causes[-1], request.host
    reason = getattr(root, "strerror", None) or type(root).__name__
    if any(isinstance(cause, TimeoutError) for cause in causes):
        return Transient(f"{request} timed out: no complete answer came in {request.timeout:g} s.", timed_out=True)
    if isinstance(error, exceptions.ProxyError):
        return Transient(f"{host} could not be reached through the proxy: {getattr(root, 'strerror', None) or root}.")
    if isinstance(root, ssl.SSLCertVerificationError):
        reason = getattr(root, "verify_message", None) or str(root)
        return Refusal(f"This computer does not trust the certificate of {host}: {reason.rstrip('.')}.")
    match error:
        case exceptions.NameResolutionError():
            return Transient(f"{host} was not found. Check the address, and that this computer is online.")
        case exceptions.NewConnectionError():
            return Transient(f"{host} could not be reached: {reason}.")
        case exceptions.SSLError():
            return Transient(f"The secure connection to {host} failed: {getattr(root, 'reason', None) or reason}.")
        case exceptions.DecodeError() | gzip.BadGzipFile() | zlib.error():
            return Transient(f"The answer from {request} is damaged: it could not be decompressed.")
        case ValueError():
            return Refusal(f"“{request}” is not a valid address.")
    return Transient(f"The answer from {request} was cut off, or was not HTTP.")
