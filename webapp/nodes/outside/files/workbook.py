"""An XLSX sheet as rows of cells."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import date, datetime, time, timedelta
from itertools import islice
from typing import Any

import openpyxl

from webapp.database.preferences import RAISE_IT
from webapp.errors import Refusal, did_you_mean
from webapp.nodes.outside.files.options import Options
from webapp.nodes.outside.files.table import SAMPLE_ROWS, Row
from webapp.values import MIB, quoted

_BYTES_FOR_A_CELL = 10  # an empty cell takes no room in the file, but it does in memory
_MOST_ROWS = 1_048_576  # of the format
_MOST_TAGS_AT_ONCE = 500_000
_PARSED_PARTS = re.compile(r"worksheets/|sharedStrings|styles|workbook|Content_Types")
_END_OF_RECORD = re.compile(rb"</(?:\w+:)?(?:row|si)>")
_NEVER_CALCULATED = re.compile(rb"</f>(?:<v ?/>)?</c>")
_PADDED = re.compile(r"0(?:\\?[- ]|0)*0")  # a number format such as 00000 or 000-00-0000

warnings.filterwarnings("ignore", module="openpyxl")  # about what it would lose on saving, which we never do


def read_rows(data: bytes, options: Options) -> Iterator[Row]:
    try:
        _survey(data, options)
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        with closing(book):
            yield from _rows(_choose(book.worksheets, options), options.limits.read_mib)
    except Refusal:
        raise
    except Exception:  # for a damaged file, openpyxl lets through whatever its parsers raise
        raise Refusal(
            "It is damaged, has a password, or is no XLSX workbook. Save it again as XLSX or CSV, without a password."
        ) from None


def _survey(data: bytes, options: Options) -> None:
    """Before anything is parsed."""
    limit = options.limits.read_mib
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # zipfile unpacks no more of a part than its stated size.
        if sum(part.file_size for part in archive.infolist()) > limit * MIB:
            raise Refusal(f"Unpacked, it is larger than {limit:,} MiB, the limit for reading a file. {RAISE_IT}")
        for name in filter(_PARSED_PARTS.search, archive.namelist()):
            with archive.open(name) as part:
                tags = 0  # that the parser holds in memory together
                while chunk := part.read(MIB):
                    tags = 0 if _END_OF_RECORD.search(chunk) else tags + chunk.count(b"<")
                    if tags > _MOST_TAGS_AT_ONCE or b"<!ENTITY" in chunk:
                        raise Refusal(f"Its part {name} would take too much memory to read. Save the sheet as CSV.")
                    if _NEVER_CALCULATED.search(chunk):
                        options.notes.append("Some formulas have no result yet. Open and save it in a spreadsheet.")


def _choose(sheets: list[Any], options: Options) -> Any:
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs state them wrongly
    if options.sheet:
        by_title = {sheet.title.casefold(): sheet for sheet in sheets}
        if options.sheet.casefold() not in by_title:
            titles = [sheet.title for sheet in sheets]
            known = f"Its sheets are {', '.join(map(quoted, titles))}.{did_you_mean(options.sheet, titles)}"
            raise Refusal(f"It has no sheet {quoted(options.sheet)}. {known}")
        return by_title[options.sheet.casefold()]
    shown = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    if len(shown) == 1:
        return shown[0]
    chosen = max(shown, key=lambda sheet: _likeness_to_a_table(sheet, options.limits.read_mib))
    options.notes.append(f"Of its {len(shown)} sheets, {quoted(chosen.title)} was read. Name another under Sheet.")
    return chosen


def _likeness_to_a_table(sheet: Any, limit: int) -> int:
    """0 for an empty sheet, 1 for a single column such as a cover page, else 2."""
    return min(max((len(cells) for _, cells in islice(_rows(sheet, limit), SAMPLE_ROWS)), default=0), 2)


def _rows(sheet: Any, limit: int) -> Iterator[Row]:
    room, widest = limit * MIB, 0
    for line, row in enumerate(sheet.iter_rows(), 1):
        cells = ["" if cell.value is None else _value(cell) for cell in row]
        while cells and cells[-1] == "":
            cells.pop()
        widest = max(widest, len(cells))
        room -= max(len(row), widest if cells else 0) * _BYTES_FOR_A_CELL
        room -= sum(len(cell) for cell in cells if type(cell) is str)  # the file holds a repeated text only once
        if room < 0 or line > _MOST_ROWS:
            raise Refusal(
                f"By row {line:,} the sheet holds more than fits in {limit:,} MiB, the limit for reading a file. "
                f"Delete any stray cells far from the table. {RAISE_IT}"
            )
        if any(not isinstance(cell, str) or cell.strip() for cell in cells):
            yield line, cells


def _value(cell: Any) -> Any:
    value = cell.value
    if type(value) is float and value.is_integer() and abs(value) < 1e21:
        value = int(value)
    if type(value) is int and value >= 0 and _PADDED.fullmatch(cell.number_format):
        return str(value).zfill(cell.number_format.count("0"))
    if isinstance(value, datetime) and value.time() == time() and "h" not in cell.number_format.lower():
        value = value.date()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' if value.days < 0 else ''}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return value.isoformat() if isinstance(value, date | time) else value
