"""Replacing a file whole or not at all, so that neither a failure nor a power cut leaves half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

OWNER_ONLY = 0o600


@contextmanager
def drafting(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """Gives an empty file to fill, which is then synced and takes the place of `path`."""
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        draft.touch(mode, exist_ok=False)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
    sync_folder(path.parent)


def sync_folder(path: Path) -> None:
    with suppress(OSError):  # Windows and some network drives cannot
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
