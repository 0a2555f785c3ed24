"""Servers on loopback that speak bytes, for what a well-behaved web server would never do."""

import socket
import socketserver
import threading


class Wire(socketserver.ThreadingTCPServer):
    """Calls `speak(connection)` for each request's head, until the caller or `speak` closes the connection."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, speak, tls=None):
        super().__init__(("127.0.0.1", 0), None)
        self.speak, self.tls = speak, tls
        self.heads = []
        self.connections = 0
        self.closed = threading.Event()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def finish_request(self, connection, address):
        self.connections += 1
        with self.tls.wrap_socket(connection, server_side=True) if self.tls else connection as connection:
            head = b""
            while byte := connection.recv(1):
                head += byte
                if head.endswith(b"\r\n\r\n"):
                    self.heads.append(head.decode())
                    head = b""
                    self.speak(connection)

    def handle_error(self, request, client_address):
        pass  # callers hang up on purpose

    def __exit__(self, *failure):
        self.closed.set()
        self.shutdown()
        self.server_close()


def says(data, then_close=False):
    def speak(connection):
        connection.sendall(data)
        if then_close:
            connection.close()

    return speak


def stays_silent(connection):
    pass


class ClosedPort(socket.socket):
    """A port that is ours, and where nothing listens."""

    def __init__(self):
        super().__init__()
        self.bind(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.getsockname()[1]}"
