import io
import os
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest

from tests.support.building import line, node
from webapp.database import preferences

CLEAN = 'id,name,city\n007,Zoë Müller,"Paris, FR"\n12345678901234567890,Ann,Köln\n'
ITEMS = [
    {"id": "007", "name": "Zoë Müller", "city": "Paris, FR"},
    {"id": "12345678901234567890", "name": "Ann", "city": "Köln"},
]
SEMICOLONS = "id;name;city\n007;Zoë Müller;Paris, FR\n12345678901234567890;Ann;Köln\n"


@pytest.fixture
def reader(tmp_path):
    def reader(content, name="a.csv", **settings):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return line(node("Read", "read-file", path=str(tmp_path / name), **settings))

    return reader


def workbook(*rows, change=lambda sheet: None):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(saved)
    return saved.getvalue()


def with_sheet_xml(old, new):
    saved = io.BytesIO()
    source = zipfile.ZipFile(io.BytesIO(workbook(["id"], [1])))
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            archive.writestr(name, source.read(name).replace(old, new))
    return saved.getvalue()


SAVED_AS = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "bars": SEMICOLONS.replace(";", "|"),
    "declared separator": "sep=:\r\n" + SEMICOLONS.replace(";", ":"),
    "spaces after commas": CLEAN.replace(",", ", ").replace(",  ", ", "),
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "doubled lines": CLEAN.replace("\n", "\r\r\n"),
    "no last line break": CLEAN.rstrip(),
    "utf-8 mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "western windows": SEMICOLONS.encode("cp1252"),
    "empty rows": "\n,,\n" + CLEAN.replace("\n", "\n , ,\n\n"),
    "title": "Customers\n" + CLEAN,
    "title with a comma": "Customers, by city\n\n" + SEMICOLONS,
    "title padded by a spreadsheet": "Customers;;\nExported;2024-03-01;\n;;\n" + SEMICOLONS,
    "comments": "# made by a tool, version 2\n# for you\n" + CLEAN,
    "separator after each row": CLEAN.replace("\n", ",\n"),
    "empty first column": "".join(f",{row}\n" for row in CLEAN.splitlines()),
    "spaces around names": CLEAN.replace("id,name", " id ,name "),
    "zeros kept for excel": CLEAN.replace("007", '="007"'),
    "really a workbook": workbook(list(ITEMS[0]), *(list(item.values()) for item in ITEMS)),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_csv_gives_the_same_items_however_it_was_saved(reader, way):
    assert reader(SAVED_AS[way], "ORDERS.CSV").output() == ITEMS


@pytest.mark.parametrize(
    ("content", "items"),
    [
        ("", []),
        ("id,name\n", []),
        ("a,a,,a_2\n1,2,3,4\n", [{"a": "1", "a_3": "2", "column3": "3", "a_2": "4"}]),
        (",value\n0,x\n", [{"column1": "0", "value": "x"}]),
        ("id,name,\n1,Ann,late\n", [{"id": "1", "name": "Ann", "column3": "late"}]),
        ("a,b,c\n1\n2\n", [{"a": "1", "b": "", "c": ""}, {"a": "2", "b": "", "c": ""}]),
        ("Notes,\nid,note\n1,\n2,\n", [{"id": "1", "note": ""}, {"id": "2", "note": ""}]),
        ("Sales\n\nshop,2023\nEast,5\n", [{"shop": "East", "2023": "5"}]),
        ("id;price\n1;2,5\n", [{"id": "1", "price": "2,5"}]),
        ("tag\na;b\nc\nd\n", [{"tag": "a;b"}, {"tag": "c"}, {"tag": "d"}]),
        ('a,b\n"two\nlines","say ""hi"""\n', [{"a": "two\nlines", "b": 'say "hi"'}]),
        ("a\n" + "x" * 200_000, [{"a": "x" * 200_000}]),
    ],
    ids=range(12),
)
def test_odd_tables_lose_no_value(reader, content, items):
    assert reader(content).output() == items


@pytest.mark.parametrize(
    ("content", "cause", "settings", "first"),
    [
        ("a,b;c\n1,2;3\n", "Separator", {"separator": ";"}, {"a,b": "1,2", "c": "3"}),
        ("name\nSmith, Jo\nDoe, Al\n", "line 2", {"separator": "tab"}, {"name": "Smith, Jo"}),
        ("price\n1,5\n2,5\n", "Separator", {"separator": ";"}, {"price": "1,5"}),
        ("Report\n\nmail\na\nb\n", "Header row", {"header_row": 3}, {"mail": "a"}),
        ("# Report\n# Today\nmail\na\n", "Header row", {"header_row": 3}, {"mail": "a"}),
        ("By,Ann,\nid,a,b\n1,2,3\n", "Header row", {"header_row": 2}, {"id": "1", "a": "2", "b": "3"}),
        ("a\nМосква".encode("cp1251"), "Line 2 is not UTF-8", {"encoding": "windows-1251"}, {"a": "Москва"}),
        ("a\nŁódź".encode("cp1250"), "Encoding", {"encoding": "windows-1250"}, {"a": "Łódź"}),
        ("a\n東京".encode("cp932"), "Encoding", {"encoding": "cp932"}, {"a": "東京"}),
        ("a\nb".encode("utf-16-le"), "UTF-16", {"encoding": "utf-16-le"}, {"a": "b"}),
    ],
)
def test_an_ambiguous_file_is_refused_until_a_setting_settles_it(reader, content, cause, settings, first):
    assert cause in reader(content).failure()
    assert reader(content, **settings).output()[0] == first


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "a,b\n1,2\n1,2,3\n4,5\n6,7\n", "Line 3 has 3 cells"),
        ("a.csv", 'a,b\n1,2\n3,"open\n4,5\n', "Line 3 has a cell that opens"),
        ("a.csv", "a\nZoë\n".encode() + "Zoë".encode("cp1252"), "Line 3 is not UTF-8"),
        ("a.json", '[\n{"a": 1},\n{"a": NaN}]', "Line 3, near"),
        ("a.json", '{"a": 1}\n{"a": 2}', "JSON Lines"),
        ("a.json", "[" * 150 + "]" * 150, "nested"),
        ("a.jsonl", '{"a": 1}\n\n{"a": ', "Line 3"),
        ("a.xlsx", "id,name", "no XLSX workbook"),
        ("a.xlsx", with_sheet_xml(b"</sheetData>", b""), "damaged"),
    ],
    ids=range(9),
)
def test_a_broken_file_is_refused_with_its_name_and_the_place(reader, name, content, cause):
    message = reader(content, name).failure()
    assert cause in message and name in message


def test_what_was_assumed_is_noted(reader):
    flow = reader("Title\nname,sum\nZoë,1\nTotal,1\n".encode("cp1252"))
    assert len(flow.output()) == 2
    encoding, header, total = flow.step("Read").notes
    assert "Western European" in encoding and "Line 2 was taken as the header" in header and "total" in total


def test_a_file_without_a_header_gets_numbered_columns(reader):
    assert reader("1,2\n", header_row=0).output() == [{"column1": "1", "column2": "2"}]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1234.5", "-2", "", "1e3"], [1234.5, -2, None, 1000]),
        (["1.234,5", "1.000", "−3"], [1234.5, 1000, -3]),
        (["1,234.5", "1,000", "(2.5)", "7-"], [1234.5, 1000, -2.5, -7]),
        (["1\xa0234,5", "12345678901234567890"], [1234.5, 12345678901234567890]),
    ],
)
def test_number_columns_are_read_in_the_spelling_that_they_show(reader, cells, numbers):
    items = reader("id;n\n" + "".join(f"01;{cell}\n" for cell in cells), numbers=["n"]).output()
    assert items == [{"id": "01", "n": number} for number in numbers]


def test_a_doubtful_number_is_not_guessed(reader):
    assert "could be 1.234 or 1234" in reader("a;n\nx;1.234\n", numbers="n").failure()
    assert reader("a;n\nx;1.234\n", numbers="n", decimal=",").output()[0]["n"] == 1234
    assert "Line 2 has “n/a”" in reader("a;n\nx;n/a\n", numbers="n").failure()
    assert "Did you mean “price”" in reader("price\n1\n", numbers="prise").failure()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_and_text_are_read_exactly(reader, encoding):
    item, text = {"id": 12345678901234567890, "a": "é\u2028"}, '{"id": 12345678901234567890, "a": "é\u2028"}'
    assert reader(text.encode(encoding), "a.json").output() == [item]
    assert reader(f"[{text}, 2]".encode(encoding), "a.json").output() == [item, {"value": 2}]
    assert reader(f"{text}\r\n\r\n{text}".encode(encoding), "a.ndjson").output() == [item, item]
    assert reader(f"[\n{text}\n]".encode(encoding), "a.jsonl").output() == [item]
    assert reader("é\r\nb".encode(encoding), "a.log").output() == [{"text": "é\nb"}]


def test_a_workbook_keeps_types_dates_and_the_zeros_that_it_shows(reader):
    def pad(sheet):
        sheet["B4"].number_format = "00000"

    cells = [123, 4.0, -1.5, True, date(2024, 3, 1), datetime(2024, 3, 1), time(9, 30), timedelta(hours=26), None]
    content = workbook(["Title"], [], [None, *"abcdefghi"], [None, *cells], [], change=pad)
    expected = ["00123", 4, -1.5, True, "2024-03-01", "2024-03-01T00:00:00", "09:30:00", "26:00:00", ""]
    assert reader(content, "A.XLSX").output() == [dict(zip("abcdefghi", expected, strict=True))]
    long_id = with_sheet_xml(b"<v>1</v>", b"<v>12345678901234567891</v>")
    assert reader(long_id, "a.xlsx").output() == [{"id": 12345678901234567891}]


def test_the_first_sheet_with_a_table_is_read_unless_one_is_named(reader):
    def add_sheets(cover):
        for title in ("East", "West"):
            sheet = cover.parent.create_sheet(title)
            sheet.append(["shop", "n"])
            sheet.append([title, "=1+1"])

    content = workbook(["Read me"], change=add_sheets)
    flow = reader(content, "a.xlsx")
    assert flow.output() == [{"shop": "East", "n": ""}]
    formulas, sheets = flow.step("Read").notes
    assert "no result yet" in formulas and "“East” was read" in sheets
    assert reader(content, "a.xlsx", sheet="west").output()[0]["shop"] == "West"
    assert "“East”, “West”" in reader(content, "a.xlsx", sheet="North").failure()


def test_a_cell_in_the_far_corner_of_a_sheet_costs_little(reader):
    content = workbook(["id", "name"], [1, "Ann"], change=lambda sheet: sheet.cell(100_000, 16_384, "x"))
    assert reader(content, "a.xlsx", header_row=1).output()[0] == {"id": 1, "name": "Ann"}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (b" " * 7_000_000, "Unpacked, it is larger than 6 MiB"),
        (b"<row>" + b"<c/>" * 1_400_000 + b"</row>", "too much memory"),
        (b'<row><c r="XFD3"><v>1</v></c></row>' * 100, "stray cells"),
    ],
    ids=["large", "one endless row", "wide"],
)
def test_a_small_workbook_cannot_unpack_past_the_limit(reader, rows, cause):
    preferences.update({"read_mib": 6})
    content = with_sheet_xml(b"</sheetData>", rows + b"</sheetData>")
    assert len(content) < 50_000
    assert cause in reader(content, "a.xlsx").failure()


def test_limits_on_size_rows_and_cells_are_named(reader):
    preferences.update({"read_mib": 1, "step_items": 1000})
    assert "larger than 1 MiB" in reader("x" * 1_100_000).failure()
    assert "more than 1,000 rows" in reader("a\n" + "1\n" * 1001).failure()
    assert "more cells" in reader(",".join(f"c{n}" for n in range(1000)) + "\n1" * 500).failure()


def test_only_an_ordinary_file_outside_the_data_folder_is_read(tmp_path, data):
    flow = line(node("Read", "read-file", path="{{ input.path }}"))
    (tmp_path / "link").symlink_to(data)
    assert "does not exist" in flow.failure({"path": str(tmp_path / "none.csv")})
    assert "a folder" in flow.failure({"path": str(tmp_path)})
    assert "own data folder" in flow.failure({"path": str(tmp_path / "link" / "scrubjay.db")})
    assert "too long" in flow.failure({"path": str(tmp_path / ("x" * 300))})
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe")
        assert "a pipe" in flow.failure({"path": str(tmp_path / "pipe")})


def test_an_optional_file_may_be_missing(tmp_path):
    assert line(node("Read", "read-file", path=str(tmp_path / "none.csv"), optional=True)).output() == []


def test_a_dry_run_reads(reader):
    assert reader(CLEAN).output(dry=True) == ITEMS
