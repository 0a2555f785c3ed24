"""A file as items."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from webapp.database.preferences import RAISE_IT
from webapp.errors import Refusal
from webapp.nodes.outside.files import delimited, disk
from webapp.nodes.outside.files.encoding import decode
from webapp.nodes.outside.files.numbers import read_numbers
from webapp.nodes.outside.files.options import Options
from webapp.nodes.outside.files.table import read_table
from webapp.values import Object, as_item, from_json, to_stored

_ZIP = b"PK\x03\x04"
_LINE_BREAK = re.compile(r"\r\n?|\n")  # not splitlines, which also breaks at characters that JSON text may hold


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


def _numbered_items(data: bytes, options: Options) -> Iterator[tuple[int, Object]]:
    if options.format == "xlsx" or (options.format == "csv" and data.startswith(_ZIP)):
        from webapp.nodes.outside.files import workbook

        return read_table(workbook.read_rows(data, options), options, pad=True).items()
    text = decode(data, options).text
    if options.format == "text":
        return iter([(1, {"text": _LINE_BREAK.sub("\n", text)})])
    if options.format == "jsonl":
        lines = enumerate(_LINE_BREAK.split(text), 1)
        return ((number, as_item(parse_json(line, number))) for number, line in lines if line.strip())
    if options.format == "json":
        value = parse_json(text) if text.strip() else []
        return enumerate(map(as_item, value if isinstance(value, list) else [value]), 1)
    return read_table(delimited.read_rows(text, delimited.separator_of(text, options)), options).items()


def parse_json(text: str, first_line: int = 1) -> Any:
    try:
        value = from_json(text)
    except Refusal as refusal:
        position = re.search(r" \(byte (\d+)\)", cause := str(refusal))
        before = text.encode()[: int(position[1])].decode(errors="ignore") if position else text.rstrip()
        line = first_line + len(_LINE_BREAK.findall(before))
        advice = " If each line is a value, set Format to JSON Lines." if "trailing characters" in cause else ""
        raise Refusal(f"Line {line:,}: {cause.replace(position[0], '') if position else cause}{advice}") from None
    if len(text) > 200:  # anything shorter cannot be nested past the limit
        for item in value if isinstance(value, list) else [value]:
            to_stored(item)
    return value
