from collections.abc import Iterable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from webapp.engine.node import OutsideNode, Touch
from webapp.engine.settings import Duration, Flag, Setting
from webapp.engine.step import Step
from webapp.errors import Refusal
from webapp.expressions.expression import Expression
from webapp.expressions.scope import Computed
from webapp.expressions.template import parse_template
from webapp.nodes.outside.databases.address import Database, Server, describe
from webapp.nodes.outside.databases.statements import HOLE, Query, bind
from webapp.values import UNDEFINED, Object, as_text

if TYPE_CHECKING:
    from webapp.nodes.outside.databases.session import Session


class QueryText(Setting[Query]):
    """SQL in which the value of a `{{ }}` is kept apart from the text."""

    widget = "lines"
    kind = "SQL"

    def parse(self, typed: Any) -> Computed:
        parsed = parse_template(
            as_text(typed).replace(HOLE, " "), lambda texts, values: Query(HOLE.join(texts), values)
        )
        if isinstance(parsed, Expression):
            raise Refusal("a {{ }} stands for a value, never for SQL. Type the statement itself.")
        return parsed

    def convert(self, value: Any) -> Query:
        return value if isinstance(value, Query) else Query(value)


class Parameters(Setting[list[Any] | Object]):
    widget = "value"
    kind = "list or mapping"

    def convert(self, value: Any) -> list[Any] | Object:
        if value is UNDEFINED:
            raise Refusal("it is undefined. Check the names in the expression.")
        return value if isinstance(value, list | dict) else [value]


class Sql(OutsideNode):
    type = "sql"
    title = "SQL"
    rank = 7
    icon = "database"
    keywords = "database postgres sqlite query"
    hint = "Read or change a SQLite file or a PostgreSQL database."
    gives = "One item for each row. A statement without result columns passes its input on."

    database = Database(
        "Database",
        "A SQLite file's path, or postgresql://user:password@host/name. Keep an address with a password in a secret.",
        required=True,
        placeholder="~/shop.db",
    )
    query = QueryText(
        "Query",
        "It runs once for each item. A {{ }} is sent as a value, so data can never change the statement.",
        required=True,
        placeholder="SELECT * FROM orders WHERE id > {{ input.id }}",
    )
    parameters = Parameters("Parameters", "A list for ? or $1 in the query, or a mapping for :name.", more=True)
    together = Flag("All rows as one item", "Gives one {rows, count}, also when no row is found.", more=True)
    timeout = Duration(
        "Timeout", "A query that takes longer is stopped.", default=120, least=0.01, most=86_400, more=True
    )

    def summary(self) -> str:
        return " ".join(as_text(self.typed("query")).split())

    def touches(self) -> Iterable[Touch]:
        return [Touch("database", describe(self.typed("database")))]

    def each(self, step: Step) -> None:
        from webapp.nodes.outside.databases.session import WouldWrite

        database = self.database
        session = step.outside.shared(f"sql {database!r} {hash(database)}", lambda: closing(_open(database, step)))
        statements = bind(self.query, self._parameters(), session.dialect)
        execute = partial(session.execute, statements, self.timeout, dry=step.run.dry)
        host = str(database) if isinstance(database, Server) else ""
        try:
            if not all(statement.may_only_read for statement in statements):
                raise WouldWrite
            rows = step.outside.read(partial(execute, read_only=True), host=host)
        except WouldWrite:
            would = {
                "database": str(database),
                "query": ";".join(statement.sql for statement in statements),
                "parameters": [value for statement in statements for value in statement.values],
            }
            rows = step.outside.act(partial(execute, read_only=False), would=would, host=host)
        if rows is None:
            step.pass_on()
        elif self.together:
            step.give({"rows": rows, "count": len(rows)})
        else:
            step.give_each(rows)

    def _parameters(self) -> list[Any] | Object:
        """A field that the item lacks is NULL, in a mapping as in a list."""
        typed, given = self.typed("parameters"), self.parameters
        return dict.fromkeys(typed) | given if isinstance(typed, dict) and isinstance(given, dict) else given or []


def _open(database: Path | Server, step: Step) -> "Session":
    if isinstance(database, Server):
        from webapp.nodes.outside.databases.postgres import PostgresSession

        return PostgresSession(database, step.run.limits)
    from webapp.nodes.outside.databases.sqlite import SqliteSession

    return SqliteSession(database, step.run.limits)
