import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from webapp import clock
from webapp.engine.node import Problem, Touch
from webapp.engine.settings import PlainText
from webapp.engine.workflows import Saved
from webapp.errors import Refusal
from webapp.memory.address import DEFAULT_INSTANCE, TRIGGER_STATE, locate
from webapp.nodes.outside.file_path import expanded
from webapp.nodes.triggers.folder_files import File, list_files
from webapp.nodes.triggers.folder_watch import FolderWatch
from webapp.nodes.triggers.listening import Listener, ListeningTrigger
from webapp.nodes.triggers.plain_times import Every
from webapp.values import Object


class Folder(ListeningTrigger):
    type = "folder"
    title = "Folder"
    rank = 4
    icon = "folder-input"
    keywords = "directory watch"
    hint = "Start once for each file that is put in a folder."
    gives = "`{path, name, size, modified}`. Run by hand, it gives the newest file, and neither remembers nor moves it."

    path = PlainText("Folder", "Folders inside it are not watched.", required=True, placeholder="~/Downloads")
    pattern = PlainText("Files named", "One pattern, or several with commas.", default="*", placeholder="*.csv, *.xlsx")
    move_to = PlainText(
        "Then move it to", "A whole path, or a name for a folder inside the watched one.", placeholder="Done"
    )
    settle = Every("Wait until unchanged for", "Raise it if files arrive with long pauses.", default=2, more=True)
    instance = PlainText(
        "Instance", "The instance that it runs for.", default=DEFAULT_INSTANCE, suggest="instances", more=True
    )

    @property
    def watched(self) -> Path:
        return expanded(self.path.strip())

    @property
    def destination(self) -> Path | None:
        return self.watched / expanded(self.move_to.strip()) if self.move_to else None

    def summary(self) -> str:
        return self.path if self.pattern == "*" else f"{self.pattern} in {self.path}"

    def touches(self) -> Iterable[Touch]:
        return (Touch("file", path) for path in (self.path, self.move_to) if path)

    def faults(self) -> Iterable[Problem]:
        if not self.watched.is_absolute() or "\0" in self.path:
            yield self.error("Folder: give its whole path, such as ~/Downloads.", Folder.path)
        elif self.destination and ("\0" in self.move_to or _is_same(self.destination, self.watched)):
            yield self.error("Then move it to: choose a folder other than the watched one.", Folder.move_to)

    def example(self) -> Object:
        with suppress(Refusal):
            if self.path and (files := list_files(self.watched, self.pattern)):
                return max(files, key=lambda file: file.modified_ns).item()
        return File(str(self.watched / "example.txt"), 0, int(clock.now() * 1e9)).item()

    def instance_names(self, existing: Sequence[str]) -> Sequence[str]:
        return [self.instance]

    def listener(self, workflow: Saved, instance: str) -> Listener:
        # Numbered and not named, so that renaming the node keeps its memory, and two on one folder each get every file.
        nodes = (place.node for place in workflow.plan.triggers)
        twins = [node for node in nodes if isinstance(node, Folder) and node.watched == self.watched]
        address = locate(TRIGGER_STATE, f"folder-{twins.index(self) + 1}", workflow=workflow.id, instance=instance)
        return FolderWatch(address, self.watched, self.pattern, self.destination, self.settle)


def _is_same(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)
