"""The front door for browsers and programs."""

import threading
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from webapp.web.door import Door


def create_app(port: int) -> WSGIApplication:
    return Door(_LatePages(), port)


class _LatePages:
    """Loading Flask and the screens is two fifths of a start, and webhooks and schedules need neither."""

    def __init__(self) -> None:
        self._loading = threading.Lock()
        self._app: WSGIApplication | None = None

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with self._loading:
            if self._app is None:
                from webapp.web.pages import create_pages

                self._app = create_pages()
        return self._app(environ, start_response)
