"""Just enough reading of SQL to part its statements and bind its values. The database does the real parsing."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from webapp.errors import Refusal, did_you_mean
from webapp.values import UNDEFINED, Object, as_text, counted, quoted

HOLE = "\0"  # stands where a {{ }} was typed

_COMMON = r"""(?P<gap>\s+|--[^\n]*|/\*.*?(?:\*/|\Z))|(?P<string>'(?:[^']|'')*+')|(?P<hole>\0)
    |(?P<place>\?[0-9]*|\$[0-9]+|(?<![\w:\]]):[^\W\d]\w*)"""
_REST = r"""|(?P<other>[\w$]+|.)"""
_TOKENS = {
    "sqlite": re.compile(_COMMON + r"""|(?P<quoted>"[^"]*"|`[^`]*`|\[[^\]]*\])""" + _REST, re.X | re.S),
    "postgresql": re.compile(
        _COMMON + r"""|(?P<quoted>"[^"]*"|[eE]'(?:[^'\\]|\\.|'')*+'|(?P<tag>\$\w*\$).*?(?P=tag))""" + _REST, re.X | re.S
    ),
}
_MAY_READ = re.compile(
    r"(?:\( )*(?:SELECT|WITH|VALUES|TABLE|SHOW|EXPLAIN(?!.*PRAGMA)|PRAGMA \w+(?:INFO|LIST))\b|PRAGMA USER_VERSION$"
)
_NO_VALUES = "/* no values */"
_EMPTY_IN = re.compile(rf"\b(NOT\s+)?IN\s*\(\s*{re.escape(_NO_VALUES)}\s*\)", re.IGNORECASE)
_TRANSACTION = {"BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT"}


class Query(NamedTuple):
    text: str  # with a HOLE for each value
    values: Sequence[Any] = ()


class Statement(NamedTuple):
    sql: str
    values: list[Any]
    words: str  # its first few, in capitals

    @property
    def may_only_read(self) -> bool:
        """Whether it is worth trying with writes forbidden. The database has the last word."""
        return bool(_MAY_READ.match(self.words))


class _Token(NamedTuple):
    kind: str
    text: str
    fills_in: bool  # it is all that stands in the brackets of an IN


def bind(query: Query, parameters: list[Any] | Object, dialect: str) -> list[Statement]:
    """The query's statements, with every value as a parameter in the dialect's own spelling."""
    parsed = _parse(query.text, dialect)
    binder = _Binder(query, parameters, dialect)
    places = [token.text for tokens, _ in parsed for token in tokens if token.kind == "place"]
    # In PostgreSQL, ? is an operator too.
    is_operator = dialect == "postgresql" and not (isinstance(parameters, list) and parameters and set(places) == {"?"})
    statements = [binder.statement(tokens, words, "?" if is_operator else "") for tokens, words in parsed]
    if isinstance(parameters, list) and binder.highest != len(parameters):
        raise binder.miscount()
    return statements


@lru_cache(64)
def _parse(text: str, dialect: str) -> list[tuple[list[_Token], str]]:
    statements = []
    for matches in _split(text, dialect):
        code = [match for match in matches if match.lastgroup != "gap"]
        words = [match[0].upper() for match in code]
        in_lists = {code[n] for n in range(2, len(code) - 1) if (*words[n - 2 : n], words[n + 1]) == ("IN", "(", ")")}
        if words and words[0] in _TRANSACTION:
            raise Refusal(f"Leave out {words[0]}. A query's statements already succeed or fail together.")
        if words:
            tokens = [_Token(match.lastgroup or "", match[0], match in in_lists) for match in matches]
            statements.append((tokens, " ".join(words[:8])))
    if not statements:
        raise Refusal("The query holds no statement.")
    return statements


def _split(text: str, dialect: str) -> Iterator[list[re.Match[str]]]:
    matches: list[re.Match[str]] = []
    start = 0
    for match in _TOKENS[dialect].finditer(text):
        # The body of a SQLite trigger has semicolons of its own.
        if match[0] == ";" and (
            dialect != "sqlite" or sqlite3.complete_statement(text[start : match.end()].replace(HOLE, "?"))
        ):
            yield matches
            matches, start = [], match.end()
        else:
            matches.append(match)
    yield matches


class _Binder:
    def __init__(self, query: Query, parameters: list[Any] | Object, dialect: str) -> None:
        self.highest = 0  # of the list's positions that were asked for
        self._holes = iter(query.values)
        self._parameters = parameters
        self._dialect = dialect
        self._values: list[Any] = []

    def statement(self, tokens: list[_Token], words: str, operator: str) -> Statement:
        self._values = []
        sql = "".join(token.text if token.text == operator else self._spell(token) for token in tokens)
        if self._dialect == "postgresql":  # which has no empty list, but has empty arrays
            sql = _EMPTY_IN.sub(lambda found: "<> ALL('{}')" if found[1] else "= ANY('{}')", sql)
        return Statement(sql, self._values, words)

    def miscount(self) -> Refusal:
        given = counted(len(self._parameters), "value")
        return Refusal(f"Parameters has {given}, but the query asks for {self.highest}. Give one for each ? or $1.")

    def _spell(self, token: _Token) -> str:
        if token.kind in ("hole", "place"):
            value = next(self._holes) if token.kind == "hole" else self._parameter(token.text)
            if token.fills_in and isinstance(value, list):
                return ", ".join(map(self._place, value)) or _NO_VALUES
            return self._place(value)
        if HOLE not in token.text:
            return token.text
        first, *literals = (token.text[1:-1] if token.kind == "string" else token.text).split(HOLE)
        texts = [as_text(next(self._holes)) for _ in literals]
        if token.kind == "gap":
            return " "
        if token.kind == "quoted":
            raise Refusal("A {{ }} stands for a value, so it cannot be part of a name. Put text in 'single quotes'.")
        # '%{{ word }}%' is one value.
        rest = (text + literal.replace("''", "'") for text, literal in zip(texts, literals, strict=True))
        return self._place(first.replace("''", "'") + "".join(rest))

    def _place(self, value: Any) -> str:
        self._values.append(None if value is UNDEFINED else value)
        return " ? " if self._dialect == "sqlite" else f" ${len(self._values)} "

    def _parameter(self, place: str) -> Any:
        if place.startswith(":"):
            names = self._parameters if isinstance(self._parameters, dict) else {}
            if place[1:] not in names:
                raise Refusal(f"Parameters has no value named {quoted(place[1:])}.{did_you_mean(place[1:], names)}")
            return names[place[1:]]
        if isinstance(self._parameters, dict):
            raise Refusal(f"The query has a {place}, but Parameters has names. Write :name, or give a list.")
        position = int(place[1:] or self.highest + 1)
        self.highest = max(self.highest, position)
        return self._parameters[position - 1] if 0 < position <= len(self._parameters) else None
