"""Edits and runs, as the editor asks for them. Each edit is saved at once, unless the page is out of date."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import Response, request

from webapp.engine import editing, past_runs, workflows
from webapp.engine.document import Document
from webapp.engine.plan import Plan
from webapp.errors import Refusal
from webapp.values import read_as
from webapp.web.editor import widgets
from webapp.web.editor.view import blueprint, shown_now, update
from webapp.web.runs import launch_as_asked


def _as_shown(id: str) -> workflows.Saved:
    """Refuses if the page shows an older revision."""
    return workflows.get(id, request.form.get("revision", 0, int))


@contextmanager
def _editing(id: str) -> Iterator[Document]:
    saved = _as_shown(id)
    yield (document := saved.document())
    workflows.save(id, document, revision=saved.revision, continues="continues" in request.form)


def _open_node() -> str:
    return shown_now().get("node", "")


def _wire() -> tuple[str, str]:
    return request.values.get("source", ""), request.values.get("port", "")


@blueprint.post("/nodes")
def add(id: str) -> Response:
    source, port = _wire()
    with _editing(id) as document:
        target = request.values.get("target", "")
        name = editing.add(document, request.form["type"], source=source, port=port, target=target)
    return update(workflows.get(id), form="new", node=name, run="")


@blueprint.post("/wires")
def connect(id: str) -> Response:
    with _editing(id) as document:
        editing.connect(document, *_wire(), request.values.get("to", ""), instead_of=request.values.get("target", ""))
    return update(workflows.get(id), form="new", run="")


@blueprint.post("/node/<any(remove, duplicate, move_earlier):change>")
def change_node(id: str, change: str) -> Response:
    changes = {"remove": editing.remove, "duplicate": editing.duplicate, "move_earlier": editing.move_earlier}
    with _editing(id) as document:
        name = changes[change](document, _open_node())
    return update(workflows.get(id), form="new", node=name or _open_node(), run="")


@blueprint.post("/node")
def save_node(id: str) -> Response:
    """While its owner types, a workflow that is switched on is only previewed: half a setting must never run."""
    form, saved = request.form, _as_shown(id)
    name, is_typing = form["node"], "typing" in form
    if is_typing and saved.enabled and saved.plan.runs_by_itself:
        document = saved.document()
        widgets.fill(document.node(name), form)
        return update(saved, form="kept", draft=Plan(id, document))
    with _editing(id) as document:
        widgets.fill(document.node(name), form)
        if not is_typing and form["name"].strip() != name.strip():
            editing.rename(document, name, name := form["name"].strip())
    return update(workflows.get(id), form="kept", node=name)


@blueprint.post("/name")
def rename(id: str) -> Response:
    with _editing(id) as document:
        document.name = request.form["name"].strip()
    return update(workflows.get(id), form="kept")


@blueprint.post("/details")
def save_details(id: str) -> Response:
    form = request.form
    with _editing(id) as document:
        document.description, document.timezone = form["description"].strip(), form["timezone"].strip()
        document.overlap = "overlap" in form
        before, document.variables, document.variable_types = document.variables, {}, {}
        for name, type, text in zip(*map(form.getlist, ("variable", "type", "value")), strict=True):
            if name := name.strip():
                _declare(document, name, type, text, before.get(name))
    return update(workflows.get(id), form="kept")


def _declare(document: Document, name: str, type: str, text: str, before: object) -> None:
    if name in document.variables:
        raise Refusal(f"Two variables are named {name}. Rename one.")
    if type:
        document.variable_types[name] = type
    try:
        if widgets.is_unchanged(text, widgets.spell_variable(before, type)):
            document.variables[name] = before
        else:
            document.variables[name] = None if not text else read_as(type, text) if type else widgets.literal(text)
    except Refusal as refusal:
        raise Refusal(f"The variable {name}: {refusal}") from None


@blueprint.post("/<any(undo, redo):direction>")
def step_back(id: str, direction: str) -> Response:
    return update(workflows.step_back(id, _as_shown(id).revision, redo=direction == "redo"), form="new")


@blueprint.post("/run")
def run(id: str) -> Response:
    saved = _as_shown(id)
    started = launch_as_asked(saved.plan)
    return update(saved, form="kept" if _open_node() else "new", run=started)


@blueprint.post("/node/fetch-input")
def fetch_input(id: str) -> Response:
    """A dry run of the nodes before the open one, which need not be filled in yet."""
    saved = _as_shown(id)
    earlier = {place.name for place in saved.plan.place(_open_node()).earlier}
    editing.keep_only(document := saved.document(), earlier)
    (plan := Plan(id, document)).refuse_if_broken()
    input = past_runs.last_input(id, plan.default_trigger().name)  # a webhook's blank example has no fields to click
    return update(saved, form="kept", run=launch_as_asked(plan, dry=True, input=input))
