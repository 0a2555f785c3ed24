"""An HTML table as rows of named cells."""

from collections import Counter
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from webapp.errors import Refusal
from webapp.nodes.outside.markup.text import text_of
from webapp.values import Object

MAX_COLUMNS = 1000


def rows_of(table: LexborNode) -> list[Object]:
    """Cells stay text, so that an ID keeps its zeros. A column without a heading is named column1, column2 …"""
    rows = [(part.tag, _children(row, "td", "th")) for part in table.iter() for row in _children(part, "tr")]
    headings: list[list[str]] = []
    records: list[list[str]] = []
    for (part, cells), texts in zip(rows, _spread([cells for _, cells in rows]), strict=True):
        if not any(texts) or part == "tfoot":
            continue
        is_banner = len(cells) == 1 and len(texts) > 1 and _span(cells[0], "colspan") == len(texts)
        is_heading = part == "thead" or all(cell.tag == "th" or not text_of(cell) for cell in cells)
        if is_banner and not records and not headings:
            continue  # a title above the headings
        if is_heading and not records and not is_banner:
            headings.append(texts)
        elif texts not in headings:  # long tables repeat them
            records.append(texts)
    names = _names(headings, max(map(len, headings + records), default=0))
    return [dict(zip(names, texts + [""] * (len(names) - len(texts)), strict=True)) for texts in records]


def _children(element: LexborNode, *tags: str) -> list[LexborNode]:
    return [child for child in element.iter() if child.tag in tags]


def _span(cell: LexborNode, name: str) -> int:
    text = (cell.attributes.get(name) or "").strip()
    return max(int(text), 1) if text.isdecimal() and len(text) < 6 else 1


def _spread(rows: list[list[LexborNode]]) -> Iterator[list[str]]:
    """Repeats a merged cell's text in every place that it covers."""
    above: dict[int, tuple[str, int]] = {}  # by column: a text, and the last row that it reaches
    for number, cells in enumerate(rows):
        above = {column: merged for column, merged in above.items() if merged[1] >= number}
        column = 0
        for cell in cells:
            while column in above:
                column += 1
            end = column + _span(cell, "colspan")
            if end > MAX_COLUMNS:
                raise Refusal(f"The table has more than {MAX_COLUMNS:,} columns, which is the limit.")
            above |= dict.fromkeys(range(column, end), (text_of(cell), number + _span(cell, "rowspan") - 1))
        yield [above[column][0] if column in above else "" for column in range(max(above, default=-1) + 1)]


def _names(headings: list[list[str]], width: int) -> list[str]:
    names: dict[str, None] = {}
    uses: Counter[str] = Counter()
    for column in range(width):
        stacked = dict.fromkeys(texts[column] for texts in headings if column < len(texts))
        name = heading = " ".join(" ".join(stacked).split()) or f"column{column + 1}"
        while name in names:
            uses[heading] += 1
            name = f"{heading} {uses[heading] + 1}"
        names[name] = None
    return list(names)
