"""The files in a watched folder, and moving them out of it."""

import errno
import fnmatch
import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from webapp import clock
from webapp.durable_files import drafting
from webapp.errors import Refusal
from webapp.nodes.outside.file_path import keep_out_of_data_folder
from webapp.values import Object

# Hidden files, the locks of office programs, and downloads that are still under way.
_PASSING = re.compile(r"\.|~\$|.*\.(part|partial|crdownload|download|tmp)$", re.IGNORECASE | re.DOTALL)


class File(NamedTuple):
    """What a file is known by."""

    path: str
    size: int
    modified_ns: int

    def item(self) -> Object:
        if re.search("[\ud800-\udfff]", self.path):
            shown = self.path.encode(errors="replace").decode()
            raise Refusal(f"The name of the file {shown} is not valid text. Rename it.")
        modified = clock.iso(self.modified_ns / 1e9)
        return {"path": self.path, "name": Path(self.path).name, "size": self.size, "modified": modified}

    def is_unchanged(self) -> bool:
        try:
            status = Path(self.path).stat()
        except OSError:
            return False
        return (status.st_size, status.st_mtime_ns) == self[1:]


def list_files(folder: Path, patterns: str) -> list[File]:
    """Files that only pass through are left out, unless the pattern itself looks like one of them."""
    wanted = [
        (re.compile(fnmatch.translate(pattern), re.IGNORECASE), bool(_PASSING.match(pattern)))
        for pattern in map(str.strip, patterns.split(","))
    ]
    files = []
    try:
        keep_out_of_data_folder(folder)
        with os.scandir(folder) as entries:
            for entry in entries:
                is_passing = _PASSING.match(entry.name)
                if any(shape.match(entry.name) and (is_named or not is_passing) for shape, is_named in wanted):
                    files += _as_file(entry)
    except OSError as error:
        raise Refusal(f"The folder {folder} cannot be read: {error.strerror}. Create it, or choose another.") from None
    return files


def _as_file(entry: os.DirEntry[str]) -> list[File]:
    try:
        # On Windows, a listing keeps the size that a file had when it was opened for writing.
        status = os.stat(entry.path) if entry.is_file() else None  # noqa: PTH116
    except OSError:
        return []  # it went away meanwhile
    return [File(entry.path, status.st_size, status.st_mtime_ns)] if status else []


def move(file: File, folder: Path) -> None:
    """Never overwrites: a name that is taken gets a number."""
    source = Path(file.path)
    try:
        keep_out_of_data_folder(folder)
        folder.mkdir(parents=True, exist_ok=True)
        target = _reserve(folder, source)
        try:
            _move_over(source, target)
        except OSError:
            if source.exists() or not target.stat().st_size:
                target.unlink()
            raise
    except OSError as error:
        raise Refusal(
            f"{source} was handled, but cannot be moved to {folder}: {error.strerror}. Check that folder's rights."
        ) from None


def _move_over(source: Path, target: Path) -> None:
    """Not shutil.move, which deletes the file before its copy is on disk, and on Windows always copies here."""
    try:
        source.replace(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        import shutil

        with drafting(target) as draft:
            shutil.copyfile(source, draft)
        with suppress(OSError):  # not every drive keeps rights and times
            shutil.copystat(source, target)
        source.unlink()


def _reserve(folder: Path, source: Path) -> Path:
    for number in count(1):
        target = folder / (source.name if number == 1 else f"{source.stem} ({number}){source.suffix}")
        try:
            target.touch(exist_ok=False)
        except FileExistsError:
            continue
        break
    return target
