"""SQL on a PostgreSQL server."""

import os
import ssl
import struct
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

from pg8000 import converters
from pg8000.core import scramp
from pg8000.exceptions import DatabaseError, InterfaceError
from pg8000.native import Connection

from webapp.database.preferences import Preferences
from webapp.errors import Refusal, Transient
from webapp.nodes.outside.databases.address import Server
from webapp.nodes.outside.databases.session import Rows, Session, WouldWrite, as_items, too_slow
from webapp.nodes.outside.databases.statements import Statement
from webapp.nodes.outside.network.trust import system_trust
from webapp.values import as_text, from_json

_GRACE_SECONDS = 5  # after the timeout, for the server to say that it stopped
_CANCEL_SECONDS = 2
_JSON = (converters.JSON, converters.JSONB)
_OUTSIDE_TRANSACTIONS = ("VACUUM", "CALL", "CREATE DATABASE", "DROP DATABASE")
_MAY_PASS = ("08", "40", "53", "57P")  # SQLSTATE: connection, deadlock, resources, shutdown
# The server's own spelling of these says more than pg8000's objects would.
_AS_TEXT = [
    oid
    for name, oid in vars(converters).items()
    if type(oid) is int and ("RANGE" in name or name in ("INTERVAL", "INET", "RECORD", "POINT"))
]
_SESSION = """SET DateStyle = ISO; SET IntervalStyle = iso_8601; SET bytea_output = hex; SET extra_float_digits = 3;
    SET standard_conforming_strings = on; SET client_encoding = UTF8"""
# Merely cancelling does nothing if it arrives between two statements.
_TERMINATE = """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE application_name = :name AND pid <> pg_backend_pid()"""


class _Link(Connection):  # type: ignore[misc]
    """pg8000 gathers a whole result before it returns, and discards the types of parameters. These hooks see both."""

    session: Session | None = None
    parameter_types: Sequence[int] = ()

    def handle_DATA_ROW(self, data: bytes, context: Any) -> None:
        if self.session:
            self.session.count_row(len(data))
        super().handle_DATA_ROW(data, context)

    def handle_PARAMETER_DESCRIPTION(self, data: bytes, context: Any) -> None:
        self.parameter_types = [oid for (oid,) in struct.iter_unpack("!I", data[2:])]


class PostgresSession(Session):
    dialect = "postgresql"

    def __init__(self, server: Server, limits: Preferences) -> None:
        super().__init__(limits)
        self._server = server
        self._link: _Link | None = None
        self._name = f"Scrubjay {os.urandom(6).hex()}"  # by which a second connection can end this one
        self._seconds = 0.0

    def _execute(self, statements: Sequence[Statement], seconds: float, *, read_only: bool, dry: bool) -> Rows:
        if any(statement.words.startswith("COPY") for statement in statements):
            raise Refusal("COPY is not supported. Use SELECT or INSERT, with Read File or Write File.")
        words = statements[0].words
        is_bare = len(statements) == 1 and (words.startswith(_OUTSIDE_TRANSACTIONS) or " CONCURRENTLY" in words)
        try:
            link = self._ready(seconds)
            try:
                if read_only or not is_bare:
                    link.run("BEGIN READ ONLY" if read_only else "BEGIN")
                results = [_run(link, statement) for statement in statements]
                if read_only or not is_bare:
                    link.run("ROLLBACK" if dry or self.is_closed else "COMMIT")
            except DatabaseError:
                with suppress(InterfaceError):  # the server's reason says more than the lost connection
                    link.run("ROLLBACK")
                raise
        except DatabaseError as error:
            raise self._refusal(error.args[0], seconds, read_only) from None
        except Refusal:
            self._disconnect()  # in the middle of a result
            raise
        except (InterfaceError, OSError) as error:
            self._disconnect()
            raise self._unreachable(error) from None
        except (ValueError, ArithmeticError) as error:
            self._disconnect()
            raise Refusal(f"A value cannot be converted: {error}. Select it as text, as in name::text.") from None
        return next((rows for rows in reversed(results) if rows is not None), None)

    def _ready(self, seconds: float) -> _Link:
        if seconds != self._seconds:
            self._disconnect()
        if self._link is None:
            link = self._link = self._connect(seconds + _GRACE_SECONDS)
            link.run(f"SET statement_timeout = {round(seconds * 1000)}; {_SESSION}")
            for oid in _AS_TEXT:
                link.register_in_adapter(oid, str)
            for oid in _JSON:
                link.register_in_adapter(oid, from_json)
            for oid in (converters.TIMESTAMP, converters.TIMESTAMPTZ):
                link.register_in_adapter(oid, _moment)
            for oid in (converters.INTERVAL_ARRAY, converters.INET_ARRAY):
                link.register_in_adapter(oid, converters.string_array_in)
            link.session, self._seconds = self, seconds
        return self._link

    def _connect(self, timeout: float) -> _Link:
        server = self._server
        security: ssl.SSLContext | bool | None = {"disable": False, "require": True}.get(server.sslmode)
        if server.sslmode.startswith("verify"):
            security = system_trust()
            if server.sslrootcert:
                try:
                    security = ssl.create_default_context(cafile=server.sslrootcert)
                except OSError:
                    raise Refusal(f"sslrootcert: {server.sslrootcert} is missing, or is no certificate.") from None
            security.check_hostname = server.sslmode == "verify-full"
        connect = partial(
            _Link,
            server.user,
            host=server.host,
            port=server.port,
            unix_sock=f"{server.host}/.s.PGSQL.{server.port}" if server.host.startswith("/") else None,
            database=server.database or None,
            password=server.password,
            ssl_context=security,
            timeout=timeout,
            application_name=self._name,
        )
        try:
            return connect()
        except ssl.SSLError as error:
            cause = getattr(error, "verify_message", None) or error.reason
            raise Refusal(f"No secure connection to {server}: {cause}. Check sslmode and sslrootcert.") from None
        except scramp.ScramException as error:
            raise Refusal(f"Signing in to {server} failed: {error}. Check the password.") from None
        except (KeyError, ValueError, struct.error):  # pg8000 trusts whatever answers to speak its protocol
            raise Refusal(f"What answers at {server} is not PostgreSQL. Check the host and the port.") from None

    def _refusal(self, fields: dict[str, str], seconds: float, read_only: bool) -> Refusal:
        code = fields.get("C", "")
        if code == "57014" and "timeout" in fields["M"]:
            return too_slow(seconds)
        said = " ".join(fields[part].rstrip(".") + "." for part in "MDH" if part in fields)  # message, detail, hint
        message = f"PostgreSQL at {self._server} refused: {said}"
        if code.startswith(_MAY_PASS):
            self._disconnect()
            return Transient(message)
        return WouldWrite(message) if code == "25006" and read_only else Refusal(message)

    def _unreachable(self, error: Exception) -> Refusal:
        cause = error.__cause__ or error
        message = f"PostgreSQL at {self._server} cannot be reached: {getattr(cause, 'strerror', None) or cause}."
        if "SSL" in str(cause):
            return Refusal(f"{message} Check sslmode in the address.")
        return Transient(f"{message} Check the address, and that it runs.", timed_out=isinstance(cause, TimeoutError))

    def _interrupt(self) -> None:
        if self._link:
            with suppress(DatabaseError, InterfaceError, OSError), self._connect(_CANCEL_SECONDS) as other:
                other.run(_TERMINATE, name=self._name)

    def _disconnect(self) -> None:
        link, self._link = self._link, None
        if link:
            with suppress(InterfaceError, OSError):
                link.close()


def _run(link: _Link, statement: Statement) -> Rows:
    name, columns, readers = link.prepare_statement(statement.sql, ())
    values = [_bound(value, oid) for value, oid in zip(statement.values, link.parameter_types, strict=False)]
    try:
        rows = link.execute_named(name, values, columns, readers, statement.sql).rows
    except DatabaseError:
        link.close_prepared_statement(name)
        raise
    link.close_prepared_statement(name)
    return as_items((column["name"] for column in columns), rows) if columns else None


def _moment(text: str) -> datetime | str:
    """What lies outside Python's years stays as the server spells it. pg8000 would drop a BC."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment
    return text


def _bound(value: Any, oid: int) -> str | None:
    if isinstance(value, list) and oid not in (*_JSON, converters.TEXT, converters.VARCHAR):
        return str(converters.array_out(value))
    return None if value is None else as_text(value)
