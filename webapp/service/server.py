"""The HTTP server: cheroot, with a thread for each request in hand, so that waiting runs never starve the pages."""

import errno
import queue
import socket
import sys
import threading
from collections.abc import Callable
from typing import Any

from cheroot import wsgi

from webapp.database.masking import log_unexpected
from webapp.errors import Refusal
from webapp.service.connection import Connection

HOST = "127.0.0.1"

_IDLE_SECONDS = 30
_MOST_UNREAD = 16 * 1024 * 1024
_OPEN_FILES = 10_240  # the most that macOS allows


class _Workers:
    """What cheroot asks of a thread pool. Its own has a fixed size, which waiting webhook calls would fill."""

    def __init__(self, server: wsgi.Server) -> None:
        self._server = server
        self._idle: list[queue.SimpleQueue[Connection]] = []  # the last to finish is used first, so spares end

    def start(self) -> None:
        pass

    def stop(self, timeout: float) -> None:
        pass  # the threads are daemons, and the app has cancelled their runs

    def put(self, connection: Connection) -> None:
        try:
            self._idle.pop().put(connection)
        except IndexError:
            threading.Thread(target=self._work, args=(connection,), daemon=True).start()

    def _work(self, connection: Connection) -> None:
        inbox: queue.SimpleQueue[Connection] = queue.SimpleQueue()
        while True:
            self._serve(connection)
            self._idle.append(inbox)
            try:
                connection = inbox.get(timeout=_IDLE_SECONDS)
            except queue.Empty:
                try:
                    self._idle.remove(inbox)
                except ValueError:
                    connection = inbox.get()  # it was chosen just as it timed out
                else:
                    return

    def _serve(self, connection: Connection) -> None:
        try:
            keep_open = connection.serve()
        except OSError:
            keep_open = False  # the caller hung up
        except Exception:
            keep_open = False
            log_unexpected("A request could not be answered")
        if keep_open:
            self._server.put_conn(connection)
        else:
            connection.close()


class _Gateway(wsgi.Gateway_10):
    def start_response(self, *arguments: Any, **options: Any) -> Any:
        # To keep a connection, cheroot reads what is left of a refused body into memory, however large.
        if self.req.chunked_read or not 0 <= self.req.rfile.remaining <= _MOST_UNREAD:
            self.req.close_connection = True
        return super().start_response(*arguments, **options)

    def write(self, chunk: bytes) -> None:
        """The head and the body go in one packet, so that the caller is woken once."""
        writer = self.req.conn.wfile
        writer.is_gathering = True
        try:
            super().write(chunk)
        finally:
            writer.is_gathering = False
        writer.flush()


def _allow_open_files() -> None:
    """Each waiting call holds three, and macOS starts a program with 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES:
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < _OPEN_FILES else _OPEN_FILES, hard))


def listen(port: int, make_app: Callable[[int], Any]) -> wsgi.Server:
    """Binds to loopback. `make_app` is given the port that was bound."""
    server = wsgi.Server((HOST, port), None, request_queue_size=1024, timeout=60, server_name="Scrubjay")
    _allow_open_files()
    server.ConnectionClass = Connection
    server.gateway = _Gateway
    server.requests = _Workers(server)
    server.keep_alive_conn_limit = 200
    server.max_request_header_size = 256 * 1024
    try:
        server.prepare()
    except OSError as error:
        is_taken = f"[Errno {errno.EADDRINUSE}]" in str(error) or "10048" in str(error)
        cause = "another program is using it" if is_taken else str(error)
        raise Refusal(f"Scrubjay cannot listen on port {port}: {cause}. Choose another with --port.") from None
    if sys.platform != "win32":
        # cheroot leaves this out for port 0, and the next launch on that port would then be refused for a minute.
        server.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    server.wsgi_app = make_app(server.bind_addr[1])
    return server
