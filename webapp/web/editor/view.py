"""What the editor shows: a workflow, perhaps with one node open and one run's path lit."""

from collections import defaultdict
from typing import Any, Literal
from urllib.parse import parse_qsl, urlsplit

from flask import Blueprint, Response, render_template, url_for
from htmx_flask import make_response, request

from webapp.engine import past_runs, workflows
from webapp.engine.node import Problem
from webapp.engine.plan import Plan
from webapp.engine.tally import tallies
from webapp.errors import NotFound
from webapp.memory.address import DEFAULT_INSTANCE
from webapp.web.editor.panel import NodePanel
from webapp.web.editor.widgets import spell_variable
from webapp.web.layout import Layout
from webapp.web.runs import report

_RECENT_RUNS = 5

blueprint = Blueprint("editor", __name__, url_prefix="/workflows/<id>")


def shown_now() -> dict[str, str]:
    """The `node` and `run` in the address of the page that is asking."""
    return dict(parse_qsl(urlsplit(request.htmx.current_url or "").query))


def scene(saved: workflows.Saved, node: str, run: str, draft: Plan | None = None) -> dict[str, Any]:
    plan = draft or saved.plan
    problems: defaultdict[str | None, list[Problem]] = defaultdict(list)
    for problem in workflows.problems(plan):
        problems[problem.node].append(problem)
    try:
        summary = past_runs.get(int(run)) if run.isdecimal() else None
    except NotFound:
        summary = None
    shown: dict[str, Any] = {
        "saved": saved,
        "plan": plan,
        "is_draft": draft is not None,
        "layout": Layout(plan),
        "problems": dict(problems),
        "run": summary,
        "tallies": tallies(summary.id) if summary else {},
        "can_undo": workflows.can_step_back(saved.id, redo=False),
        "can_redo": workflows.can_step_back(saved.id, redo=True),
        "panel": None,
    }
    if node in plan.by_name:
        instance = request.values.get("instance", summary.instance if summary else DEFAULT_INSTANCE)
        return shown | {"panel": NodePanel(plan, plan.by_name[node], instance, problems[node])}
    if summary:
        return shown | report(summary.id) | {"run": summary}
    return shown | {"recent": past_runs.newest(_RECENT_RUNS, workflow=saved.id), "spell_variable": spell_variable}


def update(
    saved: workflows.Saved,
    *,
    form: Literal["new", "kept"],
    push: bool = False,
    draft: Plan | None = None,
    **changes: Any,
) -> Response:
    """Redraws the page. A form that is kept is not touched, as it may hold newer typing than was sent."""
    state = {"node": "", "run": ""} | shown_now() | {name: str(value or "") for name, value in changes.items()}
    shown = scene(saved, state["node"], state["run"], draft)
    address = url_for(
        "editor.show", id=saved.id, node=shown["panel"] and state["node"], run=shown["run"] and state["run"]
    )
    history = {"push_url" if push else "replace_url": address}
    html = render_template("editor/update.html", keeps_form=form == "kept", **shown)
    response: Response = make_response(html, reswap="none", **history)
    return response


@blueprint.get("")
def show(id: str) -> str:
    shown = scene(workflows.get(id), request.args.get("node", ""), request.args.get("run", ""))
    return render_template("editor/page.html", **shown)


@blueprint.get("/view")
def view(id: str) -> Response:
    """Opens another node or run. Asked for neither, it brings the page up to date."""
    changes = {name: request.args[name] for name in ("node", "run") if name in request.args}
    saved = workflows.get(id)
    # A form that is kept beside a newer revision would save its old settings over another tab's edit.
    is_current = request.args.get("revision", type=int) == saved.revision
    return update(saved, form="kept" if is_current and not changes else "new", push=bool(changes), **changes)
