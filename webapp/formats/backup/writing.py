"""Making a backup."""

import sqlite3
from datetime import datetime
from pathlib import Path

from webapp import clock
from webapp.database import db, folder
from webapp.database.connection import storage_refusal
from webapp.errors import Refusal
from webapp.formats.backup.copies import DROP_WHAT_BELONGS_TO_PROCESSES, require_sound, rewrite, scratch
from webapp.formats.sealing import Seal
from webapp.formats.whole_file import replacing


def suggested_name() -> str:
    return f"scrubjay-{datetime.fromtimestamp(clock.now()):%Y-%m-%d-%H%M%S}.backup"


def write_backup(path: Path) -> None:
    """Of one moment, without holding up any run. The file is written whole or not at all."""
    with scratch() as copy, replacing(path) as draft:
        try:
            db.connection().backup(copy)
            require_sound(copy, f"The database {folder.path(folder.DATABASE)}", "No backup was made of it.")
        except sqlite3.Error as error:
            raise storage_refusal(error) from None
        copy.executescript(DROP_WHAT_BELONGS_TO_PROCESSES)
        if (seal := Seal()).has_secrets:
            rewrite(copy, seal.close, seal.close_json)
        copy.execute("CREATE TABLE backup AS SELECT ? AS made", (clock.now(),))
        try:
            copy.execute("VACUUM INTO ?", (str(draft),))  # rewritten, so that nothing deleted is left in its bytes
        except sqlite3.Error as error:
            raise Refusal(f"{path} cannot be written: {error}.") from None
