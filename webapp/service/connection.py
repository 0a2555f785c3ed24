"""A caller's connection, on the standard library's buffers.

cheroot's own are written in Python, and copy all that is left of a reply each time the socket takes a part of it.
"""

import io
import socket
from typing import Any

from cheroot.server import HTTPConnection, HTTPServer

_LINGER_SECONDS = 0.02


class _Ends(io.RawIOBase):
    """Unlike what `socket.makefile` gives, it can still be read after a timeout."""

    def __init__(self, sock: socket.socket) -> None:
        vars(self).update(readinto=sock.recv_into, write=sock.send)

    def readable(self) -> bool:
        return True

    def writable(self) -> bool:
        return True


class _Reader(io.BufferedReader):
    def has_data(self) -> bool:
        return False  # cheroot asks when it gets a connection back, which is after nothing more has come


class _Writer(io.BufferedWriter):
    is_gathering = False

    def write(self, data: Any) -> int:
        written = super().write(data)
        if not self.is_gathering:
            self.flush()
        return written


class Connection(HTTPConnection):
    rfile: _Reader
    wfile: _Writer

    def __init__(self, server: HTTPServer, sock: socket.socket, makefile: object) -> None:
        ends = _Ends(sock)
        super().__init__(server, sock, lambda sock, mode, size: _Reader(ends) if "r" in mode else _Writer(ends))

    def serve(self) -> bool:
        """Answers requests until the caller pauses, or (False) until the connection is to be closed."""
        while self.communicate():  # type: ignore[no-untyped-call]
            # Waits a moment for a busy caller's next request, as handing the connection back and forth costs more.
            self.socket.settimeout(_LINGER_SECONDS)
            try:
                if not self.rfile.peek(1):
                    break
            except TimeoutError:
                return True
            finally:
                self.socket.settimeout(self.server.timeout)
        return False
