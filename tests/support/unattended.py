"""Workflows that run by themselves, on a fake clock."""

from datetime import datetime
from zoneinfo import ZoneInfo

from webapp.engine import inbox, past_runs
from webapp.service.listeners import Listeners


def moment(text, zone="UTC"):
    return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(zone)).timestamp()


def rows(*ids):
    return [{"id": id} for id in ids]


def notices():
    """Oldest first."""
    return list(reversed(inbox.newest(1000)))


def statuses(workflow):
    """Oldest first."""
    return [run.status for run in reversed(past_runs.newest(1000, workflow=workflow.id))]


class Host:
    """The running app's listeners. A new one is a new launch."""

    def __init__(self, clock):
        self.clock = clock
        self.listeners = Listeners()
        self.settle()

    def settle(self):
        """Does all that is due."""
        for _ in range(1000):
            if self.listeners.tick(self.clock.time) > self.clock.time:
                return
            self.listeners.join()
        raise AssertionError("the listeners never came to rest")

    def jump(self, seconds):
        """As when the machine sleeps, or its clock is set."""
        self.settle()
        self.clock.advance(seconds)
        self.settle()

    def live(self, seconds, step=1):
        for _ in range(round(seconds / step)):
            self.jump(step)
