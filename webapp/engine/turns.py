"""Run rule 3: runs of one workflow on one instance take turns, across threads and processes."""

import hashlib
import os
import time
from collections.abc import Callable

from webapp.database import folder
from webapp.database.fair_lock import FairLock
from webapp.errors import Refusal


class Turn:
    """It locks its file by descriptor, since a FileLock's bookkeeping would cost a quarter of a short run."""

    def __init__(self, workflow: str, instance: str) -> None:
        import filelock  # slow to import, and most commands run nothing

        self._lock, self._unlock = filelock.lock_descriptor, filelock.unlock_descriptor
        self._queue = FairLock()
        self._path = str(folder.path("locks", f"turn-{workflow}-{hashlib.sha256(instance.encode()).hexdigest()[:16]}"))
        self._descriptor: int | None = None

    def take(self, check: Callable[[], None]) -> None:
        self._queue.acquire(check)
        try:
            self._descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
            while not self._lock(self._descriptor, blocking=False):
                check()
                time.sleep(0.002)
        except BaseException as error:
            self._leave()
            if isinstance(error, OSError):
                raise Refusal(f"{self._path} cannot be written: {error.strerror}.") from None
            raise

    def end(self) -> None:
        assert self._descriptor is not None
        self._unlock(self._descriptor)  # closing is not enough while a child that is just starting shares it
        self._leave()

    def _leave(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None
        self._queue.release()


_turns: dict[tuple[object, str, str], Turn] = {}


def turn_for(workflow: str, instance: str) -> Turn:
    key = folder.path(), workflow, instance
    return _turns.get(key) or _turns.setdefault(key, Turn(workflow, instance))
