"""Runs that are held at a known point, so that tests can do something meanwhile."""

import threading
from concurrent.futures import Future

from tests.support.building import node
from webapp.engine.run import Run


class Gate:
    """An address of the site that answers only once it is opened."""

    def __init__(self, site):
        self.node = node("Gate", "http", url=f"{site.url}/gate")
        self.arrivals = []
        self._opened = threading.Event()
        self.open = self._opened.set
        site.routes["/gate"] = self._answer

    def _answer(self, call):
        self.arrivals.append(call)
        self._opened.wait(60)
        return {}


def started(workflow, *input, patience=None, **options):
    """A run on another thread, and the future of its outcome."""
    run, future = Run(workflow.plan, *input, **options), Future()

    def execute():
        try:
            future.set_result(run.execute(patience=patience))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=execute, daemon=True).start()
    return run, future
