"""The outside world, as a web server on loopback."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support.building import node


@dataclass
class Call:
    method: str
    target: str
    headers: dict
    body: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Answer:
    body: object = ""  # bytes as they are, text as HTML, anything else as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        pass  # tests kill callers on purpose


class Site:
    """`routes` maps a path to a body, an Answer, or a function from a Call to either. /deliver collects items."""

    def __init__(self):
        self.routes = {"/deliver": self._take_delivery}
        self.calls = []
        self.delivered = []
        self.rejects = lambda item: False
        self._server = _Server(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def delivery(self, name="Deliver", **options):
        return node(name, "http", method="POST", url=f"{self.url}/deliver", body="{{ input }}", **options)

    def _take_delivery(self, call):
        if self.rejects(call.json):
            return Answer({"error": "not now"}, 500)
        self.delivered.append(call.json)
        return call.json

    def _answer(self, call):
        self.calls.append(call)
        answer = self.routes.get(call.path, Answer("Not found", 404))
        answer = answer(call) if callable(answer) else answer
        return answer if isinstance(answer, Answer) else Answer(answer)

    def _handler(site):
        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                answer = site._answer(Call(self.command, self.path, headers, body))
                content, kind = answer.body, "text/html; charset=utf-8"
                if not isinstance(content, str | bytes):
                    content, kind = json.dumps(content), "application/json"
                content = content.encode() if isinstance(content, str) else content
                self.send_response(answer.status)
                for name, value in {"Content-Type": kind, "Content-Length": len(content), **answer.headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(content)

            do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = respond

            def log_message(self, *arguments):
                pass

        return Handler
