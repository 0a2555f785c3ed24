"""Launching and quitting the app. One at a time runs on a data folder."""

import contextlib
import gc
import threading
import time
from collections.abc import Callable
from typing import Any

from webapp.database import processes, vault
from webapp.engine import retention
from webapp.errors import Refusal
from webapp.service import runs, server
from webapp.service.housekeeping import keep_house
from webapp.service.listeners import Listeners

DEFAULT_PORT = 8347

stopping = threading.Event()  # setting it quits the app


def origin(port: int | None = None) -> str:
    return f"http://{server.HOST}:{port or processes.last_app().port or DEFAULT_PORT}"


def serve(port: int | None, make_app: Callable[[int], Any], announce: Callable[[str], None]) -> None:
    """Runs until told to quit. `announce` is given the address once it answers, or that of the app already running."""
    only_app = processes.file_lock("app")
    if not processes.try_to_lock(only_app):
        announce(_address_of_first())
        return
    retention.recover()
    usual_port = processes.last_app().port or DEFAULT_PORT
    http = server.listen(usual_port if port is None else port, make_app)
    gc.freeze()  # or the collector would keep looking through all of the code
    processes.become_app(int(http.bind_addr[1]))
    listeners = Listeners()
    try:
        threading.Thread(target=http.serve, daemon=True).start()
        threading.Thread(target=keep_house, args=(stopping,), daemon=True).start()
        threading.Thread(target=listeners.listen, args=(stopping,), daemon=True).start()
        announce(_address())
        with contextlib.suppress(KeyboardInterrupt):
            while not stopping.wait(1):  # Windows delivers Ctrl-C only between waits
                pass
    finally:
        stopping.set()
        listeners.close()
        runs.cancel_all(patience=3)
        http.stop()
        only_app.release()


def _address() -> str:
    return f"{origin()}/?token={vault.read().token}"


def _address_of_first() -> str:
    for _ in range(200):  # it may be starting too
        if processes.is_alive(processes.last_app().process):
            return _address()
        time.sleep(0.05)
    raise Refusal("Another Scrubjay is using this data folder, and does not answer. End it, and try again.")
