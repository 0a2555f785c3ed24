import math
from collections.abc import Iterable, Sequence
from datetime import datetime, tzinfo
from itertools import islice

from webapp import clock
from webapp.durations import UNITS
from webapp.engine.node import Problem
from webapp.engine.workflows import Saved
from webapp.errors import Refusal
from webapp.memory.address import DEFAULT_INSTANCE, TRIGGER_STATE, locate
from webapp.memory.store import by_hand, look_at
from webapp.nodes.triggers.listening import Listener, ListeningTrigger, Start
from webapp.nodes.triggers.plain_times import WEEKDAYS, Cron, Every, Names, TimesOfDay, Weekdays
from webapp.nodes.triggers.timetable import Calendar, Interval, Timetable
from webapp.values import Object, counted

ALL_INSTANCES = "all"

_WAYS = ("every", "at", "cron")


class Schedule(ListeningTrigger):
    type = "schedule"
    title = "Schedule"
    rank = 2
    icon = "calendar-clock"
    keywords = "hourly daily weekly morning evening timer cron interval repeat"
    hint = "Start every so often, or at a time of day. What was missed is made up for with one run."
    gives = "`{scheduledFor, missed}`: the time that it is for, and how many times before it got no run."

    every = Every("Every", "Such as 15 minutes, 2 hours or daily.", least=1, placeholder="1 hour")
    at = TimesOfDay("Or at", "One time of day, or several with commas.", placeholder="08:00, 17:30")
    days = Weekdays("On", "The days for those times. Blank is every day.", placeholder="Mon-Fri")
    cron = Cron("Or by cron", "Minute, hour, day, month and weekday.", placeholder="0 9 1 * *", more=True)
    instances = Names(
        "Instances",
        f"It runs once for each of these. “{ALL_INSTANCES}” stands for every one.",
        default=[DEFAULT_INSTANCE],
        suggest="instances",
        more=True,
    )

    def faults(self) -> Iterable[Problem]:
        given = [self.settings[way] for way in _WAYS if self.has(way)]
        if self.has("days") and not self.has("at"):
            yield self.error("Days go with a time of day. Give one, such as 08:00, or clear the days.", Schedule.days)
        elif not given:
            yield self.error("Say when it runs: every so often, or at a time of day.", Schedule.every)
        elif len(given) > 1:
            yield self.error(f"Both “{given[0].label}” and “{given[1].label}” are filled in. Clear one.", given[1])

    def summary(self) -> str:
        if self.every:
            unit = next((unit for unit, size in UNITS.items() if self.every % size == 0), None)
            length = counted(int(self.every // UNITS[unit]), unit) if unit else f"{self.every} seconds"
            return f"Every {length.removeprefix('1 ')}"
        if self.at:
            days = ", ".join(WEEKDAYS[day - 1][:3] for day in self.days) if 0 < len(self.days) < 7 else "Daily"
            times = ", ".join(at.isoformat("seconds" if at.second else "minutes") for at in self.at)
            return f"{'Weekdays' if self.days == [1, 2, 3, 4, 5] else days} at {times}"
        return self.cron

    def remarks(self, timezone: str) -> Iterable[str]:
        if times := self._coming(timezone, 3):
            zone = _zone(timezone)
            pattern = "%a %d %b %Y, %H:%M" + (":%S" if any(time % 60 for time in times) else "")
            for word, time in zip(("Next", "Then", "Then"), times, strict=False):
                yield f"{word}: {datetime.fromtimestamp(time, zone):{pattern} %Z}"

    def next_run(self, workflow: str, timezone: str) -> float | None:
        return next(iter(self._coming(timezone, 1)), None)

    def example(self) -> Object:
        return {"scheduledFor": clock.iso(clock.now()), "missed": 0}

    def instance_names(self, existing: Sequence[str]) -> Sequence[str]:
        return existing if ALL_INSTANCES in self.instances else self.instances

    def listener(self, workflow: Saved, instance: str) -> Listener:
        return _Alarm(self, workflow, instance)

    def timetable(self, timezone: str) -> Timetable:
        zone = _zone(timezone)
        if self.every:
            return Interval(self.every, zone)
        return Calendar.daily(self.at, self.days, zone) if self.at else Calendar([(self.cron, 0)], zone)

    def _coming(self, timezone: str, count: int) -> list[float]:
        if self.invalid or any(self.faults()):
            return []
        try:
            return list(islice(self.timetable(timezone).after(clock.now()), count))
        except Refusal:
            return []  # the time zone is wrong, which is the workflow's problem


def _zone(name: str) -> tzinfo:
    from webapp.expressions.timezones import zone_named

    return zone_named(name)


class _Alarm(Listener):
    def __init__(self, node: Schedule, workflow: Saved, instance: str) -> None:
        self._node = node
        self._timetable = node.timetable(workflow.plan.document.timezone)
        self._address = locate(TRIGGER_STATE, node.type, workflow=workflow.id, instance=instance)
        # Times up to here are dealt with. Those from before it was saved or switched on were never due.
        last = look_at(self._address).get(node.spec.name)
        now = clock.now()
        self._done_until = max(last.value if last else 0, min(workflow.modified, now))
        self._look_ahead(now)

    def poll(self, now: float) -> Start | None:
        count, latest = self._timetable.between(self._done_until, now)
        if count:
            with by_hand(self._node.spec.name) as memory:
                memory.collection(self._address).set(self._node.spec.name, latest)
            self._done_until = latest
        self._look_ahead(now)
        return Start({"scheduledFor": clock.iso(latest), "missed": count - 1}) if count else None

    def _look_ahead(self, now: float) -> None:
        if now < self._done_until and self._would_stall(now):
            self._done_until = now
        self.due = next(self._timetable.after(self._done_until), math.inf)

    def _would_stall(self, now: float) -> bool:
        """The clock went back. That repeats no run, unless waiting for it to catch up would cost more than one."""
        if self._node.at and self._done_until - now < UNITS["day"]:
            return False
        return self._timetable.between(now, self._done_until)[0] > 1
