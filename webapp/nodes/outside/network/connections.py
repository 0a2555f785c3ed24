"""Pools of connections, direct or through the system's proxy, on which no read outlasts its exchange's deadline."""

import http.client
import io
import socket
import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection

from webapp.engine.outside import READS_AT_ONCE
from webapp.errors import Refusal
from webapp.nodes.outside.network.auth import basic
from webapp.nodes.outside.network.trust import system_trust

# Gives the seconds that this thread's exchange has left, or raises.
time_left: ContextVar[Callable[[], float]] = ContextVar("time_left")


class _TimedStream(io.RawIOBase):
    """A socket's timeout starts afresh with every byte, so a server that drips would never meet it."""

    def __init__(self, sock: socket.socket, stream: Any) -> None:
        self._sock, self._stream = sock, stream
        self.has_ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> Any:
        self._sock.settimeout(time_left.get()())
        count = self._stream.readinto(buffer)
        self.has_ended = count == 0
        return count

    def close(self) -> None:
        self._stream.close()
        super().close()


class _TimedResponse(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *arguments: Any, **options: Any) -> None:
        super().__init__(sock, *arguments, **options)
        self._stream = _TimedStream(sock, self.fp.detach())
        self.fp = io.BufferedReader(self._stream)

    def begin(self) -> None:
        super().begin()
        if self._stream.has_ended:  # http.client would take that for the end of the headers
            raise http.client.RemoteDisconnected("in the headers")


class _PlainPool(urllib3.HTTPConnectionPool):
    class ConnectionCls(HTTPConnection):
        response_class = _TimedResponse


class _SecurePool(urllib3.HTTPSConnectionPool):
    class ConnectionCls(HTTPSConnection):
        response_class = _TimedResponse

        def connect(self) -> None:
            self.ssl_context = system_trust()
            super().connect()


class Connections:
    def __init__(self) -> None:
        self._proxies = getproxies()
        self._managers: dict[str, urllib3.PoolManager] = {}  # by proxy
        self._lock = threading.Lock()

    def manager_for(self, url: urllib3.util.Url) -> urllib3.PoolManager:
        proxy = self._proxies.get(url.scheme or "") or self._proxies.get("all", "")
        if proxy and proxy_bypass(url.netloc or ""):
            proxy = ""
        with self._lock:
            if proxy not in self._managers:
                self._managers[proxy] = _manager(proxy)
            return self._managers[proxy]

    def close(self) -> None:
        with self._lock:
            for manager in self._managers.values():
                manager.clear()


def _manager(proxy: str) -> urllib3.PoolManager:
    options: dict[str, Any] = {"num_pools": 2 * READS_AT_ONCE, "maxsize": READS_AT_ONCE}
    manager = _through(proxy, options) if proxy else urllib3.PoolManager(**options)
    manager.pool_classes_by_scheme = {"http": _PlainPool, "https": _SecurePool}
    return manager


def _through(proxy: str, options: dict[str, Any]) -> urllib3.ProxyManager:
    try:
        url = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
        name, _, password = (url.auth or "").partition(":")
        return urllib3.ProxyManager(
            url._replace(auth=None).url,
            proxy_headers={"Proxy-Authorization": basic(unquote(name), unquote(password))} if url.auth else None,
            proxy_ssl_context=system_trust() if url.scheme == "https" else None,
            **options,
        )
    except ValueError:
        raise Refusal("The proxy that is set on this computer is not an http:// or https:// address.") from None
