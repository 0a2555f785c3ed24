"""What the user can say about a file, and what follows from its name."""

from dataclasses import dataclass, field
from pathlib import Path

from webapp.database.preferences import Preferences

TEXT_FORMATS = {
    "": "By the file's extension",
    "csv": "CSV",
    "tsv": "CSV with tabs",
    "json": "JSON",
    "jsonl": "JSON Lines",
    "text": "Text",
}
ENCODINGS = {
    "": "Automatic",
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8 for Excel (with a byte order mark)",
    "utf-16-le": "UTF-16",
    "windows-1252": "Western European (Windows)",
    "windows-1250": "Central European (Windows)",
    "windows-1251": "Cyrillic (Windows)",
    "windows-1253": "Greek (Windows)",
    "windows-1254": "Turkish (Windows)",
    "windows-1255": "Hebrew (Windows)",
    "windows-1256": "Arabic (Windows)",
    "windows-1257": "Baltic (Windows)",
    "windows-1258": "Vietnamese (Windows)",
    "cp874": "Thai (Windows)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GBK)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows)",
    "mac-roman": "Western European (old Mac)",
    "cp850": "Western European (DOS)",
}
SEPARATORS = {"": "Automatic", ",": "Comma", ";": "Semicolon", "tab": "Tab", "|": "Vertical bar"}
WHEN_CSV = {"format": ("", "csv", "tsv")}
NO_WORKBOOKS = "Workbooks can only be read. Write a .csv file, which every spreadsheet opens."

_EXTENSIONS = {".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_EXTENSIONS |= dict.fromkeys((".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"), "xlsx")


@dataclass(frozen=True)
class Options:
    """A blank one means: tell from the file."""

    format: str
    limits: Preferences
    encoding: str = ""
    separator: str = ""
    header_row: int | None = None
    sheet: str = ""
    notes: list[str] = field(default_factory=list)  # what was assumed or left out, for the run view


def format_by_name(path: Path) -> str:
    return _EXTENSIONS.get(path.suffix.lower(), "text")
