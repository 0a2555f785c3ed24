"""What the user chose under Settings: limits, retention, and where failures are announced."""

from functools import lru_cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from webapp.database.connection import db
from webapp.database.tables import PreferenceRow
from webapp.errors import Refusal
from webapp.values import to_json

_MOST = 1_000_000_000


class Preferences(msgspec.Struct, frozen=True):
    value_mib: Annotated[int, Meta(ge=1, le=500, title="Size of one value", description="MiB")] = 5
    scope_entries: Annotated[int, Meta(ge=1, le=_MOST, title="Entries in one scope", description="entries")] = 1_000_000
    scope_mib: Annotated[int, Meta(ge=1, le=_MOST, title="Size of one scope", description="MiB")] = 1024
    run_steps: Annotated[int, Meta(ge=1, le=_MOST, title="Steps in a run", description="steps")] = 100_000
    step_items: Annotated[int, Meta(ge=1, le=_MOST, title="Items in a step", description="items")] = 1_000_000
    read_mib: Annotated[int, Meta(ge=1, le=_MOST, title="Request, response or file read", description="MiB")] = 100
    script_seconds: Annotated[int, Meta(ge=1, le=1800, title="JavaScript time in a step", description="seconds")] = 10
    script_mib: Annotated[int, Meta(ge=8, le=65_536, title="JavaScript memory", description="MiB")] = 256
    stretch_seconds: Annotated[int, Meta(ge=1, le=86_400, title="One atomic stretch", description="seconds")] = 60

    keep_days: Annotated[int, Meta(ge=1, le=36_500, title="Keep runs, history and inbox for", description="days")] = 90
    keep_runs: Annotated[int, Meta(ge=1, le=_MOST, title="Most runs kept", description="runs")] = 100_000
    keep_changes: Annotated[int, Meta(ge=1, le=_MOST, title="Most changes kept", description="changes")] = 500_000
    keep_mib: Annotated[int, Meta(ge=1, le=_MOST, title="Most space for each of the two", description="MiB")] = 512

    announce_to: str = ""  # besides the inbox: `desktop`, or an Apprise URL


RAISE_IT = "It can be raised under Settings → Preferences → Limits."


def current() -> Preferences:
    return _decode(tuple(db.run("SELECT name, value FROM preference")))


@lru_cache(1)
def _decode(rows: tuple[tuple[str, str], ...]) -> Preferences:
    return msgspec.convert({name: msgspec.json.decode(value) for name, value in rows}, Preferences)


def describe(name: str) -> Meta:
    """A numeric preference's title, unit (as `description`) and range."""
    meta: Meta = Preferences.__annotations__[name].__metadata__[0]
    return meta


def update(changes: dict[str, Any]) -> None:
    """Numbers may be given as typed text. Either all are saved or none."""
    with db.writing():
        for name, given in changes.items():
            try:
                value = getattr(msgspec.convert({name: given}, Preferences, strict=False), name)
            except msgspec.ValidationError:
                meta = describe(name)
                raise Refusal(f"{meta.title}: give a whole number from {meta.ge:,} to {meta.le:,}.") from None
            PreferenceRow.insert(name=name, value=to_json(value)).on_conflict_replace().execute()
