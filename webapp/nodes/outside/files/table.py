"""Rows of cells as items: finds the header, and names each cell by it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, dropwhile, islice, pairwise, takewhile
from statistics import median_high
from typing import Any, NamedTuple

from webapp.errors import Refusal
from webapp.nodes.outside.files.options import Options
from webapp.values import Object, as_text, counted, quoted

Row = tuple[int, list[Any]]  # its line in the file and its cells. Readers leave empty lines out

SAMPLE_ROWS = 60
_FIGURE = re.compile(r"[-+]?\d[\d.,:/ -]*")


class Table(NamedTuple):
    names: list[str]
    unnamed: list[str]  # the names that were made up for columns without a header
    rows: Iterator[Row]

    def items(self) -> Iterator[tuple[int, Object]]:
        """Each with its line. A column without a header appears only where it has a value."""
        names, width = self.names, len(self.names)
        for line, cells in self.rows:
            if len(cells) != width:
                if _extent(cells) > width:
                    raise Refusal(
                        f"Line {line:,} has {_extent(cells):,} cells, but the header has {width:,}. Put quotes around "
                        "a value that holds the separator, name every column, or set Separator and Header row."
                    )
                if cells == [""]:
                    continue
                cells = cells + [""] * (width - len(cells))
            item = dict(zip(names, cells, strict=False))
            for name in self.unnamed:
                if item[name] == "":
                    del item[name]
            yield line, item


def read_table(rows: Iterator[Row], options: Options, *, pad: bool = False) -> Table:
    """`pad` is for a sheet, where a cell beyond the header cannot come of a stray separator."""
    if options.header_row:
        rows = dropwhile(lambda row: row[0] < (options.header_row or 0), rows)
    sample = list(islice(rows, SAMPLE_ROWS))
    if options.header_row and (not sample or sample[0][0] != options.header_row):
        raise Refusal(f"Header row is {options.header_row:,}, but that line is empty.")
    if not sample:
        return Table([], [], rows)
    if options.header_row == 0:
        header, start = [f"column{n + 1}" for n in range(max(len(cells) for _, cells in sample))], 0
    else:
        start = 1 if options.header_row else _find_header(sample) + 1
        header = [as_text(cell).strip() for cell in sample[start - 1][1]]
    if start > 1:
        skipped = counted(start - 1, "line")
        options.notes.append(f"Line {sample[start - 1][0]} was taken as the header, and {skipped} above it left out.")
    rows = chain(sample[start:], rows)
    if pad:
        kept = list(rows)
        header += [""] * (max((len(cells) for _, cells in kept), default=0) - len(header))
        rows = iter(kept)
    names = distinct_names(header)
    return Table(names, [name for name, typed in zip(names, header, strict=True) if not typed], rows)


def distinct_names(header: Iterable[str]) -> list[str]:
    """A blank name becomes `column3`, and a repeated one `name_2`, so that no value hides another."""
    header = list(header)
    typed, last_number = set(header), dict[str, int]()
    names: dict[str, None] = {}
    for position, given in enumerate(header, 1):
        name = stem = given or f"column{position}"
        while name in names or (name != given and name in typed):
            last_number[stem] = last_number.get(stem, 1) + 1
            name = f"{stem}_{last_number[stem]}"
        names[name] = None
    return list(names)


def _find_header(sample: Sequence[Row]) -> int:
    """The first row that is as wide as the table. Whatever stands above it must clearly be a title."""
    usual = median_high(_extent(cells) for _, cells in sample[len(sample) // 2 :])
    named = next((_extent(cells) for _, cells in sample if _filled(cells) > 1 and _could_be_names(cells)), 1)
    index = next((index for index, (_, cells) in enumerate(sample) if _extent(cells) >= max(usual, named)), 0)
    if index == 0:
        return _find_single_header(sample) if max(usual, named) == 1 else 0
    above, cells, below = sample[:index], sample[index][1], sample[index + 1 :]
    rivals = [row for row in above if _filled(row[1]) > 1 and not as_text(row[1][0]).startswith("#")]
    if not _could_be_names(cells):
        if rivals:
            return sample.index(rivals[0])  # a header that leaves its last columns unnamed
        is_clear = _is_set_apart(sample, index)  # names such as years
    elif _is_set_apart(sample, index):
        is_clear = True
    else:
        # One column of "Smith, Jo" must not pass for two columns below a title.
        is_one_column = (len(cells) == 2 and cells[1].startswith(" ")) or not any(len(row[1]) > 1 for row in below)
        is_clear = not is_one_column and not any(_could_be_names(row[1]) for row in rivals)
    if not is_clear:
        raise _unsure((rivals or above)[0], sample[index])
    return index


def _find_single_header(sample: Sequence[Row]) -> int:
    """Above a single column, a title is as wide as the table."""
    comments = len(list(takewhile(lambda row: as_text(row[1][0]).startswith("# "), sample[:-1])))
    rival = comments or int(_is_set_apart(sample, 1))
    if rival and _could_be_names(sample[rival][1]):
        raise _unsure(sample[0], sample[rival])
    return 0


def _is_set_apart(sample: Sequence[Row], index: int) -> bool:
    """Whether empty lines come before this row, in a file that does not have them between all rows."""
    gaps = [later - earlier for (earlier, _), (later, _) in pairwise(sample[index - 1 :])]
    return bool(gaps) and gaps[0] > min(gaps[1:], default=1) == 1


def _unsure(*rows: Row) -> Refusal:
    first, second = (f"line {line} ({quoted(', '.join(map(as_text, cells[:4])))})" for line, cells in rows)
    return Refusal(f"The header could be {first} or {second}. Give its number under Header row, and check Separator.")


def _could_be_names(cells: Sequence[Any]) -> bool:
    return all(isinstance(cell, str) and not _FIGURE.fullmatch(cell.strip()) for cell in cells)


def _filled(cells: Sequence[Any]) -> int:
    return sum(1 for cell in cells if as_text(cell).strip())


def _extent(cells: Sequence[Any]) -> int:
    """How many cells there are up to the last that is filled."""
    return next((end for end in range(len(cells), 0, -1) if as_text(cells[end - 1]).strip()), 0)
