from typing import Any, TypeVar

import msgspec

from webapp import clock
from webapp.engine.settings import Condition, Number
from webapp.engine.step import Step
from webapp.memory.collection import Collection
from webapp.nodes.guards.base import Watcher, not_its_own
from webapp.values import UNDEFINED, as_text

T = TypeVar("T")


class Trouble(msgspec.Struct):
    """A key has this entry while its alert is raised."""

    since: str


class Streak(msgspec.Struct):
    """Readings in a row that speak for a change. Kept apart, as counting them must not settle a claimed change."""

    wrong: bool
    readings: int
    since: str


class Alert(Watcher):
    type = "alert"
    title = "Alert"
    rank = 3
    icon = "siren"
    keywords = "threshold low down"
    question = "Did it go wrong, or recover?"
    hint = "Tell once when something goes wrong, and once when it is well again."
    gives = "Its input, with `since`: when the trouble began, or `null` while all is well."
    ports = ("raised", "recovered", "same")

    condition = Condition(
        "Condition", "Something is wrong while this holds.", required=True, placeholder="input.status >= 400"
    )
    key = Watcher.key
    confirm = Number(
        "Readings in a row",
        "How many it takes to raise the alert, or to end it. More than 1 ignores a blip.",
        default=1,
        least=1,
        whole=True,
    )

    def summary(self) -> str:
        return as_text(self.typed("condition"))

    def each(self, step: Step) -> None:
        key, is_wrong, needed, collection = self.key or "alert", self.condition, self.confirm, self.open(step)
        streak_key = f"{key} (in a row)"
        trouble, streak = _read(collection, key, Trouble), _read(collection, streak_key, Streak)
        if streak and streak.wrong != is_wrong:
            collection.delete(streak_key)
            streak = None
        why = "The alert is raised already." if trouble else "All is well, as before."
        if is_wrong != (trouble is not None):
            streak = streak or Streak(is_wrong, 0, clock.iso(step.now()))
            if streak.readings < needed:
                streak.readings += 1
                collection.set(streak_key, msgspec.to_builtins(streak))
            if streak.readings >= needed:
                since = {"since": (trouble or streak).since}
                change = collection.claim_deletion(key) if trouble else collection.claim(key, since)
                port = "recovered" if trouble else "raised"
                self.let_through(step, port, since, change, collection.claim_deletion(streak_key))
                return
            why, key = f"This is reading {streak.readings:,} of the {needed:,} in a row that it takes.", streak_key
        self.explain(step, collection, (step.item, why, key))
        self.let_through(step, "same", {"since": trouble.since if trouble else None})


def _read(collection: Collection, key: str, shape: type[T]) -> T | None:
    value: Any = collection.latest(key)
    try:
        return None if value is UNDEFINED else msgspec.convert(value, shape)
    except msgspec.ValidationError:
        raise not_its_own(key, value) from None
