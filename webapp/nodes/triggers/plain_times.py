"""A schedule's settings, as people write them."""

import re
from datetime import UTC, datetime, time
from typing import Any

from webapp.durations import UNITS, parse_duration
from webapp.engine.settings import Duration, PlainText, Setting, Values
from webapp.errors import Refusal
from webapp.values import as_text, quoted

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_SETS_OF_DAYS = {"weekday": "mon-fri", "weekend": "sat-sun", "daily": "mon-sun", "every day": "mon-sun"}
_TIME = re.compile(r"([0-9]{1,2})(?:[:.]([0-5][0-9])(?::([0-5][0-9]))?)? ?(am|pm)?")


class Every(Duration):
    takes_expressions = False

    def read(self, value: Any) -> int | float:
        words = as_text(value).strip().lower().removeprefix("every ")
        unit = {"hourly": "hour", "daily": "day", "weekly": "week"}.get(words, words)
        return UNITS.get(unit) or parse_duration(words if isinstance(value, str) else value)


class _Listing(Setting[list[Any]]):
    """A list, or one text with commas."""

    kind = "plain text or list"
    blank = []
    takes_expressions = False

    def is_given(self, typed: Any) -> bool:
        return super().is_given(typed) and typed != []

    def convert(self, value: Any) -> list[Any]:
        text = ",".join(map(as_text, value)) if isinstance(value, list) else as_text(value)
        parts = [part.strip() for part in re.split(r",|\band\b|\n", text.lower())]
        return sorted({found for part in list(filter(None, parts)) or [text] for found in self.read(part)})

    def read(self, part: str) -> list[Any]:
        raise NotImplementedError


class TimesOfDay(_Listing):
    def read(self, part: str) -> list[time]:
        match = _TIME.fullmatch({"noon": "12", "midnight": "0"}.get(part, part))
        if not match or int(match[1]) not in (range(1, 13) if match[4] else range(24)):
            raise Refusal(f"{quoted(part)} is not a time of day. Write it as 08:00, 17:30 or 5:30 pm.")
        hour, minute, second = (int(number or 0) for number in match.groups()[:3])
        return [time(hour % 12 + 12 * (match[4] == "pm") if match[4] else hour, minute, second)]


class Weekdays(_Listing):
    """Numbers, from 1 for Monday."""

    def read(self, part: str) -> list[int]:
        ends = re.split(r"\s*(?:-|–|\bto\b)\s*", _SETS_OF_DAYS.get(part.removesuffix("s"), part), maxsplit=1)
        first, last = _weekday(ends[0]), _weekday(ends[-1])
        return [(first + later) % 7 + 1 for later in range((last - first) % 7 + 1)]


def _weekday(word: str) -> int:
    for number, name in enumerate(WEEKDAYS):
        if len(word) > 1 and f"{name.lower()}s".startswith(word):
            return number
    raise Refusal(f"{quoted(word)} is not a day. Write names such as Mon, Thu or Mon-Fri, or weekdays or weekends.")


class Cron(PlainText):
    def convert(self, value: Any) -> str:
        from cronsim import CronSim, CronSimError

        line = super().convert(value).strip()
        try:
            next(CronSim(line, datetime(2024, 1, 1, tzinfo=UTC)))
        except (CronSimError, StopIteration, ValueError) as error:
            cause = str(error).lower() if isinstance(error, CronSimError) else "it never comes"
            raise Refusal(
                f"{quoted(line)} cannot be used: {cause}. Give minute, hour, day, month and weekday, as in 0 9 1 * *."
            ) from None
        return line


class Names(Values):
    takes_expressions = False

    def convert(self, value: Any) -> list[Any]:
        return list(dict.fromkeys(map(as_text, super().convert(value))))
