"""A setting that names a file or a folder."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from webapp.database import folder
from webapp.engine.settings import Setting
from webapp.errors import Refusal
from webapp.values import UNDEFINED, as_text, quoted

_SLASH = re.compile(r"[/\\]")
_UPWARD = re.compile(r"\.\.[. ]*")  # Windows ignores dots and spaces at the end of a name


class FilePath(Setting[Path]):
    """An absolute Path, with `~` expanded. None if blank."""

    kind = "path"

    def join(self, literals: Sequence[str], values: Sequence[Any]) -> Any:
        return join_path(literals, values)

    def convert(self, value: Any) -> Path:
        return as_path(value)


def join_path(literals: Sequence[str], values: Sequence[Any]) -> str:
    """Data may name files and folders below the folder typed before it, and nothing else."""
    path = literals[0]
    for value, literal in zip(values, literals[1:], strict=True):
        text = as_text(value)
        if value is None or value is UNDEFINED or not (path or text):
            raise Refusal(f"a {{{{ }}}} in it gave {quoted(value)}. Check the field's name.")
        # Typed text next to the value can complete a "..", so the names are judged whole.
        names = _SLASH.split(_SLASH.split(path)[-1] + text + _SLASH.split(literal)[0])
        starts_afresh = (len(names) > 1 and not names[0]) or (os.name == "nt" and ":" in text)
        if any(map(_UPWARD.fullmatch, names)) or (path and starts_afresh):
            raise Refusal(f"{quoted(text)} would lead out of the folder that is typed before it.")
        path += text + literal
    return path


def as_path(value: Any) -> Path:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise Refusal(f"{quoted(value)} is not a path.")
    return expanded(value).absolute()


def expanded(text: str) -> Path:
    if len(text) > 2 and text[0] == text[-1] == '"':  # as Windows' "Copy as path" gives it
        text = text[1:-1]
    # Path.expanduser raises for a name such as "~$orders.xlsx".
    return Path(os.path.expanduser(text))  # noqa: PTH111


def keep_out_of_data_folder(path: Path) -> None:
    """It holds the secrets, and even opening and closing the database there would drop this process's locks on it."""
    real, own = Path(os.path.realpath(path)), folder.path()
    if any(os.path.exists(place) and place.samefile(own) for place in (real, *real.parents)):  # noqa: PTH110
        raise Refusal(f"{path} is in Scrubjay's own data folder, which workflows cannot open. Choose another place.")
