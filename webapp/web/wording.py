"""How pages put times, counts and values into words."""

import base64
import re
import time
from collections.abc import Iterator
from typing import Any

from markupsafe import Markup, escape

from webapp import clock
from webapp.database.masking import mask
from webapp.durations import describe_duration
from webapp.engine.editing import path_to
from webapp.engine.record import MemoryEvent
from webapp.memory.address import INSTANCE_VARIABLES, SCOPES, TRIGGER_STATE
from webapp.values import FORMATS, Object, counted, describe_size, quoted, shorten, to_json, to_pretty_json

STATUSES = {
    "success": ("Succeeded", "circle-check"),
    "failure": ("Failed", "circle-x"),
    "cancelled": ("Cancelled", "circle-slash"),
    "interrupted": ("Interrupted", "zap-off"),
    "waiting": ("Waiting", "hourglass"),
    "running": ("Running", "loader-circle"),
}
SOURCES = {"manual": "by hand", "api": "by the API", "command": "from the command line"}

_MOST_FIELDS = 60
_MOST_COLUMNS = 20
_DEEPEST = 4
_SETTINGS = re.compile("Settings → (Secrets|Instances|Preferences → (Limits|Data store))")


def stamp(moment: float) -> str:
    return time.strftime("%d %b %Y, %H:%M:%S", time.localtime(moment)).lstrip("0")


def when(moment: float) -> Markup:
    seconds = clock.now() - moment
    span = describe_duration(abs(seconds))
    words = "just now" if 0 <= seconds < 10 else f"{span} ago" if seconds > 0 else f"in {span}"
    return Markup(f'<time title="{stamp(moment)}">{words}</time>')


def took(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 1:
        return f"{max(round(seconds * 1000), 1)} ms"
    return f"{seconds:.1f} s" if seconds < 90 else describe_duration(seconds)


def cell(value: Any, length: int = 120) -> str:
    return shorten(value if isinstance(value, str) else to_json(value), length)


def kind_of_json(text: str) -> str:
    """Told by its first character, so that a long value need not be parsed."""
    kinds = {'"': "text", "{": "object", "[": "list", "t": "true / false", "f": "true / false", "n": "null"}
    return kinds.get(text[0], "number")


def fields(item: Object, root: str) -> list[tuple[str, str, int, Any]]:
    """An item's fields and theirs, each with its expression, name, depth and value. A list shows its first element."""

    def walk(value: Any, path: str, depth: int) -> Iterator[tuple[str, str, int, Any]]:
        members = value.items() if isinstance(value, dict) else enumerate(value[:1]) if isinstance(value, list) else ()
        for name, inner in members:
            yield path_to(path, name), str(name), depth, inner
            if depth < _DEEPEST:
                yield from walk(inner, path_to(path, name), depth + 1)

    found = list(walk(item, root, 0))
    deepest = _DEEPEST
    while len(found) > _MOST_FIELDS and deepest:
        deepest -= 1
        found = [field for field in found if field[2] <= deepest]
    return found


def columns(items: list[Object]) -> list[str]:
    return list({name: None for item in items for name in item})[:_MOST_COLUMNS]


def telling(events: list[MemoryEvent]) -> list[MemoryEvent]:
    """A step's changes, and then once each the entries that it only read."""
    changes = [event for event in events if event.kind != "read"]
    changed = {(event.address, event.key) for event in changes}
    reads = {(event.address, event.key): event for event in events if (event.address, event.key) not in changed}
    return [*changes, *reads.values()]


def with_code(text: str) -> Markup:
    """Help text, in which `this` is code."""
    return Markup(re.sub("`(.+?)`", r"<code>\1</code>", str(escape(text))))


def linked(message: str) -> Markup:
    """A message, in which the settings that it names can be clicked."""

    def link(named: re.Match[str]) -> str:
        return f'<a href="/{named[0].lower().replace(" → ", "/").replace(" ", "-")}">{named[0]}</a>'

    return Markup(_SETTINGS.sub(link, str(escape(message))))


def data_url(picture: bytes) -> str:
    kind = "png" if picture.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


FILTERS = {
    "linked": linked,
    "telling": telling,
    "with_code": with_code,
    "data_url": data_url,
    "stamp": stamp,
    "when": when,
    "took": took,
    "cell": cell,
    "kind_of_json": kind_of_json,
    "fields": fields,
    "columns": columns,
    "counted": counted,
    "number": "{:,}".format,
    "size": describe_size,
    "span": describe_duration,
    "quoted": quoted,
    "masked": mask,
    "json": to_json,
    "pretty": to_pretty_json,
}
WORDS = {
    "STATUSES": STATUSES,
    "SOURCES": SOURCES,
    "SCOPES": SCOPES | {INSTANCE_VARIABLES: "Instance variables", TRIGGER_STATE: "Trigger"},
    "FORMATS": FORMATS,
    "path_to": path_to,
    "now": lambda: clock.now(),
}
