"""What a trigger that watches for something declares, for the running app to host."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from webapp.engine import instances
from webapp.engine.node import Problem, Trigger
from webapp.engine.survey import Survey
from webapp.engine.workflows import Saved
from webapp.errors import NotFound
from webapp.memory.collection import Claim
from webapp.memory.store import Memory


@dataclass
class Start:
    """A run that a listener asks for."""

    input: Any
    claim: Callable[[Memory], Sequence[Claim]] | None = None  # as Run takes it
    ended: Callable[[], None] = lambda: None  # called afterwards, however it went


class Listener:
    """Watches for one trigger on one instance. It is handed the time, and neither sleeps nor starts anything."""

    due = 0.0  # when it next wants to be polled. It is also polled when the clock has gone back

    def poll(self, now: float) -> Start | None:
        """Called on a thread of its own, and never while the last run that it asked for still waits for its turn."""
        raise NotImplementedError


class ListeningTrigger(Trigger):
    def instance_names(self, existing: Sequence[str]) -> Sequence[str]:
        """Those that it runs for."""
        raise NotImplementedError

    def listener(self, workflow: Saved, instance: str) -> Listener:
        """A new one is asked for whenever the workflow is saved, so this must be quick."""
        raise NotImplementedError

    def warnings(self, survey: Survey) -> Iterable[Problem]:
        for name in self.instance_names(()):
            try:
                instances.require(name)
            except NotFound as missing:
                yield self.warning("unknown-instance", str(missing))
