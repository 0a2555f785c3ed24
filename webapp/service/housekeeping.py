"""Background upkeep, at launch and then now and again."""

import logging
import threading

from webapp.database.connection import STORAGE_ERRORS
from webapp.engine import retention
from webapp.errors import Refusal
from webapp.service import announcements

INTERVAL_SECONDS = 30


def keep_house(stopping: threading.Event) -> None:
    delay = 2  # the first moments belong to the first requests
    while not stopping.wait(delay):
        delay = INTERVAL_SECONDS
        try:
            announcements.send_soon()
            retention.recover()
            retention.prune()
        except (Refusal, *STORAGE_ERRORS) as error:
            logging.getLogger(__name__).warning("Housekeeping will try again: %s", error)
