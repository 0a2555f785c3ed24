"""One writer beside many readers."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import peewee

from webapp.database import folder
from webapp.database.fair_lock import FairLock
from webapp.errors import Refusal

STORAGE_ERRORS = (sqlite3.Error, peewee.DatabaseError)

_WRITER_PRAGMAS = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;  -- macOS's plain fsync stops at the drive's cache
    PRAGMA journal_size_limit = 16777216;
    PRAGMA cache_size = -8192;
    PRAGMA busy_timeout = 0;  -- take_turn does the waiting, so that it can be cancelled
"""


def storage_refusal(error: Exception) -> Refusal:
    cause = str(error)
    if "malformed" in cause or "not a database" in cause:
        advice = "It is left as it is. Put a backup in its place with: scrubjay restore FILE"
    else:
        advice = "What was stored before is unharmed. Check that the disk has room and the folder may be written."
    return Refusal(f"The database {folder.path(folder.DATABASE)} cannot be used: {cause}. {advice}")


def _keep_waiting() -> None:
    pass


class Database(peewee.SqliteDatabase):
    """Queries go to the writer while their thread holds the write turn, else to a read-only connection."""

    def __init__(self) -> None:
        super().__init__(None)
        self._turn = FairLock()
        self._holder: int | None = None
        self._writer: sqlite3.Connection | None = None
        self._readers = threading.local()

    def connection(self) -> sqlite3.Connection:
        if self._holder == threading.get_ident():
            return self._writer_connection()
        reader: sqlite3.Connection | None = getattr(self._readers, "connection", None)
        if reader is None:
            reader = self._readers.connection = _connect("PRAGMA query_only = ON")
        return reader

    def cursor(self, named_cursor: Any = None) -> sqlite3.Cursor:
        return self.connection().cursor()

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> sqlite3.Cursor:
        """For the statements of every run: building one through the ORM costs twenty times as much as running it."""
        return self.connection().execute(sql, parameters)

    @property
    def has_turn(self) -> bool:
        return self._holder == threading.get_ident()

    def take_turn(self, check: Callable[[], None] = _keep_waiting) -> None:
        """Begins the one write transaction, after the threads and processes that came first."""
        self._turn.acquire(check)
        try:
            while not self._try_to_begin():
                check()
                time.sleep(0.001)
        except BaseException:
            self._turn.release()
            raise
        self._holder = threading.get_ident()

    def end_turn(self, *, keep: bool = True) -> None:
        writer = self._writer_connection()
        try:
            if keep:
                writer.execute("COMMIT")
        finally:
            try:
                writer.rollback()  # does nothing after a commit
            finally:
                self._holder = None
                self._turn.release()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A synced transaction, or part of the one that this thread is in."""
        if self.has_turn:
            yield
            return
        try:
            self.take_turn()
            try:
                yield
            except BaseException:
                self.end_turn(keep=False)
                raise
            self.end_turn()
        except STORAGE_ERRORS as error:
            raise storage_refusal(error) from error

    @contextmanager
    def alone(self) -> Iterator[sqlite3.Connection]:
        """The writer outside any transaction, for what SQLite allows only there: VACUUM, checkpoints, a restore."""
        self._turn.acquire(_keep_waiting)
        try:
            writer = self._writer_connection()
            writer.execute("PRAGMA busy_timeout = 60000")
            try:
                yield writer
            finally:
                writer.execute("PRAGMA busy_timeout = 0")
        except STORAGE_ERRORS as error:
            raise storage_refusal(error) from error
        finally:
            self._turn.release()

    def disconnect(self) -> None:
        if reader := getattr(self._readers, "connection", None):
            reader.close()
        self._readers = threading.local()
        self._turn.acquire(_keep_waiting)
        if self._writer:
            self._writer.close()
            self._writer = None
        self._turn.release()

    def _writer_connection(self) -> sqlite3.Connection:
        if self._writer is None:
            self._writer = _connect(_WRITER_PRAGMAS)
        return self._writer

    def _try_to_begin(self) -> bool:
        try:
            self._writer_connection().execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
            return False
        return True


def _connect(pragmas: str) -> sqlite3.Connection:
    connection = sqlite3.connect(folder.path(folder.DATABASE), 30, isolation_level=None, check_same_thread=False)
    connection.executescript(pragmas)
    return connection


db = Database()
