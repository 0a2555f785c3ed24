"""Decides when each file of a folder gets its run.

It looks rather than being told by the system: that is the only way to see a file stop growing, it works on network
drives, and it treats a file that came while the app was closed like any other.
"""

import threading
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from webapp import clock
from webapp.durations import UNITS
from webapp.errors import Refusal
from webapp.memory.address import Address
from webapp.memory.collection import Claim, with_slack
from webapp.memory.store import Memory, by_hand, look_at
from webapp.nodes.guards.keys import stored_key
from webapp.nodes.triggers.folder_files import File, list_files, move
from webapp.nodes.triggers.listening import Listener, Start

LOOK_SECONDS = 1
FIRST_RETRY = 2
LONGEST_RETRY = UNITS["hour"]
RECHECK_SECONDS = 60  # of a handled file, whose run may since have been undone

_REMEMBERED = 5 * 365 * UNITS["day"]  # after it was last seen
_FILES_A_SECOND = 1_000  # a huge folder is looked at less often, so that it costs about 1% of a core


@dataclass(slots=True)
class _Patience:
    """When something is next tried."""

    until: float
    delay: float = FIRST_RETRY
    is_in_hand: bool = False

    def back_off(self, now: float) -> None:
        self.until, self.delay = now + self.delay, min(self.delay * 2, LONGEST_RETRY)


class FolderWatch(Listener):
    def __init__(self, address: Address, folder: Path, pattern: str, destination: Path | None, settle: float) -> None:
        self._address, self._folder, self._pattern = address, folder, pattern
        self._destination, self._settle = destination, settle
        self._files: dict[File, _Patience] = {}
        self._ready: deque[tuple[File, _Patience]] = deque()
        self._complaint = _Patience(0)  # about the folder itself
        self._looked = self._next_look = 0.0
        self._moving = threading.Lock()

    def poll(self, now: float) -> Start | None:
        if now < self._looked:  # the clock went back
            self._files = {file: patience for file, patience in self._files.items() if patience.is_in_hand}
            self._complaint, self._next_look = _Patience(0), now
        try:
            if not self._ready and now >= self._next_look:
                self._look(now)
            return self._next_start(now)
        except Refusal as refusal:
            return _failing(refusal)
        finally:
            self.due = now if self._ready else self._next_look

    def _look(self, now: float) -> None:
        self._looked, self._next_look = now, now + LOOK_SECONDS
        try:
            listed = list_files(self._folder, self._pattern)
        except Refusal:
            if now < self._complaint.until:
                return
            self._complaint.back_off(now)
            raise
        self._complaint = _Patience(0)
        self._files = {file: self._files.get(file) or _Patience(now + self._settle) for file in listed}
        self._next_look = now + max(LOOK_SECONDS, len(listed) / _FILES_A_SECOND)
        if ripe := [
            file for file, patience in self._files.items() if patience.until <= now and not patience.is_in_hand
        ]:
            self._queue(sorted(ripe, key=lambda file: (file.modified_ns, file.path)), now)

    def _queue(self, files: list[File], now: float) -> None:
        """Those that need a run or a move."""
        keys = list(map(_key, files))
        with by_hand("Folder") as memory:
            unseen = memory.collection(self._address).unseen(keys, _REMEMBERED)
        for file, key in zip(files, keys, strict=True):
            if key in unseen or self._destination:
                self._ready.append((file, self._files[file]))
            else:
                self._files[file].until = now + RECHECK_SECONDS

    def _next_start(self, now: float) -> Start | None:
        while self._ready:
            file, patience = self._ready.popleft()
            patience.back_off(now)  # for the case that one of these refuses
            if self._is_handled(file):
                self._put_away(file)
            elif file.is_unchanged() and not look_at(self._address).claims(_key(file)):
                return self._start(file, patience)
        return None

    def _start(self, file: File, patience: _Patience) -> Start:
        wait, key, item = patience.until - clock.now(), _key(file), file.item()

        def claim(memory: Memory) -> list[Claim]:
            files = memory.collection(self._address)
            is_wanted = files.unseen([key], _REMEMBERED) and file.is_unchanged()  # the turn may have been long coming
            return [files.claim(key, True, with_slack(_REMEMBERED))] if is_wanted else []

        def ended() -> None:
            try:
                if self._is_handled(file):
                    self._put_away(file)
            except Refusal:
                pass  # the next look meets it again, and reports it
            finally:
                patience.until, patience.is_in_hand = clock.now() + wait, False

        patience.is_in_hand = True
        return Start(item, claim, ended)

    def _is_handled(self, file: File) -> bool:
        return look_at(self._address).get(_key(file)) is not None

    def _put_away(self, file: File) -> None:
        """Only once it is remembered, so that a kill in between leaves just the move to be done."""
        with self._moving:
            if self._destination and file.is_unchanged():
                move(file, self._destination)


def _key(file: File) -> str:
    return stored_key(f"{file.path.encode(errors='backslashreplace').decode()} {file.size} {file.modified_ns}")


def _failing(refusal: Refusal) -> Start:
    """A run that fails at once, so that the trouble is shown, and announced, like any other."""

    def refuse(memory: Memory) -> NoReturn:
        raise refusal

    return Start([], refuse)
