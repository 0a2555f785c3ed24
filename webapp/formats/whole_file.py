"""Writing an export or a backup, so that a failure never leaves half of one, nor spoils the one that was there."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from webapp.database import folder, vault
from webapp.durable_files import OWNER_ONLY, drafting
from webapp.errors import Refusal


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives an empty, owner-only file to fill, which is then synced and takes the place of `path`."""
    target = path.resolve()
    if target.parent == folder.path().resolve() and target.name.startswith((folder.DATABASE, vault.FILE)):
        raise Refusal(f"{path} is one of Scrubjay's own files. Choose another name.")
    if target.exists() and not target.is_file():
        raise Refusal(f"{path} is not an ordinary file. Choose another name.")
    try:
        with drafting(target, OWNER_ONLY) as draft:
            yield draft
    except OSError as error:
        raise Refusal(f"{path} cannot be written: {error.strerror}.") from None
