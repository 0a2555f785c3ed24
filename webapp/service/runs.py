"""Runs that go on in the background."""

import threading
import time

from webapp.engine.run import ACTIVE, Run


def start(run: Run) -> threading.Thread:
    thread = threading.Thread(target=run.execute, daemon=True)
    thread.start()
    return thread


def cancel_all(patience: float) -> None:
    """Waits a little for them to record that, and to hand back their claims."""
    deadline = time.monotonic() + patience
    while ACTIVE and time.monotonic() < deadline:
        for run in list(ACTIVE.values()):
            run.cancel()
        time.sleep(0.01)
