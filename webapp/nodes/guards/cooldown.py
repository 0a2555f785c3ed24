import os
from collections.abc import Iterable
from datetime import datetime, time, timedelta
from itertools import takewhile

import msgspec

from webapp.durations import UNITS, describe_duration
from webapp.engine.node import Problem
from webapp.engine.settings import Choice, Duration, Flag, Number
from webapp.engine.step import Step
from webapp.memory.collection import Collection
from webapp.memory.rows import Entry
from webapp.nodes.guards.base import Guard, not_its_own
from webapp.nodes.guards.keys import AnyKey
from webapp.values import UNDEFINED, as_text, counted

PERIODS = {"": "None", "hour": "Hour", "day": "Day", "week": "Week, from Monday", "month": "Month"}

_HELD_KEPT = 365 * UNITS["day"]  # beyond the end of the period, for the next item that passes


class Cooldown(Guard):
    """A key's entry counts the items that passed, and expires with the period that the first of them began."""

    type = "cooldown"
    title = "Cooldown"
    rank = 4
    icon = "timer"
    keywords = "throttle rate limit debounce"
    question = "Too soon?"
    hint = "Let only so many items through in a length of time, or in a calendar day."
    gives = "Its input. At `pass` it has `heldBack`: how many were held since the last that passed."
    ports = ("pass", "held")

    seconds = Duration("Cool down for", "Such as 30s, 15m or 26h, from the first to pass.", least=0, placeholder="1h")
    per = Choice("Or per calendar", PERIODS, "Starts afresh with each one, in the workflow's time zone.")
    allow = Number("Items allowed", "How many may pass in that time.", default=1, least=0, whole=True)
    key = AnyKey("Key", "Each key cools down by itself. Blank is one for all.", placeholder="input.customer")
    release_on_failure = Flag("Do not count an item whose work fails", more=True)

    def summary(self) -> str:
        seconds = self.fixed("seconds")
        period = self.per or (describe_duration(seconds) if seconds else as_text(self.typed("seconds")))
        return f"{as_text(self.typed('allow'))} per {period.removeprefix('1 ')}" if period else ""

    def faults(self) -> Iterable[Problem]:
        if self.has("seconds") == self.has("per"):
            ending = ", and not both." if self.has("per") else "."
            yield self.error(f"Give a time to cool down for, or choose a calendar period{ending}", Cooldown.seconds)

    def run(self, step: Step) -> None:
        self._refunded: set[tuple[Collection, str]] = set()
        step.for_each(self.each)

    def each(self, step: Step) -> None:
        key, allow, collection = self.key or "passed", self.allow, self.open(step)
        if self.release_on_failure and (collection, key) not in self._refunded:
            self._refunded.add((collection, key))
            _refund_failures(collection, key)
        entry = collection.get(key)
        until = self._until(step, entry)
        if entry and until <= step.now():
            entry, until = None, self._end_of_period(step, step.now())
        passed, held_key = _count(entry), f"{key} (held)"
        if passed >= allow:
            collection.increment(held_key, 1, until - step.now() + _HELD_KEPT)
            why = f"{counted(passed, 'item')} passed in this period, and {allow:,} may."
            shown = entry and msgspec.structs.replace(entry, expires=until)
            step.record.skipped(step.input, why, collection.address, key, shown)
            step.cut([step.item])
            step.pass_on("held")
            return
        held_back, claims = _count(collection.get(held_key)), []
        collection.put(key, passed + 1, until)
        if held_back:
            collection.delete(held_key)
        if self.release_on_failure:
            receipt = collection.put(f"{key} (unfinished {os.urandom(6).hex()})", 1, until)
            claims.append(collection.claim_deletion(receipt.key))
        self.let_through(step, "pass", {"heldBack": held_back}, *claims)

    def _until(self, step: Step, entry: Entry | None) -> float:
        if entry is None:
            return self._end_of_period(step, step.now())
        if entry.expires and Cooldown.seconds in self.computed:
            return entry.expires
        by_setting = self._end_of_period(step, entry.modified)  # sooner, if the setting has since been shortened
        return min(entry.expires or by_setting, by_setting)

    def _end_of_period(self, step: Step, moment: float) -> float:
        if not self.per:
            return moment + float(self.seconds)
        from webapp.expressions.timezones import zone_named

        local = datetime.fromtimestamp(moment, zone_named(step.flow.plan.document.timezone))
        if self.per == "hour":
            return local.replace(minute=0, second=0, microsecond=0).timestamp() + UNITS["hour"]
        day = local.date() + timedelta(days=7 - local.weekday() if self.per == "week" else 1)
        if self.per == "month":
            day = (local.date().replace(day=1) + timedelta(days=31)).replace(day=1)
        return datetime.combine(day, time(), local.tzinfo).timestamp()


def _count(entry: Entry | None) -> int:
    if entry and type(entry.value) is not int:
        raise not_its_own(entry.key, entry.value)
    return entry.value if entry else 0


def _refund_failures(collection: Collection, key: str) -> None:
    """Delivery deletes an item's receipt. So one that is left, and that no run claims, is of work that failed."""
    prefix = f"{key} (unfinished "
    receipts = [
        entry.key for entry in takewhile(lambda entry: entry.key.startswith(prefix), collection.entries(prefix))
    ]
    failed = [receipt for receipt in receipts if collection.latest(receipt) is not UNDEFINED]
    for receipt in failed:
        collection.delete(receipt)
    if failed and (left := _count(collection.get(key)) - len(failed)) > 0:
        collection.edit(key, left)
    elif failed:
        collection.delete(key)
