"""The one source of time. Call it as `clock.now()`, so that tests can put a fake in its place."""

import time
from collections.abc import Callable
from datetime import UTC, datetime

POLL_SECONDS = 0.05

now: Callable[[], float] = time.time


def sleep(seconds: float, check: Callable[[], None]) -> None:
    """Waits, calling `check` often so that it can end the wait by raising."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        check()
        time.sleep(min(left, POLL_SECONDS))


def iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
