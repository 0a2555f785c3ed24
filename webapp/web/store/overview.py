"""The store as a whole: scopes, collections, a page of entries, and clearing."""

from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

from flask import Blueprint, Response, render_template, request, url_for

from webapp.database import preferences
from webapp.database.masking import MASK, mask
from webapp.engine import forgetting, instances, workflows
from webapp.memory import browse
from webapp.memory.address import SCOPES, Address
from webapp.memory.browse import Selection, Shelf
from webapp.values import MIB, counted
from webapp.web.frame import confirm, done

PAGE_SIZE = 50
MOST_SHELVES = 60

blueprint = Blueprint("store", __name__, url_prefix="/settings/preferences/data-store")


class Usage(NamedTuple):
    entries: int
    bytes: int
    share: float  # of the nearer limit, for the fullest owner: each has limits of its own


def chosen() -> Selection:
    given = {name: request.values.get(name, "") for name in ("scope", "workflow", "instance", "collection")}
    selection = Selection(with_hidden=False, **given)
    if MASK in selection.collection:  # a link hides any secret in a collection's name
        names = {shelf.address.collection for shelf in browse.shelves(replace(selection, collection=""))}
        if len(alike := [name for name in names if mask(name) == selection.collection]) == 1:
            return replace(selection, collection=alike[0])
    return selection


@blueprint.app_template_global()
def store_url(endpoint: str, place: Address | Selection, **more: Any) -> str:
    selection = Selection.of(place) if isinstance(place, Address) else place
    query = {name: getattr(selection, name) for name in ("scope", "workflow", "instance", "collection")} | more
    query["collection"] = mask(query["collection"])
    return url_for(f"store.{endpoint}", **{name: value for name, value in query.items() if value})


@blueprint.app_template_global()
def owner_of(address: Address, names: dict[str, str], with_instance: bool) -> str:
    owner = names.get(address.holder, "A deleted workflow") if address.scope == "workflow" else SCOPES[address.scope]
    return f"{owner} · {address.instance}" if with_instance and address.instance else owner


def _usage(shelves: list[Shelf]) -> Usage:
    entries: Counter[tuple[str, ...]] = Counter()
    sizes: Counter[tuple[str, ...]] = Counter()
    for shelf in shelves:
        entries[shelf.address[:3]] += shelf.entries
        sizes[shelf.address[:3]] += shelf.bytes
    limits = preferences.current()
    shares = (max(entries[one] / limits.scope_entries, sizes[one] / (limits.scope_mib * MIB)) for one in entries)
    return Usage(entries.total(), sizes.total(), max(shares, default=0))


@blueprint.get("")
def show() -> str:
    selection, search = chosen(), request.args.get("search", "")
    every = [shelf for shelf in browse.shelves(Selection()) if shelf.entries]
    found, after = browse.page(selection, PAGE_SIZE, after=request.args.get("after", ""), search=search, clipped=True)
    listed = [
        shelf
        for shelf in every
        if selection.scope in ("", shelf.address.scope) and selection.workflow in ("", shelf.address.holder)
    ]
    return render_template(
        "store/page.html",
        selection=selection,
        scopes={scope: _usage([one for one in every if one.address.scope == scope]) for scope in browse.STORED_SCOPES},
        shelves=listed[:MOST_SHELVES],
        unlisted=max(len(listed) - MOST_SHELVES, 0),
        holders={shelf.address.holder for shelf in every},
        count=browse.count(selection),
        total=sum(shelf.entries for shelf in every),
        found=found,
        after=after,
        names=workflows.labels(),
    )


def erase_on_confirming(selection: Selection, title: str, verb: str) -> Response | str:
    if request.method != "POST":
        entries = counted(browse.count(selection), "entry", "entries")
        text = f"This erases {entries}, history included. It cannot be undone."
        counting = store_url("count_runs", selection, key=mask(selection.key))
        option = "Leave no trace: also erase the run records and messages that quote this, and any safety copies"
        return confirm(title, text, verb, option=("runs", option), option_details=counting)
    erased = forgetting.erase(selection, with_runs="runs" in request.form)
    return done(f"Erased {counted(erased, 'entry', 'entries')}.")


@blueprint.route("/clear", methods=["GET", "POST"])
def clear() -> Response | str:
    selection = chosen()
    if selection.collection:
        what = f"the collection “{mask(selection.collection)}”"
    elif selection.workflow and selection.scope in ("", "workflow"):
        what = f"the memory of “{workflows.labels().get(selection.workflow, 'a deleted workflow')}”"
    else:
        what = f"the scope “{SCOPES[selection.scope]}”" if selection.scope else "everything"
    if selection.instance and selection.scope != "shared" and len(instances.names()) > 1:
        what += f" of the instance “{selection.instance}”"
    return erase_on_confirming(selection, f"Clear {what}?", "Clear")


@blueprint.get("/runs-quoting")
def count_runs() -> str:
    """Asked for by itself, as it reads the whole journal."""
    return f"({counted(forgetting.runs_quoting(replace(chosen(), key=request.args.get('key', ''))), 'run')})"
