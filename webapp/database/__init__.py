"""The data folder: its SQLite file, the write turn, and what is kept beside it."""

from pathlib import Path

from webapp.database import folder, processes, vault
from webapp.database.connection import db
from webapp.database.migrate import migrate

__all__ = ["close_data_folder", "db", "open_data_folder"]


def open_data_folder(path: Path) -> None:
    """Points this process at a data folder, creating or upgrading it as needed."""
    close_data_folder()
    folder.use(path)
    migrate()
    vault.create()


def close_data_folder() -> None:
    processes.leave()
    db.disconnect()
