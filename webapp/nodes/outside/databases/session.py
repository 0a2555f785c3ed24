"""A run's connection to one database: what SQLite and PostgreSQL have in common."""

import base64
import math
import threading
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any, ClassVar

from webapp.database.preferences import RAISE_IT, Preferences
from webapp.errors import Refusal
from webapp.nodes.outside.databases.statements import Statement
from webapp.nodes.outside.files.table import distinct_names
from webapp.values import MIB, Object

Rows = list[Object] | None  # None for a statement without result columns


class WouldWrite(Refusal):
    """The database refused a statement because it was only allowed to read."""


class Session:
    """`execute` runs on a worker thread, and after Cancel it may still be running when `close` is called."""

    dialect: ClassVar[str]

    def __init__(self, limits: Preferences) -> None:
        self.limits = limits
        self.is_closed = False
        self._guard = threading.Lock()
        self._is_busy = False
        self._rows = self._bytes = 0

    def execute(self, statements: Sequence[Statement], seconds: float, *, read_only: bool, dry: bool) -> Rows:
        """Runs them as one transaction, and gives the rows of the last that has result columns."""
        with self._guard:
            if self.is_closed:
                return None
            self._is_busy = True
        self._rows = self._bytes = 0
        try:
            return self._execute(statements, seconds, read_only=read_only, dry=dry)
        except UnicodeError:
            raise Refusal("A value holds text that is not valid Unicode.") from None
        finally:
            with self._guard:
                self._is_busy = False
                if self.is_closed:
                    self._disconnect()

    def close(self) -> None:
        with self._guard:
            self.is_closed = True
            if self._is_busy:
                self._interrupt()
            else:
                self._disconnect()

    def count_row(self, size: int) -> None:
        self._rows += 1
        self._bytes += size
        if self._rows > self.limits.step_items:
            limit = f"{self.limits.step_items:,} rows, the limit for one step"
        elif self._bytes > self.limits.read_mib * MIB:
            limit = f"{self.limits.read_mib:,} MiB, the limit for one response"
        else:
            return
        raise Refusal(f"The query gives more than {limit}. Narrow it with WHERE or LIMIT. {RAISE_IT}")

    def _execute(self, statements: Sequence[Statement], seconds: float, *, read_only: bool, dry: bool) -> Rows:
        raise NotImplementedError

    def _interrupt(self) -> None:
        raise NotImplementedError

    def _disconnect(self) -> None:
        raise NotImplementedError


def too_slow(seconds: float) -> Refusal:
    return Refusal(f"The query took more than {seconds:g} s and was stopped. Narrow it, or raise Timeout.")


def as_items(columns: Iterable[str], rows: Iterable[Sequence[Any]]) -> list[Object]:
    names = distinct_names(columns)
    return [dict(zip(names, map(_exact, row), strict=True)) for row in rows]


def _exact(value: Any) -> Any:
    """A JSON value that loses nothing: what no JSON number can hold becomes text."""
    if value is None or isinstance(value, str | int | dict):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(Decimal(value))
    if isinstance(value, Decimal):
        if value.is_finite() and value == value.to_integral_value() and value.adjusted() < 1000:
            return int(value)
        return float(value) if value.is_finite() and Decimal(repr(float(value))) == value else format(value, "f")
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, list):
        return [_exact(inner) for inner in value]
    if isinstance(value, datetime) and value.tzinfo:
        return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
    return value.isoformat() if isinstance(value, date | time) else str(value)
