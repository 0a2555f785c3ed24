"""The number or the time in a text. Whatever could be read in two ways is refused: it would be remembered."""

import re
from typing import NamedTuple

from webapp.errors import Refusal
from webapp.values import as_number, quoted

_GROUP_MARKS = " \u00a0\u202f\u2009'’"
_DIGITS = re.compile(rf"(?:(?<![\w.,])[.,])?[0-9]+(?:[.,][0-9]+|[{_GROUP_MARKS}][0-9]{{3}}(?![0-9]))*")
_MINUS = re.compile(r"(?<!\w)[-−–](?:[^\w\s]|[A-Z]{1,3} ?\$?)?$|(?<=[A-Z]{3})[-−]$|^\s*[-−] [^\w\s]?$")
_SCALED = re.compile(r"\s?(?:[kKMB]|[bm]n|Mio|Mrd|(?i:thousand|[mb]illion|trillion)s?)\b|[mT]\b|[²³¼½¾]|[-−](?!\w)")
_CLOCK = re.compile(
    r"(?<![0-9:])(?:([0-9]{1,4}) ?(?:d|days?),? )?([0-9]{1,4}) ?: ?([0-5][0-9])(?: ?: ?([0-5][0-9]))?"
    r"(?![0-9]| ?[:.,] ?[0-9])(?: ?([ap])\.?m\b)?",
    re.IGNORECASE,
)
_SPAN = re.compile(
    r"(?<![0-9.,:])([0-9]{1,9}) ?(d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)(?![^\W\d])", re.IGNORECASE
)


def number(text: str, *, decimal_comma: bool = False) -> int | float:
    """`decimal_comma` settles only what the number's own shape leaves open, as in 1,234."""
    found = list(_DIGITS.finditer(text))
    if len(found) != 1:
        raise Refusal(f"{quoted(text)} holds {'more than one' if found else 'no'} number.")
    before, after = text[: found[0].start()][-20:], text[found[0].end() :]
    if _SCALED.match(after) or re.fullmatch(r"\s*\(\s*[^\w\s]\s*", before):
        raise Refusal(f"{quoted(text)} is not a plain number: what stands around it changes its value.")
    digits = re.sub(f"[{_GROUP_MARKS}]", " ", found[0][0])
    for point, group in (",.", ".,") if decimal_comma else (".,", ",."):
        whole = rf"[0-9]*|[1-9][0-9]{{0,2}}(?:[{group} ][0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}"
        if match := re.fullmatch(rf"({whole})(?:[{point}]([0-9]+))?", digits):
            sign = "-" if _MINUS.search(before) else ""
            return as_number(sign + re.sub("[^0-9]", "", match[1]) + (f".{match[2]}" if match[2] else ""))
    raise Refusal(f"{quoted(text)} is not a number.")


class Time(NamedTuple):
    hours: int
    minutes: int
    seconds: int

    def part(self, name: str) -> int:
        return self._asdict().get(name, self.hours * 3600 + self.minutes * 60 + self.seconds)  # type: ignore[no-any-return]


def time(text: str, *, two_parts_are_minutes: bool = False) -> Time:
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
