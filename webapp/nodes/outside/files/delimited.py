"""CSV text as rows of cells, and back."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from types import SimpleNamespace

from webapp.errors import Refusal
from webapp.nodes.outside.files.encoding import LINE_BREAK
from webapp.nodes.outside.files.formulas import guard_formula, unguard_formula
from webapp.nodes.outside.files.options import Options
from webapp.nodes.outside.files.table import SAMPLE_ROWS, Row
from webapp.values import quoted

USUAL_SEPARATORS = ",;\t|"
_DECLARATION = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n]|\Z)', re.IGNORECASE)
_SAMPLE_CHARACTERS = 256 * 1024

csv.field_size_limit(2**31 - 1)  # the limit on a file's size is the one that counts


def separator_of(text: str, options: Options) -> str:
    if options.separator:
        return options.separator.replace("tab", "\t")
    if declared := _DECLARATION.match(text):
        return declared[1]
    usual = "\t" if options.format == "tsv" else ","
    fits = {candidate: _fit(text[:_SAMPLE_CHARACTERS], candidate) for candidate in USUAL_SEPARATORS}
    best = [candidate for candidate, fit in fits.items() if fit == max(fits.values())]
    if len(best) == 1:
        return best[0]
    if fits[best[0]] == (0, 0) or (options.format == "tsv" and usual in best):
        return usual
    raise Refusal(f"Its columns could be separated by {' or by '.join(map(quoted, best))}. Choose under Separator.")


def _fit(sample: str, separator: str) -> tuple[int, int]:
    """How many of the first rows it splits into the same number of cells, and that number."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    widths: list[int] = []
    with suppress(csv.Error):  # the sample ends inside a cell, or the quotes belong to another separator
        for cells in islice((cells for cells in reader if "".join(cells).strip()), SAMPLE_ROWS):
            widths.append(len(cells))
    counts = Counter(width for width in widths if width > 1)
    if not counts or (widths[0] == 1 and widths[-1] == 1 and counts.total() * 2 <= len(widths)):
        return 0, 0  # one column, with this character in a few of its cells
    return max((count, width) for width, count in counts.items())


def read_rows(text: str, separator: str, *, whole: bool = True) -> Iterator[Row]:
    if declared := _DECLARATION.match(text):
        text = text[declared.end() :]
    first_line = LINE_BREAK.split(text[:_SAMPLE_CHARACTERS].lstrip(), 1)[0]
    is_spaced = first_line.count(separator) == first_line.count(separator + " ") > 0  # typed by hand: "a, b, c"
    has_guards = "'" in text or '="' in text
    lines = io.StringIO(text.removesuffix("\x1a"), newline="")  # DOS programs end a file with Ctrl-Z
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=is_spaced, strict=whole)
    line = 1
    try:
        for cells in reader:
            if "".join(cells).strip() or cells == [""]:  # "" is how a single column spells an empty cell
                yield line, list(map(unguard_formula, cells)) if has_guards else cells
            line = reader.line_num + 1
    except csv.Error:
        raise Refusal(
            f'Line {line:,} has a cell that opens with " and does not end with one. Inside such a cell, write " as "".'
        ) from None


def write_rows(rows: Iterable[Sequence[str]], separator: str, newline: str) -> list[str]:
    lines: list[str] = []
    sink = SimpleNamespace(write=lines.append)
    # With its own line ending, CRLF, the writer quotes both kinds of line break in a cell.
    plain = csv.writer(sink, delimiter=separator)
    quoting = csv.writer(sink, delimiter=separator, quoting=csv.QUOTE_ALL)
    foreign = re.compile(f"[{USUAL_SEPARATORS.replace(separator, '')}]")
    for cells in rows:
        # Unquoted, another separator could be taken for the file's own, and a formula could begin after it.
        writer = quoting if foreign.search("".join(cells)) else plain
        writer.writerow(map(guard_formula, cells))
    return [line[:-2] + newline for line in lines]
