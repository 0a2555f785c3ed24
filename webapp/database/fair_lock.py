import threading
from collections import deque
from collections.abc import Callable

from webapp.clock import POLL_SECONDS


class FairLock:
    """A lock that is handed to its waiters in order of arrival."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._held = False
        self._waiters: deque[threading.Lock] = deque()

    def acquire(self, check: Callable[[], None]) -> None:
        """Calls `check` often while waiting, so that it can end the wait by raising."""
        with self._guard:
            if not self._held:
                self._held = True
                return
            waiter = threading.Lock()
            waiter.acquire()
            self._waiters.append(waiter)
        try:
            while not waiter.acquire(timeout=POLL_SECONDS * 4):
                check()
        except BaseException:
            with self._guard:
                if waiter in self._waiters:
                    self._waiters.remove(waiter)
                    raise
            self.release()  # it was handed over just as the wait ended
            raise

    def release(self) -> None:
        with self._guard:
            if self._waiters:
                self._waiters.popleft().release()
            else:
                self._held = False
