"""Takes notices to the address set in Preferences. They wait on disk, as they are often about a dead network."""

import logging
import threading
import time

from webapp import clock
from webapp.database import preferences
from webapp.database.masking import mask
from webapp.durations import UNITS
from webapp.errors import Refusal
from webapp.memory.address import TRIGGER_STATE, locate
from webapp.memory.store import Memory, by_hand, look_at
from webapp.nodes.outside.delivery import deliver
from webapp.nodes.outside.notify import INBOX
from webapp.service import destinations

FIRST_RETRY = 30
LONGEST_RETRY = UNITS["hour"]
GIVEN_UP_AFTER = 3 * UNITS["day"]

_OUTBOX = locate(TRIGGER_STATE, "announcements")
_sending = threading.Lock()


def add(memory: Memory, title: str, message: str) -> None:
    if preferences.current().announce_to:
        notice = {"title": mask(title), "message": mask(message), "due": 0, "delay": FIRST_RETRY}
        memory.collection(_OUTBOX).set(f"{time.time_ns():020}", notice, GIVEN_UP_AFTER)


def send_soon() -> None:
    if look_at(_OUTBOX).count():
        threading.Thread(target=send_waiting, daemon=True).start()


def send_waiting() -> None:
    """In order, so that no recovery overtakes its failure. While the first must wait, so do the others."""
    with _sending:
        for entry in list(look_at(_OUTBOX).scan("")):
            notice = entry.value
            if 0 < notice["due"] - clock.now() <= LONGEST_RETRY:  # any more, and the clock has gone back
                return
            is_sent = _send(notice["title"], notice["message"])
            with by_hand("Announcements") as memory:
                if is_sent:
                    memory.collection(_OUTBOX).delete(entry.key)
                    continue
                later = {"due": clock.now() + notice["delay"], "delay": min(notice["delay"] * 2, LONGEST_RETRY)}
                memory.collection(_OUTBOX).edit(entry.key, notice | later)
                return


def _send(title: str, message: str) -> bool:
    try:
        if (address := destinations.resolve(preferences.current().announce_to)) != INBOX:
            deliver(address, title, message)
    except Refusal as refusal:
        logging.getLogger(__name__).warning(
            "A notice could not be announced, and will be again: %s", mask(str(refusal))
        )
        return False
    return True
