"""Workflows: the list, and the ways to get a new one."""

from typing import Any, NamedTuple

from flask import Blueprint, Response, render_template, request, url_for

from webapp.engine import past_runs, workflows
from webapp.engine.document import FORMAT, Document, NodeSpec
from webapp.engine.node import Trigger
from webapp.engine.past_runs import RunSummary
from webapp.engine.plan import Plan
from webapp.errors import Refusal
from webapp.formats import recipes
from webapp.formats.workflow_file import read_workflow, write_workflow
from webapp.memory import browse
from webapp.memory.browse import Selection
from webapp.service import failures
from webapp.values import counted
from webapp.web.frame import confirm, done

PAGE_SIZE = 30
STRIP_RUNS = 14

blueprint = Blueprint("home", __name__)


class Row(NamedTuple):
    saved: workflows.Saved
    plan: Plan
    runs: list[RunSummary]  # newest first
    next_run: float | None
    is_failing: bool


def listing(*, runs: int) -> dict[str, Any]:
    """The page of workflows that the address asks for."""
    search, start = request.args.get("search", "").strip().casefold(), max(request.args.get("after", 0, int), 0)
    every = workflows.every()
    found = [saved for saved in every if search in saved.name.casefold()]
    rows = [_row(saved, runs) for saved in found[start : start + PAGE_SIZE]]
    return {"rows": rows, "total": len(every), "after": start + PAGE_SIZE if len(found) > start + PAGE_SIZE else None}


def _row(saved: workflows.Saved, runs: int) -> Row:
    plan = saved.plan
    triggers = [place.node for place in plan.triggers if saved.enabled and not plan.errors]
    times = [node.next_run(plan.id, plan.document.timezone) for node in triggers if isinstance(node, Trigger)]
    next_run = min(filter(None, times), default=None)
    return Row(
        saved, plan, past_runs.newest(runs, with_dry=False, workflow=saved.id), next_run, failures.is_failing(saved.id)
    )


def _open(saved: workflows.Saved, message: str = "") -> Response:
    return done(message, to=url_for("editor.show", id=saved.id))


@blueprint.get("/")
def show() -> str:
    return render_template("home/page.html", recipes=recipes.every(), strip_runs=STRIP_RUNS, **listing(runs=STRIP_RUNS))


@blueprint.post("/workflows")
def create() -> Response:
    start = NodeSpec(name="Start", type="manual")
    return _open(workflows.create(Document(format=FORMAT, name="New workflow", nodes=[start])))


@blueprint.route("/recipes/<slug>", methods=["GET", "POST"])
def recipe(slug: str) -> Response | str:
    if request.method != "POST":
        return render_template("home/recipe.html", recipe=recipes.get(slug), origin=request.host_url.rstrip("/"))
    document = recipes.build(slug, request.form, request.host_url.rstrip("/"))
    saved = workflows.create(document, enabled="enabled" in request.form)
    is_on = saved.enabled and saved.plan.runs_by_itself
    return _open(saved, f"Created{' and switched on' if is_on else ''}. Press Run to try it.")


@blueprint.route("/import", methods=["GET", "POST"])
def import_file() -> Response | str:
    """The first post shows what the file can touch, and the second imports it."""
    if request.method != "POST":
        return render_template("home/import.html")
    file = request.files.get("file")
    content = file.read(workflows.MAX_BYTES + 1) if file else request.form.get("text", "").encode()
    if not content.strip():
        raise Refusal("The file is empty." if file else "Choose a file, or paste a workflow.")
    document = read_workflow(content)
    if "confirmed" in request.form:
        return _open(workflows.create(document), "Imported. It runs by itself only once you switch it on.")
    plan = Plan("", document)
    return render_template("home/import_preview.html", plan=plan, problems=workflows.problems(plan))


@blueprint.post("/workflows/<id>/switch")
def switch(id: str) -> Response:
    if enabled := "enabled" in request.form:
        workflows.get(id).plan.refuse_if_broken()
    saved = workflows.switch(id, enabled=enabled)
    return done(f"“{saved.name}” is switched {'on' if enabled else 'off'}.")


@blueprint.post("/workflows/<id>/duplicate")
def duplicate(id: str) -> Response:
    return _open(workflows.create(workflows.get(id).document()), "This is the copy. Its own memory starts empty.")


@blueprint.get("/workflows/<id>/export.<any(yaml, json):format>")
def export(id: str, format: str) -> Response:
    document = workflows.get(id).plan.document
    response = Response(write_workflow(document, as_json=format == "json"), mimetype=f"application/{format}")
    name = "".join(letter if letter.isascii() and letter.isalnum() else " " for letter in document.name.lower())
    response.headers.set("Content-Disposition", "attachment", filename=f"{'-'.join(name.split()) or id}.{format}")
    return response


@blueprint.route("/workflows/<id>/delete", methods=["GET", "POST"])
def delete(id: str) -> Response | str:
    saved = workflows.get(id)
    if request.method != "POST":
        kept = browse.count(Selection(workflow=id))
        option = ("memory", f"Erase its memory too ({counted(kept, 'entry', 'entries')})") if kept else None
        text = "This cannot be undone." + (" Memory that you keep stays listed in the Data store." if kept else "")
        return confirm(f"Delete “{saved.name}”?", text, "Delete", option=option)
    workflows.delete(id, with_memory="memory" in request.form)
    return done(f"Deleted “{saved.name}”.", to=url_for("home.show"))
