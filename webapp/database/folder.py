"""Where things lie in the data folder."""

from functools import lru_cache
from pathlib import Path

from webapp.durable_files import OWNER_ONLY, drafting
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
    try:
        with drafting(path(name), OWNER_ONLY) as draft:
            draft.write_bytes(content)
    except OSError as error:
        raise Refusal(f"{path(name)} cannot be written: {error.strerror}.") from None
