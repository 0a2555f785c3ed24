"""Runs: the list, one run's report, and starting, cancelling and undoing them."""

from contextlib import suppress
from itertools import islice
from typing import Any

from flask import Blueprint, Response, render_template, request, url_for

from webapp.database.masking import MASK
from webapp.engine import past_runs, workflows
from webapp.engine.plan import Plan
from webapp.engine.run import ACTIVE, Run
from webapp.engine.tally import tallies
from webapp.errors import NotFound, Refusal
from webapp.memory import browse, history
from webapp.memory.address import DEFAULT_INSTANCE
from webapp.memory.browse import Found, Selection
from webapp.service import runs
from webapp.values import UNDEFINED, counted, from_json, quoted
from webapp.web.frame import confirm, done
from webapp.web.layout import Layout

PAGE_SIZE = 50
_ENTRIES_FOUND = 10
_QUICK_RUN_SECONDS = 0.04  # a run that ends within this is shown as ended, with no flicker of progress

blueprint = Blueprint("runs", __name__)


def launch(run: Run) -> int:
    runs.start(run).join(_QUICK_RUN_SECONDS)
    return run.id


def launch_as_asked(plan: Plan, *, dry: bool = False, input: str = "") -> int:
    """`input` is JSON, for when the form has none."""
    form = request.form
    try:
        given = from_json(text) if (text := form.get("input", input).strip()) else UNDEFINED
    except Refusal as refusal:
        raise Refusal(f"Input: {refusal}") from None
    trigger = _trigger_if_there(plan, form.get("trigger"))
    instance = form.get("instance", DEFAULT_INSTANCE)
    return launch(Run(plan, given, instance=instance, trigger=trigger, dry=dry or "dry" in form))


def _trigger_if_there(plan: Plan, name: str | None) -> str | None:
    return next((place.name for place in plan.triggers if place.name == name), None)


def report(id: int, after: int = 0) -> dict[str, Any]:
    """What `runs/report.html` shows."""
    run = past_runs.get(id)
    steps = past_runs.steps(id, PAGE_SIZE + 1, after=after)
    shown = dict(islice(steps.items(), PAGE_SIZE))
    return {
        "run": run,
        "steps": shown,
        "more_after": max(shown) if len(steps) > PAGE_SIZE else None,
        "changes": history.count_of_run(id) if run.has_ended and not run.undone else 0,
    }


@blueprint.get("/runs")
def show_all() -> str:
    wanted = {name: request.args.get(name, "") for name in ("workflow", "instance", "status")}
    search, before = request.args.get("search", "").strip(), request.args.get("before", 0, int)
    found = past_runs.newest(PAGE_SIZE + 1, before=before, containing=search, with_dry=True, **wanted)
    return render_template(
        "runs/list.html",
        runs=found[:PAGE_SIZE],
        before=found[PAGE_SIZE - 1].id if len(found) > PAGE_SIZE else None,
        names=workflows.labels(),
        remembered=_remembered(wanted["workflow"], wanted["instance"], search) if search and not before else [],
    )


def _remembered(workflow: str, instance: str, search: str) -> list[Found]:
    """Runs keep only samples of their items, but memory has every item that it would stop."""
    selections = [Selection(workflow=workflow, instance=instance)]
    if workflow in {saved.id for saved in workflows.every()}:
        nodes = (place.node for place in workflows.get(workflow).plan.places if not place.node.invalid)
        uses = {(use.scope, use.collection or "") for node in nodes if (use := node.memory_use())}
        selections = [Selection(scope, workflow, instance, collection) for scope, collection in sorted(uses)]
    found = (one for selection in selections for one in browse.entries(selection, search=search, batch=_ENTRIES_FOUND))
    return list(islice(found, _ENTRIES_FOUND))


@blueprint.get("/runs/<int:id>")
def show(id: int) -> str:
    shown = report(id, request.args.get("after", 0, int))
    diagram: dict[str, Any] = {}
    with suppress(NotFound):  # its workflow is deleted
        saved = workflows.get(shown["run"].workflow)
        diagram = {"saved": saved, "plan": saved.plan, "layout": Layout(saved.plan), "tallies": tallies(id)}
    return render_template("runs/page.html", name=workflows.labels().get(shown["run"].workflow), **shown, **diagram)


@blueprint.get("/runs/<int:id>/steps/<int:number>")
def step(id: int, number: int) -> str:
    record = past_runs.step(id, number)
    if record is None:
        raise NotFound("This step's record is no longer kept.")
    return render_template("runs/step.html", run=past_runs.get(id), step=record)


@blueprint.post("/workflows/<id>/runs")
def start(id: str) -> Response:
    launch_as_asked(workflows.get(id).plan)
    return done()


@blueprint.post("/runs/<int:id>/again")
def again(id: int) -> Response:
    run, text = past_runs.get(id), past_runs.input_of(id)
    if text is None:
        raise Refusal("This run's input was too large to keep, so it cannot be run again from here.")
    if MASK in text:
        raise Refusal("This run's input held a secret, which was not kept. Use “Run with an input” in the editor.")
    plan = workflows.get(run.workflow).plan
    trigger = _trigger_if_there(plan, run.trigger)
    input = from_json(text) if text else UNDEFINED
    new = launch(Run(plan, input, instance=run.instance, trigger=trigger, dry=bool(run.dry)))
    in_editor = "in_editor" in request.args
    return done(to=url_for("editor.show", id=plan.id, run=new) if in_editor else url_for("runs.show", id=new))


@blueprint.post("/runs/<int:id>/cancel")
def cancel(id: int) -> Response:
    if run := ACTIVE.get(id):
        run.cancel()
    elif not past_runs.get(id).has_ended:
        raise Refusal("A command started this run. Press Ctrl-C where that command is running.")
    return done()


@blueprint.route("/runs/<int:id>/undo", methods=["GET", "POST"])
def undo(id: int) -> Response | str:
    if request.method != "POST":
        text = (
            f"Its {counted(history.count_of_run(id), 'change')} to memory will be taken back, except to entries that "
            "have changed since. What it sent or wrote outside stays as it is."
        )
        return confirm("Undo this run's memory changes?", text, "Undo")
    undone = past_runs.undo(id)
    message = f"Took back its changes to {counted(undone.restored, 'entry', 'entries')}."
    if undone.left:
        keys = ", ".join(quoted(key) for _, key in undone.left[:5]) + (", …" if len(undone.left) > 5 else "")
        message += f" Left {len(undone.left):,} that changed since: {keys}."
    return done(message)
