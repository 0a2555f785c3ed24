"""The one time in a text. Whatever could be read in two ways is refused: it would be remembered."""

import re
from typing import NamedTuple

from webapp.errors import Refusal
from webapp.values import quoted

_CLOCK = re.compile(
    r"(?<![0-9:])(?:([0-9]{1,4}) ?(?:d|days?),? )?([0-9]{1,4}) ?: ?([0-5][0-9])(?: ?: ?([0-5][0-9]))?"
    r"(?![0-9]| ?[:.,] ?[0-9])(?: ?([ap])\.?m\b)?",
    re.IGNORECASE,
)
_SPAN = re.compile(
    r"(?<![-−0-9.,:])([0-9]{1,9}) ?(d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)(?![^\W\d])", re.IGNORECASE
)


class Time(NamedTuple):
    hours: int
    minutes: int
    seconds: int

    def part(self, name: str) -> int:
        return int(self._asdict().get(name, self.hours * 3600 + self.minutes * 60 + self.seconds))


def time_in(text: str, *, two_parts_are_minutes: bool = False) -> Time:
    """As on a clock (04:20, 4:20:05, 4:20 pm) or in words (4h 20m, 2 days 5 min)."""
    line = " ".join(text.split())
    clocks = list(_CLOCK.finditer(line))
    spans = list(_SPAN.finditer(_CLOCK.sub("", line)))
    units = {span[2][0].lower(): int(span[1]) for span in spans}
    if len(clocks) + bool(spans) > 1 or len(units) < len(spans):
        raise Refusal(f"{quoted(text)} holds more than one time.")
    if spans and not re.search("[0-9]", _SPAN.sub("", line)):
        return Time(units.get("d", 0) * 24 + units.get("h", 0), units.get("m", 0), units.get("s", 0))
    # A letter that touches a clock may be a digit that was misread, and a minus makes it a time gone by.
    if not clocks or re.search(r"(?:(?<!\w)[-−]|(?<![^\W\d])[^\W\d])$", line[: clocks[0].start()][-2:]):
        raise Refusal(f"{quoted(text)} is not a time such as 04:20, 4:20:05 or 4h 20m.")
    days, first, second, third = (int(part or 0) for part in clocks[0].groups()[:4])
    if half := clocks[0][5]:
        if not 1 <= first <= 12:
            raise Refusal(f"{quoted(text)} is not a time of day.")
        return Time(first % 12 + 12 * (half.lower() == "p"), second, third)
    if two_parts_are_minutes and not clocks[0][4]:
        return Time(days * 24, first, second)
    return Time(days * 24 + first, second, third)
