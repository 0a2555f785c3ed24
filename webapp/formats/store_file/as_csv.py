"""The CSV form, written so that a spreadsheet neither runs a cell nor changes one when it saves the file."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

import msgspec

from webapp.errors import Refusal, did_you_mean
from webapp.formats.store_file.record import Record
from webapp.nodes.outside.files.delimited import USUAL_SEPARATORS, read_rows
from webapp.nodes.outside.files.encoding import LINE_BREAK
from webapp.values import FORMATS, format_of, from_json, quoted, read_as, to_json, to_stored

COLUMNS = (
    "scope",
    "workflow",
    "workflowName",
    "instance",
    "collection",
    "key",
    "type",
    "value",
    "lastModified",
    "expires",
)

_REQUIRED = {"scope", "key", "value"}
_BY_SPELLING = {column.lower(): column for column in COLUMNS}
_HEADER_WITHIN = 10_000  # characters

_TRUTHS = "true|false|wahr|falsch|vrai|faux|verdadero|verdadeiro|vero|falso|waar|onwaar"
_MONTHS = (
    "jan|ene|gen|f[eé][bv]|m[aä]r|mrt|a[pvb]r|ma[yig]|mei|ju[nli]|giu|lug|aug|ago|aoû|se[pt]|o[cktu]t|nov|d[eéi][cz]"
)
# A spreadsheet may take these for a formula, a number, a truth value or a date.
_UNSAFE = re.compile(rf"""(?![^\W\d_]|[{{\["])|(?:{_TRUTHS})\Z|(?:{_MONTHS})\w{{0,7}}\W{{0,2}}\d""", re.IGNORECASE)
# It may change line breaks, control characters and a closing space, and begin a formula after a semicolon.
_NEEDS_ESCAPES = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]|;[\s\"]*[-=+@]|\s\Z")
_SAFE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,10}")  # longer ones are rounded, and 1.5 is a date in some countries


def write(batches: Iterable[list[Record]]) -> Iterator[bytes]:
    yield f"{','.join(COLUMNS)}\r\n".encode("utf-8-sig")  # without that mark, Excel does not read UTF-8
    for batch in batches:
        lines = io.StringIO()
        csv.writer(lines).writerows(map(_row, batch))
        yield lines.getvalue().encode()


def _row(record: Record) -> list[str | None]:
    text = bytes(record.value).decode()
    type = format_of(value := from_json(text))
    is_safe = type == "boolean" or (type == "number" and _SAFE_NUMBER.fullmatch(text))
    cell = text if is_safe else _protect(value if type == "text" else text)
    names = (record.workflow, record.workflow_name, record.instance, record.collection, str(record.key))
    return [record.scope, *map(_protect, names), type, cell, record.last_modified, record.expires]


def _protect(text: str | None) -> str:
    """An apostrophe goes before text that is not safe bare; after it may come the text as a JSON string."""
    if not text:
        return ""
    if _NEEDS_ESCAPES.search(text) or (text[0] in "'\"" and _UNSAFE.match(text)):
        return "'" + re.sub(r"[;\x7f-\x9f\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", to_json(text))
    return f"'{text}" if _UNSAFE.match(text) else text


def _unprotect(cell: str) -> str:
    if cell.startswith("'\""):
        with suppress(Refusal):
            return str(from_json(cell[1:]))
    return cell.removeprefix("'")


def read(text: str) -> Iterator[tuple[str, Record]]:
    """Each record with its place."""
    header_line, separator, header = _find_header(text)
    if above := header_line - 1:
        text = "\n" * above + LINE_BREAK.split(text, above)[-1]  # blanked, so that lines keep their numbers
    for line, row in islice(read_rows(text, separator), 1, None):
        try:
            record = _record(header, row)
        except Refusal as refusal:
            raise Refusal(f"Line {line:,}: {refusal}") from None
        yield f"Line {line:,}", record


def _find_header(text: str) -> tuple[int, str, list[str]]:
    """Its line, its separator and its columns. Spreadsheets save with other separators, and people add titles."""
    for number, line in enumerate(LINE_BREAK.split(text[:_HEADER_WITHIN]), 1):
        for separator in USUAL_SEPARATORS:
            names = [name.strip().strip('"').strip() for name in line.split(separator)]
            header = [_BY_SPELLING.get(re.sub(r"[\s_-]", "", name).lower(), name) for name in names]
            if _REQUIRED.issubset(header):
                _check_columns(number, [name for name in header if name])
                return number, separator, header
    raise Refusal("This is no file of entries: it is not JSON, and no line names the columns scope, key and value.")


def _check_columns(line: int, names: list[str]) -> None:
    """A stranger is ignored only if it stands in for none of ours: a misspelt `expires` would keep entries for ever."""
    for name in names:
        if name not in COLUMNS and not set(COLUMNS).issubset(names):
            advice = did_you_mean(name, COLUMNS) or " Remove it."
            raise Refusal(f"Line {line}: {quoted(name)} is not a column that entries have.{advice}")
        if names.count(name) > 1:
            raise Refusal(f"Line {line}: There are two columns named {quoted(name)}.")


def _record(header: list[str], row: list[str]) -> Record:
    if any(row[len(header) :]) or any(cell for name, cell in zip(header, row, strict=False) if not name):
        raise Refusal("It has a cell under no column. Text that holds the separator needs quotation marks around it.")
    cells = {name: _unprotect(cell) for name, cell in zip(header, row, strict=False)}
    if missing := _REQUIRED - cells.keys():
        raise Refusal(f"It ends before the column {quoted(min(missing))}. Is the file cut short?")
    type = cells.get("type", "").strip().lower() or "text"
    if type not in FORMATS:
        raise Refusal(f"{quoted(type)} is not a type. Use one of {', '.join(FORMATS)}.")
    return Record(
        scope=cells["scope"].strip().lower(),
        workflow=cells.get("workflow"),
        workflow_name=cells.get("workflowName"),
        instance=cells.get("instance"),
        collection=cells.get("collection"),
        key=cells["key"],
        value=msgspec.Raw(to_stored(read_as(type, cells["value"]))),
        last_modified=cells.get("lastModified"),
        expires=cells.get("expires"),
    )
