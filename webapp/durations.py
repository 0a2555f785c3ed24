"""Lengths of time as people type and read them."""

import re
from typing import Any

from webapp.errors import Refusal
from webapp.values import is_number, quoted

UNITS = {"week": 604_800, "day": 86_400, "hour": 3_600, "minute": 60, "second": 1}
LONGEST = 1_000 * 365 * UNITS["day"]  # keeps every expiry a date that can be shown

_SPELLINGS: dict[str, float] = {"ms": 0.001, "sec": 1, "secs": 1, "min": 60, "mins": 60, "hr": 3_600, "hrs": 3_600} | {
    spelling: size for unit, size in UNITS.items() for spelling in (unit, f"{unit}s", unit[0])
}
_AMOUNT = r"[0-9]{1,15}(?:\.[0-9]+)?"
_PART = re.compile(rf"({_AMOUNT})\s*([a-z]+)\s*")


def parse_duration(value: Any) -> float:
    """Seconds, from a number or from text such as `90`, `15m` or `1h 30m`."""
    seconds = value if is_number(value) else _read(value.strip().lower()) if isinstance(value, str) else None
    if seconds is None or not 0 <= seconds <= LONGEST:
        raise Refusal(f"{quoted(value)} is not a duration. Give seconds, or text such as 15m, 26h or 7d.")
    return int(seconds) if seconds == int(seconds) else seconds


def _read(text: str) -> float | None:
    if re.fullmatch(_AMOUNT, text):
        return float(text)
    parts = _PART.findall(text)
    if not parts or _PART.sub("", text) or any(unit not in _SPELLINGS for _, unit in parts):
        return None
    return sum(float(amount) * _SPELLINGS[unit] for amount, unit in parts)


def describe_duration(seconds: float) -> str:
    """Rounded to one unit: `15 minutes`."""
    unit = next((unit for unit, size in UNITS.items() if unit != "week" and seconds >= 1.5 * size), "second")
    unit = next((whole for whole, size in UNITS.items() if round(seconds) == size), unit)
    count = round(seconds / UNITS[unit])
    return f"{count:,} {unit}{'' if count == 1 else 's'}"
