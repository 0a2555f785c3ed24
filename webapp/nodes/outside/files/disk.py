"""Reads and writes that are whole, synced, and take turns."""

import os
import shutil
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from webapp.database import processes
from webapp.database.preferences import RAISE_IT
from webapp.durable_files import drafting, sync_folder
from webapp.errors import Refusal, Transient
from webapp.nodes.outside.file_path import keep_out_of_data_folder
from webapp.values import MIB

_LOCKS = 64  # paths share them, so that lock files do not pile up


@contextmanager
def using(path: Path, verb: str) -> Iterator[None]:
    """Admits only an ordinary file, and puts its name in front of whatever goes wrong."""
    keep_out_of_data_folder(path)
    failed = f"{path} cannot be {verb}."
    try:
        if path.exists() and not stat.S_ISREG(path.stat().st_mode):  # a pipe or a device might never end
            raise Refusal(f"It is {'a folder' if path.is_dir() else 'a pipe or a device'}, not a file.")
        yield
    except Refusal as refusal:
        raise Refusal(f"{failed} {refusal}") from None
    except FileNotFoundError:
        raise Refusal(f"{failed} It does not exist. Check the path.") from None
    except PermissionError:
        fault = Transient if os.name == "nt" else Refusal  # there, a program that has a file open locks others out
        raise fault(f"{failed} Permission is denied. Check its rights, and close it in other programs.") from None
    except OSError as error:
        raise Refusal(f"{failed} {error.strerror}.") from None


@contextmanager
def turn_at(path: Path) -> Iterator[None]:
    """Keeps other runs, of any process, away from the file."""
    number = zlib.crc32(os.fsencode(os.path.realpath(path).casefold())) % _LOCKS
    with processes.file_lock(f"file-{number}").acquire(poll_interval=0.002):
        yield


def read(path: Path, limit: int) -> bytes:
    if path.stat().st_size > limit * MIB:
        raise Refusal(f"It is larger than {limit:,} MiB, the limit for reading a file. {RAISE_IT}")
    return path.read_bytes()


def replace(path: Path, content: bytes) -> None:
    """Whole or not at all. A link stays a link, and the file keeps its permissions."""
    path = Path(os.path.realpath(path))
    _make_folder(path.parent)
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError
    with drafting(path) as draft:
        with suppress(OSError):  # it is new, or on a drive without permissions
            shutil.copymode(path, draft)
        draft.write_bytes(content)


def append(path: Path, content: bytes) -> None:
    """Adds to a file that exists. If that fails, the file is cut back to what it was."""
    with path.open("ab", buffering=0) as file:
        size, rest = file.tell(), memoryview(content)
        try:
            while rest:
                rest = rest[file.write(rest) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size)
            raise


def _make_folder(path: Path) -> None:
    if not path.exists() and path != path.parent:
        _make_folder(path.parent)
        path.mkdir(exist_ok=True)
        sync_folder(path.parent)
