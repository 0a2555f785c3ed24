"""What opens over the editor: the palette, a run's options, and the picture to pick a target from."""

from flask import render_template, request

from webapp.engine import past_runs, workflows
from webapp.engine.node import GROUPS, NODE_TYPES, Trigger
from webapp.engine.plan import Place, Plan
from webapp.engine.samples import Samples
from webapp.memory.address import DEFAULT_INSTANCE
from webapp.nodes.browser import tools
from webapp.values import from_json
from webapp.web.editor.view import blueprint, shown_now


@blueprint.get("/palette")
def palette(id: str) -> str:
    plan, wire = workflows.get(id).plan, request.args.to_dict()
    wants_trigger = "source" not in wire
    kinds = [kind for kind in NODE_TYPES.values() if issubclass(kind, Trigger) == wants_trigger]
    kinds.sort(key=lambda kind: (list(GROUPS).index(kind.group), kind.rank, kind.title))
    wired = plan.by_name[wire["source"]].wires.get(wire["port"], []) if wire.get("source") in plan.by_name else []
    others = [place for place in plan.places if place not in plan.triggers and place not in wired]
    groups = {title: found for group, title in GROUPS.items() if (found := [k for k in kinds if k.group == group])}
    return render_template("editor/palette.html", plan=plan, wire=wire, groups=groups, others=others)


@blueprint.get("/run")
def run_options(id: str) -> str:
    plan = workflows.get(id).plan
    if not plan.triggers:
        plan.refuse_if_broken()
    trigger = plan.place(request.args["trigger"]) if "trigger" in request.args else plan.default_trigger()
    last = past_runs.last_input(id, trigger.name)
    example = from_json(last) if last else trigger.node.example() if isinstance(trigger.node, Trigger) else {}
    return render_template("editor/run_options.html", plan=plan, trigger=trigger, example=example)


@blueprint.route("/picker", methods=["GET", "POST"])
def picker(id: str) -> str:
    if request.method == "POST":
        survey = tools.survey_page(request.form.get("instance", DEFAULT_INSTANCE), request.form["url"])
        return render_template("editor/picture.html", survey=survey)
    plan = workflows.get(id).plan
    return render_template("editor/picker.html", url=_page_opened(plan, plan.place(shown_now().get("node", ""))))


def _page_opened(plan: Plan, open_node: Place) -> str:
    for place in [open_node, *open_node.earlier]:
        if place.node.type == "open-page":
            last = Samples(plan, place, DEFAULT_INSTANCE).first_output(place) or {}
            return str(place.node.fixed("url") or last.get("url", ""))
    return ""
