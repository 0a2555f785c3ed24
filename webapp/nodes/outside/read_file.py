from collections.abc import Iterable

from webapp.engine.node import OutsideNode, Touch
from webapp.engine.settings import Choice, Flag, Number, Text, Values
from webapp.engine.step import Step
from webapp.nodes.outside.file_path import FilePath
from webapp.nodes.outside.files.options import ENCODINGS, SEPARATORS, TEXT_FORMATS, WHEN_CSV, Options, format_by_name
from webapp.values import Object, as_text

_TABLES = {"format": ("", "csv", "tsv", "xlsx")}


class ReadFile(OutsideNode):
    type = "read-file"
    title = "Read File"
    rank = 5
    icon = "file-input"
    keywords = "csv excel xlsx spreadsheet json import load"
    hint = "Read the rows of a CSV, Excel or JSON file, or a file's text."
    gives = "One item for each row, named by the header. A text file gives one `{text}`."

    path = FilePath("File", "Its full path. ~ is your home folder.", required=True, placeholder="~/orders.csv")
    format = Choice("Format", {**TEXT_FORMATS, "xlsx": "Excel (XLSX)"}, "An unknown extension means text.")
    numbers = Values(
        "Number columns",
        "CSV cells are text, so that IDs keep their zeros. Name the columns to sort or calculate with.",
        when=_TABLES,
    )
    decimal = Choice(
        "Decimal mark",
        {"": "Automatic", ".": "Point: 1,234.5", ",": "Comma: 1.234,5"},
        "Of the number columns.",
        when=_TABLES,
        more=True,
    )
    sheet = Text("Sheet", "Blank means the first that holds a table.", when={"format": ("", "xlsx")}, more=True)
    header_row = Number(
        "Header row",
        "The line that names the columns, or 0 if none does. Blank finds it, also below a title.",
        least=0,
        whole=True,
        when=_TABLES,
        more=True,
    )
    separator = Choice("Separator", SEPARATORS, "What stands between the cells of a CSV.", when=WHEN_CSV, more=True)
    encoding = Choice("Encoding", ENCODINGS, "Choose one if letters come out wrong.", more=True)
    optional = Flag("The file may be missing", "A missing file then gives no items, and does not fail.", more=True)

    def summary(self) -> str:
        return as_text(self.typed("path"))

    def touches(self) -> Iterable[Touch]:
        return [Touch("file", f"reads {self.summary()}")]

    def each(self, step: Step) -> None:
        from webapp.nodes.outside.files.reading import read_items

        path, optional = self.path, self.optional
        numbers, decimal = [as_text(name).strip() for name in self.numbers], self.decimal
        format = self.format or format_by_name(path)
        options = Options(format, step.run.limits, self.encoding, self.separator, self.header_row, self.sheet)

        def read() -> list[Object]:
            return read_items(path, options, numbers, decimal, optional=optional)

        step.give_each(step.outside.read(read))
        for note in options.notes:
            step.record.note(f"{path.name}: {note}")
