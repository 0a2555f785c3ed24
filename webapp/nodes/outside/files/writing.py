"""Items as a file, or as more of one."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from webapp.errors import Refusal
from webapp.nodes.outside.files import delimited, disk
from webapp.nodes.outside.files.encoding import LINE_BREAK, codec_of, decode, mark_of
from webapp.nodes.outside.files.options import NO_WORKBOOKS, Options
from webapp.nodes.outside.files.reading import parse_json
from webapp.nodes.outside.files.table import read_table
from webapp.values import MIB, Object, as_text, quoted, to_json

_SAMPLE_BYTES = MIB // 4


@dataclass(frozen=True)
class Existing:
    """What an append must follow."""

    start: str  # enough of the text to hold its header
    codec: str
    newline: str
    ends_line: bool


@dataclass
class Writing:
    """One step's items for one path."""

    path: Path
    options: Options
    values: Sequence[Any]  # items, or for a text file their texts
    appends: bool
    drops_new_fields: bool
    all_or_none: bool

    def perform(self) -> dict[int, Refusal]:
        """Gives, by position, why some items did not fit the file. The others are written."""
        with disk.using(self.path, "written"), disk.turn_at(self.path):
            if self.options.format == "xlsx":
                raise Refusal(NO_WORKBOOKS)
            try:
                return self._write()
            except UnicodeEncodeError as error:
                raise Refusal(_lacks(error)) from None

    def _write(self) -> dict[int, Refusal]:
        existing = self._examine() if self.appends and self.path.exists() else None
        encoding = self.options.encoding
        if existing is None:
            disk.replace(self.path, mark_of(encoding) + self._new_text().encode(codec_of(encoding)))
        elif self.options.format == "json":
            disk.replace(self.path, self._longer_list(existing))
        else:
            return self._append(existing)
        return {}

    def _examine(self) -> Existing | None:
        """Reads no more than it must, so that appending to a long file stays quick. None if the file is empty."""
        with self.path.open("rb") as file:
            if not (sample := file.read(_SAMPLE_BYTES)):
                return None
            start, codec = decode(sample, self.options, whole=len(sample) < _SAMPLE_BYTES)
            if sample.isascii() and not to_json(self.values).isascii():
                while (sample := file.read(_SAMPLE_BYTES)) and sample.isascii():
                    pass  # the first other character shows the encoding
                codec = decode(sample, self.options, whole=False).codec
            file.seek(max(file.seek(0, os.SEEK_END) - 4, 0))
            ends_line = not start or file.read().endswith(("\n".encode(codec), "\r".encode(codec)))
        newline = LINE_BREAK.search(re.sub(r'"[^"]*"', "", start) if self._is_table else start)
        return Existing(start, codec, newline[0] if newline else self._usual_newline, ends_line)

    @property
    def _is_table(self) -> bool:
        return self.options.format in ("csv", "tsv")

    @property
    def _usual_newline(self) -> str:
        return "\r\n" if self._is_table else "\n"

    def _new_text(self) -> str:
        if self.options.format == "json":
            return f"[\n{self._elements()}\n]\n"
        if self._is_table:
            return "".join(self._new_table(delimited.separator_of("", self.options), self._usual_newline))
        if self.options.format == "text" and not self.appends and len(self.values) == 1:
            return as_text(self.values[0])  # the whole file, exactly
        return "".join(self._lines(self._usual_newline))

    def _elements(self) -> str:
        return ",\n".join(f"  {to_json(value)}" for value in self.values)

    def _longer_list(self, existing: Existing) -> bytes:
        data = disk.read(self.path, self.options.limits.read_mib)
        text, codec = decode(data, self.options)
        text = text if text.strip() else "[]"
        if not isinstance(earlier := parse_json(text), list):
            raise Refusal("It holds no list to add to. Set Mode to replace, or write a .jsonl file.")
        added = f"{',' if earlier else ''}\n{self._elements()}\n]\n".replace("\n", existing.newline)
        mark = "\ufeff" if data.startswith("\ufeff".encode(codec, "replace")) else ""
        return (mark + text.rstrip()[:-1].rstrip() + added).encode(codec)

    def _lines(self, newline: str) -> list[str]:
        if self.options.format == "jsonl":
            return [to_json(value) + newline for value in self.values]
        return [re.sub(r"\r?\n", newline, as_text(value).removesuffix("\n") + "\n") for value in self.values]

    def _new_table(self, separator: str, newline: str) -> list[str]:
        names = list(dict.fromkeys(chain.from_iterable(self.values)))
        rows = ([as_text(item.get(name)) for name in names] for item in self.values)
        return delimited.write_rows(chain([names], rows), separator, newline) if names else []

    def _append(self, existing: Existing) -> dict[int, Refusal]:
        causes: dict[int, str] = {}
        header = ""
        if self._is_table:
            separator = delimited.separator_of(existing.start, self.options)
            names = read_table(delimited.read_rows(existing.start, separator, whole=False), self.options).names
            if names:
                rows = (self._cells(item, names, causes, index) for index, item in enumerate(self.values))
                lines = delimited.write_rows(rows, separator, existing.newline)
            else:
                header, *lines = self._new_table(separator, existing.newline) or [""]
        else:
            lines = self._lines(existing.newline)
        content = []
        for index, line in enumerate(lines):
            try:
                if index not in causes:
                    content.append(line.encode(existing.codec))
            except UnicodeEncodeError as error:
                causes[index] = _lacks(error)
        if causes and self.all_or_none:
            raise Refusal(f"{causes[min(causes)]} Nothing was written.")
        if content:
            opening = ("" if existing.ends_line else existing.newline) + header
            disk.append(self.path, opening.encode(existing.codec) + b"".join(content))
        return {index: Refusal(f"The item does not fit {self.path}. {cause}") for index, cause in causes.items()}

    def _cells(self, item: Object, names: list[str], causes: dict[int, str], index: int) -> list[str]:
        fields = {name.strip(): value for name, value in item.items()}  # as the header's names are read
        cells = [as_text(fields.pop(name, None)) for name in names]
        if fields:
            cause = f"Its header has no column for {', '.join(map(quoted, list(fields)[:5]))}."
            if not self.drops_new_fields:
                causes[index] = f"{cause} Add that to the header, remove the field with Set, or change New fields."
            elif (note := f"{cause} That was left out.") not in self.options.notes[:50]:
                self.options.notes.append(note)
        return cells


def _lacks(error: UnicodeEncodeError) -> str:
    character = error.object[error.start].encode(errors="backslashreplace").decode()
    return f"Its encoding has no {quoted(character)}. Save the file as UTF-8."
