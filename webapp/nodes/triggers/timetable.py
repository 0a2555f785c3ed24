"""The times that a schedule means."""

import heapq
from collections.abc import Iterator, Sequence
from datetime import datetime, time, tzinfo
from itertools import count, islice, takewhile

MOST_COUNTED = 10_000


class Timetable:
    def after(self, moment: float) -> Iterator[float]:
        """In order, and none twice."""
        raise NotImplementedError

    def between(self, start: float, end: float) -> tuple[int, float]:
        """How many times lie after `start` and up to `end`, and the last of them. Counting stops at MOST_COUNTED."""
        times = list(islice(takewhile(lambda time: time <= end, self.after(start)), MOST_COUNTED))
        last = times[-1:] or [start]
        if len(times) == MOST_COUNTED:
            spans = (list(takewhile(lambda time: time <= end, self.after(end - 2**power))) for power in count())
            last = next(filter(None, spans))
        return len(times), last[-1]


class Interval(Timetable):
    """Evenly spaced, and on round times where the length allows: every 15 minutes is at :00, :15, :30 and :45."""

    def __init__(self, seconds: float, zone: tzinfo) -> None:
        self._seconds = seconds
        self._origin = datetime(2024, 1, 1, tzinfo=zone).timestamp()  # a Monday

    def after(self, moment: float) -> Iterator[float]:
        return (self._origin + number * self._seconds for number in count(self._number(moment) + 1))

    def between(self, start: float, end: float) -> tuple[int, float]:
        return max(self._number(end) - self._number(start), 0), self._origin + self._number(end) * self._seconds

    def _number(self, moment: float) -> int:
        return int((moment - self._origin + 1e-6) // self._seconds)  # a time of its own must not round to before itself


class Calendar(Timetable):
    """By the zone's clock. A fixed time that a clock change skips comes after the gap; one that it repeats, once."""

    def __init__(self, lines: Sequence[tuple[str, int]], zone: tzinfo) -> None:
        """Each line is a cron expression, and seconds to add to its times."""
        self._lines = lines
        self._zone = zone

    @classmethod
    def daily(cls, times: Sequence[time], weekdays: Sequence[int], zone: tzinfo) -> "Calendar":
        """Monday is 1. No weekdays means all."""
        days = ",".join(map(str, weekdays)) or "*"
        return cls([(f"{at.minute} {at.hour} * * {days}", at.second) for at in times], zone)

    def after(self, moment: float) -> Iterator[float]:
        for candidate in heapq.merge(*(self._times(line, seconds, moment) for line, seconds in self._lines)):
            if candidate > moment:
                yield (moment := candidate)

    def _times(self, line: str, seconds: int, moment: float) -> Iterator[float]:
        from cronsim import CronSim

        start = datetime.fromtimestamp(moment - seconds, self._zone)
        return (found.timestamp() + seconds for found in CronSim(line, start))
