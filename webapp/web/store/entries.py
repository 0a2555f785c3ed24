"""One entry: seeing it with its history, and adding, editing, restoring and deleting it."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from flask import Response, render_template, request

from webapp import clock
from webapp.database.masking import MASK, mask
from webapp.database.tables import ChangeRow
from webapp.durations import parse_duration
from webapp.engine import instances, workflows
from webapp.errors import Conflict, NotFound, Refusal, Stale
from webapp.memory import browse, history
from webapp.memory.address import DEFAULT_COLLECTION, DEFAULT_INSTANCE, Address, locate
from webapp.memory.browse import Found, Selection
from webapp.memory.store import by_hand
from webapp.values import format_of, from_json, is_number, quoted, read_as, to_pretty_json
from webapp.web.frame import done
from webapp.web.store.overview import blueprint, chosen, erase_on_confirming

HISTORY_SHOWN = 50
CHART_WIDTH, CHART_HEIGHT = 600, 96
_AUTHOR = "Preferences"


def _asked_for() -> Found:
    """Pages show a key with any secret in it masked, so that is how it comes back."""
    selection, key = chosen(), request.args.get("key", "")
    found = list(browse.entries(replace(selection, key=key))) if key else []
    if not found and MASK in key:
        found = [one for one in browse.entries(selection) if mask(one.entry.key) == key]
    if len(found) != 1:
        raise NotFound(f"The entry {quoted(key)} is not there any more.")
    return found[0]


def _typed_value() -> Any:
    try:
        return read_as(request.form["format"], request.form["value"])
    except Refusal as refusal:
        raise Refusal(f"Value: {refusal} Change it, or its type.") from None


def _typed_expiry() -> float | None:
    text = request.form.get("ttl", "").strip()
    if not text:
        return None
    if not (seconds := parse_duration(text)):
        raise Refusal("Forget after: it would be gone at once. Give a longer time, or leave it blank.")
    return clock.now() + seconds


def _chart(changes: list[ChangeRow]) -> dict[str, Any] | None:
    numbers = (from_json(one.after) for one in reversed(changes) if one.after and len(one.after) < 40)
    values = [value for value in numbers if is_number(value)]
    if len(values) < 2:
        return None
    low, high = min(values), max(values)
    depths = [Fraction(high) - Fraction(value) for value in values]  # as floats they could overflow
    deepest = max(depths) or 1
    points = [
        (round(index * CHART_WIDTH / (len(values) - 1)), round(CHART_HEIGHT * depth / deepest))
        for index, depth in enumerate(depths)
    ]
    return {"points": points, "low": low, "high": high, "width": CHART_WIDTH, "height": CHART_HEIGHT}


@blueprint.get("/entry")
def show_entry() -> str:
    address, entry = _asked_for()
    value = mask(entry.value)
    # A form would turn a carriage return into a plain line break.
    format = "json" if isinstance(value, str) and ("\r" in value or "\0" in value) else format_of(value)
    changes = history.of_entry(address, entry.key, HISTORY_SHOWN)
    return render_template(
        "store/entry.html",
        address=address,
        entry=entry,
        format=format,
        text=value if format == "text" else to_pretty_json(value),
        changes=changes,
        chart=_chart(changes),
        names=workflows.labels(),
    )


@blueprint.post("/entry")
def edit_entry() -> Response:
    with by_hand(_AUTHOR) as memory:
        address, entry = _asked_for()
        if repr(entry.modified) != request.form["modified"]:
            raise Stale(f"This entry was changed while it was open, to {quoted(mask(entry.value))}. Open it again.")
        if MASK in request.form["value"] and mask(entry.text) != entry.text:
            raise Refusal(f"The value holds a secret, shown as {MASK}. Type it out, or the dots would be stored.")
        expires = None if "for_good" in request.form else _typed_expiry() or entry.expires
        memory.collection(address).put(entry.key, _typed_value(), expires)
    return done(f"Saved {quoted(entry.key)}.")


@blueprint.route("/entry/delete", methods=["GET", "POST"])
def delete_entry() -> Response | str:
    address, entry = _asked_for()
    return erase_on_confirming(Selection.of(address, entry.key), f"Delete {quoted(mask(entry.key))}?", "Delete")


@blueprint.post("/entry/forget")
def forget_entry() -> Response:
    """Unlike deleting, this keeps the entry's history."""
    with by_hand("Forget") as memory:
        address, entry = _asked_for()
        memory.collection(address).delete(entry.key)
    return done(f"Forgot {quoted(entry.key)}. The next run treats it as never seen.")


@blueprint.post("/entry/restore/<int:change>")
def restore_entry(change: int) -> Response:
    address, entry = _asked_for()
    history.restore(address, entry.key, change)
    return done(f"Restored {quoted(entry.key)}.")


@blueprint.route("/new", methods=["GET", "POST"])
def add_entry() -> Response | str:
    if request.method != "POST":
        return render_template("store/new.html", selection=chosen(), workflows=workflows.every())
    key = request.form["key"]
    with by_hand(_AUTHOR) as memory:
        collection = memory.collection(_typed_address())
        if collection.get(key):
            raise Conflict(f"There is already an entry with the key {quoted(key)}. Open that one to change it.")
        collection.put(key, _typed_value(), _typed_expiry())
    return done(f"Added {quoted(key)}.")


def _typed_address() -> Address:
    selection = chosen()
    instances.require(instance := selection.instance or DEFAULT_INSTANCE)
    if selection.scope not in browse.STORED_SCOPES:
        raise Refusal("Choose a scope.")
    workflow = workflows.get(selection.workflow).id if selection.scope == "workflow" else ""
    return locate(selection.scope, selection.collection or DEFAULT_COLLECTION, workflow=workflow, instance=instance)
