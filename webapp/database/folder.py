"""Where things lie in the data folder."""

import os
from functools import lru_cache
from pathlib import Path

from webapp.errors import Refusal

DATABASE = "scrubjay.db"

_root = Path()


def use(root: Path) -> None:
    global _root
    _root = root.expanduser().absolute()
    path.cache_clear()
    try:
        _root.mkdir(parents=True, exist_ok=True)
        if _root.stat().st_mode & 0o077:
            _root.chmod(0o700)
        path("locks").mkdir(exist_ok=True)
    except OSError as error:
        raise Refusal(f"The data folder {_root} cannot be used: {error.strerror}.") from None


@lru_cache(64)
def path(*names: str) -> Path:
    return _root.joinpath(*names)


def write_private(name: str, content: bytes) -> None:
    """Replaces a file whole or not at all, synced, and readable by its owner alone."""
    import tempfile

    try:
        descriptor, draft = tempfile.mkstemp(dir=_root, prefix=f".{name}.")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(descriptor)
            Path(draft).replace(path(name))
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise Refusal(f"{path(name)} cannot be written: {error.strerror}.") from None
