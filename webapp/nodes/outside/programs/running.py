"""Runs other programs, without a shell and within bounds of time and output."""

import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from subprocess import TimeoutExpired
from typing import IO, NamedTuple, Self

from webapp import clock
from webapp.database.preferences import RAISE_IT
from webapp.errors import Cancelled, Refusal, Transient
from webapp.nodes.outside.programs.process import Process, kill, start, tethered
from webapp.values import MIB, describe_size, quoted

_LAST_WORDS_SECONDS = 1  # what a program leaves running may keep its output open for good


class Finished(NamedTuple):
    code: int  # on Unix, negative for the signal that ended it
    stdout: str
    stderr: str


class Programs:
    """Leaving it kills whatever is still running, which is how Cancel reaches a program."""

    def __init__(self, most_bytes: int = MIB) -> None:
        self._most_bytes = most_bytes
        self._running: set[Process] = set()
        self._lock = threading.Lock()
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        with self._lock:
            self._is_closed = True
            for process in self._running:
                kill(process)

    def run(
        self,
        arguments: Sequence[str],
        *,
        timeout: float,
        stdin: str = "",
        folder: str = "",
        variables: Mapping[str, str] = {},
    ) -> Finished:
        with self._lock:
            if self._is_closed:
                raise Cancelled
            process = start(arguments, folder, variables)
            self._running.add(process)
        try:
            with tethered(process):
                return self._attend(process, quoted(arguments[0]), stdin, timeout)
        finally:
            with self._lock:
                self._running.remove(process)
                if process.poll() is None:
                    kill(process)

    def _attend(self, process: Process, name: str, stdin: str, timeout: float) -> Finished:
        assert process.stdin and process.stdout and process.stderr
        deadline = time.monotonic() + timeout
        threading.Thread(target=_feed, args=(process.stdin, stdin.encode()), daemon=True).start()
        out, err = _Reader(process.stdout, self._most_bytes), _Reader(process.stderr, self._most_bytes)
        while process.poll() is None and out.size + err.size <= self._most_bytes:
            if time.monotonic() > deadline:
                raise Transient(f"{name} timed out after {timeout:g} s and was stopped.", timed_out=True)
            if out.is_alive():
                out.join(clock.POLL_SECONDS)
            else:
                with suppress(TimeoutExpired):
                    process.wait(clock.POLL_SECONDS)
        if process.returncode is not None:
            deadline = time.monotonic() + _LAST_WORDS_SECONDS
            for reader in out, err:
                reader.join(max(deadline - time.monotonic(), 0))
        if out.size + err.size > self._most_bytes:
            raise Refusal(f"{name} wrote more than {describe_size(self._most_bytes)}, which is the limit. {RAISE_IT}")
        return Finished(process.wait(), out.text(), err.text())


class _Reader(threading.Thread):
    def __init__(self, pipe: IO[bytes], most_bytes: int) -> None:
        super().__init__(daemon=True)
        self.size = 0
        self._pipe, self._most_bytes = pipe, most_bytes
        self._chunks: list[bytes] = []
        self.start()

    def run(self) -> None:
        with self._pipe:
            while self.size <= self._most_bytes and (chunk := self._pipe.read(65_536)):
                self._chunks.append(chunk)
                self.size += len(chunk)

    def text(self) -> str:
        data = b"".join(self._chunks)
        try:
            return data.decode()
        except UnicodeDecodeError:
            return data.decode("oem" if sys.platform == "win32" else "utf-8", "replace")


def _feed(pipe: IO[bytes], data: bytes) -> None:
    left = memoryview(data)
    with suppress(OSError), pipe:  # a program need not read its input
        while left:
            left = left[pipe.write(left) :]
