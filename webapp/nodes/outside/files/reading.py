"""A file as items."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from webapp.database.preferences import RAISE_IT
from webapp.errors import Refusal
from webapp.nodes.outside.files import delimited, disk
from webapp.nodes.outside.files.encoding import LINE_BREAK, decode, line_after
from webapp.nodes.outside.files.numbers import read_numbers
from webapp.nodes.outside.files.options import Options
from webapp.nodes.outside.files.table import Table, read_table
from webapp.values import MAX_NESTING, MIB, Object, as_item, as_text, from_json, quoted, to_stored

_ZIP = b"PK\x03\x04"
_BYTES_FOR_A_CELL = 4  # a cell that a short row leaves out takes no room in the file, but it does in memory
_OFFSET = re.compile(r" \(byte (\d+)\)")
_TOTAL = re.compile(r"(grand )?(total|sum)s?:?", re.IGNORECASE)

Numbered = Iterator[tuple[int, Object]]  # items, each with its line


def read_items(path: Path, options: Options, numbers: Sequence[str], decimal: str, *, optional: bool) -> list[Object]:
    with disk.using(path, "read"):
        if optional and not path.exists():
            return []
        with disk.turn_at(path):
            data = disk.read(path, options.limits.read_mib)
        limit = options.limits.step_items
        rows = list(islice(_numbered_items(data, options), limit + 1))
        if len(rows) > limit:
            raise Refusal(f"It has more than {limit:,} rows, the limit for one step. {RAISE_IT}")
        for column in numbers:
            read_numbers(rows, column, decimal)
        return [item for _, item in rows]


def _numbered_items(data: bytes, options: Options) -> Numbered:
    if options.format == "xlsx" or (options.format == "csv" and data.startswith(_ZIP)):
        from webapp.nodes.outside.files import workbook

        return _table_items(read_table(workbook.read_rows(data, options), options, pad=True), options)
    text = decode(data, options).text
    if options.format == "text":
        return iter([(1, {"text": LINE_BREAK.sub("\n", text)})])
    if options.format == "jsonl" and not re.match(r"\s*\[\s*[\r\n]", text):  # else it is one list, despite its name
        lines = enumerate(io.StringIO(text, newline=""), 1)
        return ((number, as_item(parse_json(line, number))) for number, line in lines if line.strip())
    if options.format in ("json", "jsonl"):
        value = parse_json(text) if text.strip() else []
        return enumerate(map(as_item, value if isinstance(value, list) else [value]), 1)
    return _table_items(read_table(delimited.read_rows(text, delimited.separator_of(text, options)), options), options)


def _table_items(table: Table, options: Options) -> Numbered:
    limit, items = options.limits.read_mib, table.items()
    row = None
    for row in islice(items, limit * MIB // _BYTES_FOR_A_CELL // max(len(table.names), 1)):
        yield row
    if next(items, None):
        raise Refusal(f"It has more cells than fit in {limit:,} MiB, the limit for reading a file. {RAISE_IT}")
    if row and _TOTAL.fullmatch(as_text(next(iter(row[1].values()), "")).strip()):
        options.notes.append(
            f"Line {row[0]:,} looks like a total, and is an item like the others. A Filter can drop it."
        )


def parse_json(text: str, first_line: int = 1) -> Any:
    try:
        value = from_json(text)
    except Refusal as refusal:
        raise _placed(str(refusal), text, first_line) from None
    if len(text) > 2 * MAX_NESTING:
        for item in value if isinstance(value, list) else [value]:
            to_stored(item)  # refuses what is nested past the limit
    return value


def _placed(cause: str, text: str, first_line: int) -> Refusal:
    """Turns the parser's byte offset into a line."""
    offset = _OFFSET.search(cause)
    before = text.encode()[: int(offset[1])].decode(errors="ignore") if offset else text.rstrip()
    near = f", near {quoted(' '.join(text[max(len(before) - 20, 0) : len(before) + 20].split()))}" if offset else ""
    advice = " If each line is a value, set Format to JSON Lines." if "trailing characters" in cause else ""
    return Refusal(f"Line {first_line + line_after(before) - 1:,}{near}: {_OFFSET.sub('', cause)}{advice}")
