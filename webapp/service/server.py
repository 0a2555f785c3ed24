"""The HTTP server: cheroot, with a thread for each request in hand, so that waiting runs never starve the pages."""

import errno
import logging
import queue
import threading
from collections.abc import Callable
from typing import Any

from cheroot import wsgi
from cheroot.server import HTTPConnection

from webapp.errors import Refusal

HOST = "127.0.0.1"

_IDLE_SECONDS = 30


class _Workers:
    """What cheroot asks of a thread pool. Its own has a fixed size, which waiting webhook calls would fill."""

    def __init__(self, server: wsgi.Server) -> None:
        self._server = server
        self._idle: list[queue.SimpleQueue[HTTPConnection]] = []  # the last to finish is used first, so spares end

    def start(self) -> None:
        pass

    def stop(self, timeout: float) -> None:
        pass  # the threads are daemons, and the app has cancelled their runs

    def put(self, connection: HTTPConnection) -> None:
        try:
            self._idle.pop().put(connection)
        except IndexError:
            threading.Thread(target=self._work, args=(connection,), daemon=True).start()

    def _work(self, connection: HTTPConnection) -> None:
        inbox: queue.SimpleQueue[HTTPConnection] = queue.SimpleQueue()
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

    def _serve(self, connection: HTTPConnection) -> None:
        keep_open = False
        try:
            keep_open = connection.communicate()
        except OSError:
            pass  # the caller hung up
        except Exception:
            logging.getLogger(__name__).exception("A request could not be answered")
        if keep_open:
            self._server.put_conn(connection)
        else:
            connection.close()


def listen(port: int, make_app: Callable[[int], Any]) -> wsgi.Server:
    """Binds to loopback. `make_app` is given the port that was bound."""
    server = wsgi.Server((HOST, port), None, request_queue_size=1024, timeout=60, server_name="Scrubjay")
    server.requests = _Workers(server)
    server.keep_alive_conn_limit = 200
    server.max_request_header_size = 256 * 1024
    try:
        server.prepare()
    except OSError as error:
        is_taken = f"[Errno {errno.EADDRINUSE}]" in str(error) or "10048" in str(error)
        cause = "another program is using it" if is_taken else str(error)
        raise Refusal(f"Scrubjay cannot listen on port {port}: {cause}. Choose another with --port.") from None
    server.wsgi_app = make_app(server.bind_addr[1])
    return server
