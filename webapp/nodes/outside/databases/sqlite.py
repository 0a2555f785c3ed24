"""SQL on a SQLite file."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from webapp.database.preferences import Preferences
from webapp.errors import Refusal, Transient
from webapp.nodes.outside.databases.session import Rows, Session, WouldWrite, as_items, too_slow
from webapp.nodes.outside.databases.statements import Statement
from webapp.nodes.outside.file_path import keep_out_of_data_folder
from webapp.values import MIB, quoted, to_json

LOCK_SECONDS = 5
_OUTSIDE_TRANSACTIONS = ("VACUUM", "PRAGMA", "ATTACH", "DETACH")


class SqliteSession(Session):
    dialect = "sqlite"

    def __init__(self, path: Path, limits: Preferences) -> None:
        super().__init__(limits)
        self._path = path
        self._connection: sqlite3.Connection | None = None

    def _execute(self, statements: Sequence[Statement], seconds: float, *, read_only: bool, dry: bool) -> Rows:
        deadline = time.monotonic() + seconds
        try:
            connection = self._connection or self._connect(creates=statements[0].words.startswith("CREATE"))
            connection.set_progress_handler(lambda: self.is_closed or time.monotonic() > deadline, 10_000)
            connection.execute(f"PRAGMA query_only = {read_only}")
            with connection:
                result = None
                for statement in statements:
                    if not (connection.in_transaction or statement.words.startswith(_OUTSIDE_TRANSACTIONS)):
                        connection.execute("BEGIN" if read_only else "BEGIN IMMEDIATE")
                    cursor = connection.execute(statement.sql, [_bound(value) for value in statement.values])
                    if cursor.description:
                        result = as_items((column[0] for column in cursor.description), self._counted(cursor))
                if self.is_closed:
                    connection.rollback()
                return result
        except sqlite3.Error as error:
            raise self._refusal(error, seconds, read_only) from None

    def _connect(self, *, creates: bool) -> sqlite3.Connection:
        keep_out_of_data_folder(self._path)
        try:
            if not creates and not self._path.is_file():
                raise Refusal(f"There is no database at {self._path}. Check the path. Only CREATE makes a new one.")
        except OSError as error:
            raise Refusal(f"{self._path} cannot be opened: {error.strerror}.") from None
        connection = sqlite3.connect(self._path, LOCK_SECONDS, isolation_level=None, check_same_thread=False)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, min(self.limits.read_mib * MIB, 2**31 - 1))
        connection.set_authorizer(_authorize)
        self._connection = connection
        return connection

    def _counted(self, cursor: sqlite3.Cursor) -> Iterator[Sequence[Any]]:
        try:
            for row in cursor:
                self.count_row(sum(len(value) if isinstance(value, str | bytes) else 8 for value in row))
                yield row
        finally:
            cursor.close()

    def _refusal(self, error: sqlite3.Error, seconds: float, read_only: bool) -> Refusal:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # absent where Python, not SQLite, objects
        if code == sqlite3.SQLITE_INTERRUPT:
            return too_slow(seconds)
        if code == sqlite3.SQLITE_BUSY:
            return Transient(f"{self._path} is locked by another program. Finish or close what is open there.")
        if code == sqlite3.SQLITE_AUTH:
            return Refusal("A query can open another file only by a typed path outside Scrubjay's own data folder.")
        fault = WouldWrite if code == sqlite3.SQLITE_READONLY and read_only else Refusal
        return fault(f"SQLite refused the query on {self._path}: {error}.")

    def _interrupt(self) -> None:
        """The progress handler sees that the session is closed."""

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()


def _authorize(action: int, name: str | None, *_: str | None) -> int:
    """ATTACH and VACUUM INTO open other files. SQLite gives the name only if it is a literal."""
    if action == sqlite3.SQLITE_ATTACH and name not in ("", ":memory:"):
        if name is None or name.startswith("file:"):
            return sqlite3.SQLITE_DENY
        keep_out_of_data_folder(Path(name))  # raising denies
    return sqlite3.SQLITE_OK


def _bound(value: Any) -> Any:
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise Refusal(f"{quoted(value)} is too large for SQLite, which would round it. Store it as text: String(…).")
    return to_json(value) if isinstance(value, dict | list) else value
