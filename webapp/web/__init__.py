"""The front door for browsers and programs."""

import threading
from functools import cache
from wsgiref.types import WSGIApplication

from webapp.web.door import Door

_loading = threading.Lock()


def create_app(port: int) -> WSGIApplication:
    return Door(lambda environ, start_response: load_pages()(environ, start_response), port)


def load_pages() -> WSGIApplication:
    """Flask and the screens are a third of a start, and webhooks and schedules need neither.

    Werkzeug must not be left for later too: two threads that import its parts at once may get half of one.
    """
    with _loading:
        return _pages()


@cache
def _pages() -> WSGIApplication:
    from webapp.web.pages import create_pages

    return create_pages()
