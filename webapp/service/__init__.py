"""The running app: its launch, and the threads that host requests, runs and housekeeping."""

import gc
import os
from pathlib import Path

from webapp.database import open_data_folder
from webapp.nodes import load_nodes

DATA_DIR_VARIABLE = "SCRUBJAY_DATA_DIR"

_OBJECTS_BETWEEN_COLLECTIONS = 30_000  # a step makes thousands of items at once, and none is in a cycle


def data_folder(chosen: Path | None) -> Path:
    if chosen := chosen or (Path(named) if (named := os.environ.get(DATA_DIR_VARIABLE)) else None):
        return chosen
    import platformdirs

    return platformdirs.user_data_path("scrubjay", appauthor=False)


def prepare(chosen: Path | None) -> None:
    """What every command needs first."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    open_data_folder(data_folder(chosen))
    load_nodes()
