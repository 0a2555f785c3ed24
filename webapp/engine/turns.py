"""Run rule 3: runs of one workflow on one instance take turns, across threads and processes."""

import hashlib
import time
from collections.abc import Callable

from webapp.database import folder, processes
from webapp.database.fair_lock import FairLock


class Turn:
    def __init__(self, workflow: str, instance: str) -> None:
        self._queue = FairLock()
        self._file = processes.file_lock(f"turn-{workflow}-{hashlib.sha256(instance.encode()).hexdigest()[:16]}")

    def take(self, check: Callable[[], None]) -> None:
        self._queue.acquire(check)
        try:
            while not processes.try_to_lock(self._file):
                check()
                time.sleep(0.002)
        except BaseException:
            self._queue.release()
            raise

    def end(self) -> None:
        self._file.release()
        self._queue.release()


_turns: dict[tuple[object, str, str], Turn] = {}


def turn_for(workflow: str, instance: str) -> Turn:
    key = folder.path(), workflow, instance
    return _turns.get(key) or _turns.setdefault(key, Turn(workflow, instance))
