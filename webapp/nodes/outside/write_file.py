from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from webapp.engine.node import ERROR_PORT, OutsideNode, Problem, Touch
from webapp.engine.settings import Choice, LongText, Number
from webapp.engine.step import Step
from webapp.errors import Refusal
from webapp.nodes.outside.file_path import FilePath
from webapp.nodes.outside.files.options import (
    ENCODINGS,
    NO_WORKBOOKS,
    SEPARATORS,
    TEXT_FORMATS,
    WHEN_CSV,
    Options,
    format_by_name,
)
from webapp.values import Object, as_text


class WriteFile(OutsideNode):
    type = "write-file"
    title = "Write File"
    rank = 6
    icon = "file-output"
    keywords = "csv append save export log spreadsheet"
    hint = "Add the items to a CSV, JSON or text file, or replace it with them."

    path = FilePath(
        "File",
        "Its full path. Missing folders are made. ~ is your home folder.",
        required=True,
        placeholder="~/log.csv",
    )
    mode = Choice("Mode", {"append": "Add to the end", "replace": "Replace the file"})
    format = Choice("Format", TEXT_FORMATS, "An unknown extension means text.")
    text = LongText(
        "Text",
        "For a text file: what to write for each item. Blank means the item's text field, or else the whole item.",
        when={"format": ("", "text")},
    )
    new_fields = Choice(
        "New fields",
        {"fail": "Fail the item", "ignore": "Leave them out"},
        "What to do with fields that the CSV's header has no column for.",
        when={**WHEN_CSV, "mode": ("append",)},
        more=True,
    )
    header_row = Number(
        "Header row",
        "The line of an existing CSV that names the columns. Blank finds it.",
        least=1,
        whole=True,
        when={**WHEN_CSV, "mode": ("append",)},
        more=True,
    )
    separator = Choice("Separator", SEPARATORS, "Automatic follows the file, or uses commas.", when=WHEN_CSV, more=True)
    encoding = Choice("Encoding", ENCODINGS, "Automatic follows the file, or uses UTF-8.", more=True)

    def summary(self) -> str:
        return f"{'Add to' if self.mode == 'append' else 'Replace'} {as_text(self.typed('path'))}"

    def touches(self) -> Iterable[Touch]:
        return [Touch("file", f"{'adds to' if self.mode == 'append' else 'replaces'} {as_text(self.typed('path'))}")]

    def faults(self) -> Iterable[Problem]:
        if (path := self.fixed("path")) and self._format(path) == "xlsx":
            yield self.error(NO_WORKBOOKS, WriteFile.path)

    def run(self, step: Step) -> None:
        """All the items for a path are written when the first of them has its turn."""
        waiting: dict[Path, list[int]] = defaultdict(list)
        for index, (path, text) in enumerate(
            zip(step.column(WriteFile.path), step.column(WriteFile.text), strict=True)
        ):
            if not isinstance(path, Refusal) and not isinstance(text, Refusal):
                waiting[path].append(index)
            elif self._failure_ends_run(step, [index]):
                step.fail(step.items[index], path if isinstance(path, Refusal) else Refusal(text))
        unwritten: dict[int, Refusal] = {}

        def each(step: Step) -> None:
            path, _ = self.path, self.text  # either raises for an item that has none
            if path in waiting:
                unwritten.update(self._write(step, path, waiting.pop(path)))
            if step.index in unwritten:
                raise Refusal(str(unwritten[step.index]))
            step.pass_on()

        step.for_each(each)

    def _write(self, step: Step, path: Path, indexes: list[int]) -> dict[int, Refusal]:
        from webapp.nodes.outside.files.writing import Writing

        options = Options(self._format(path), step.run.limits, self.encoding, self.separator, self.header_row)
        values: list[Any] = [step.items[index].value for index in indexes]
        if options.format == "text":
            texts = step.column(WriteFile.text)
            values = [texts[index] for index in indexes] if self.has("text") else list(map(_own_text, values))
        writing = Writing(
            path,
            options,
            values,
            appends=self.mode == "append",
            drops_new_fields=self.new_fields == "ignore",
            all_or_none=self._failure_ends_run(step, indexes),
        )
        would = {"path": str(path), "mode": self.mode, "count": len(values), "first": values[:3]}
        try:
            unfit = step.outside.act(writing.perform, would=would)
        except Refusal as refusal:
            return dict.fromkeys(indexes, refusal)
        for note in options.notes:
            step.record.note(f"{path.name}: {note}")
        return {indexes[position]: refusal for position, refusal in unfit.items()}

    def _format(self, path: Path) -> str:
        return self.format or format_by_name(path)

    @staticmethod
    def _failure_ends_run(step: Step, indexes: list[int]) -> bool:
        """Then it is better to write nothing, as running again would write the other items twice."""
        return ERROR_PORT not in step.place.wires and not all(step.items[index].hold for index in indexes)


def _own_text(item: Object) -> Any:
    return item["text"] if "text" in item else item["value"] if list(item) == ["value"] else item
