"""Time zones, for Python and as a table for the sandbox."""

from datetime import datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

from webapp.errors import Refusal
from webapp.values import quoted, to_json

_WEEK = 7 * 86_400
_YEAR_2100 = 4_102_444_800


def zone_named(name: str | None) -> ZoneInfo:
    """The machine's zone, if no name is given."""
    if not name:
        from tzlocal import get_localzone

        return get_localzone()
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise Refusal(f"{quoted(name)} is not a time zone. Use a name such as Europe/Paris or UTC.") from None


@lru_cache(8)
def offset_table(zone: ZoneInfo) -> str:
    """JSON pairs of a moment and the offset from then on, in milliseconds, for 1970 to 2100."""

    def offset(moment: int) -> int:
        delta = datetime.fromtimestamp(moment, zone).utcoffset()
        return round(delta.total_seconds()) if delta else 0

    table = [(0, offset(_WEEK))]
    for week in range(_WEEK, _YEAR_2100, _WEEK):
        if offset(week) != table[-1][1]:
            before, after = week - _WEEK, week
            while after - before > 1:
                middle = (before + after) // 2
                before, after = (middle, after) if offset(middle) == table[-1][1] else (before, middle)
            table.append((after, offset(after)))
    return to_json([(moment * 1000, seconds * 1000) for moment, seconds in table])
