"""The JSON API."""

from typing import Any, TypeVar

import msgspec
from flask import Blueprint, Response, request

from webapp.database import vault
from webapp.database.masking import mask
from webapp.engine import instances, past_runs, workflows
from webapp.engine.run import ACTIVE, Run
from webapp.errors import Refusal
from webapp.formats.workflow_file import read_workflow, write_workflow
from webapp.memory import browse, erase
from webapp.memory.address import DEFAULT_INSTANCE
from webapp.memory.browse import Selection
from webapp.service.webhooks import webhook_url
from webapp.values import UNDEFINED, as_boolean, from_json, to_json
from webapp.web.bodies import read_body

T = TypeVar("T")

PAGE_SIZE = 1_000
MAX_PAGE_SIZE = 10_000

blueprint = Blueprint("api", __name__, url_prefix="/api")


class RunRequest(msgspec.Struct, forbid_unknown_fields=True):
    input: Any = None
    instance: str | None = None
    dry_run: bool = False


class InstanceRequest(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    variables: dict[str, Any] = {}


class SecretRequest(msgspec.Struct, forbid_unknown_fields=True):
    value: str
    instance: str | None = None


def answer(value: Any, status: int = 200) -> Response:
    return Response(to_json(value), status, mimetype="application/json")


def _body(shape: type[T]) -> T:
    content = read_body(request.environ)
    try:
        return msgspec.convert(from_json(content or b"{}"), shape)
    except (msgspec.ValidationError, Refusal) as error:
        raise Refusal(f"The request's body: {error}") from None


def _flag(name: str) -> bool:
    return as_boolean(request.args.get(name, "false"))


def _described(saved: workflows.Saved) -> dict[str, Any]:
    return {
        "id": saved.id,
        "name": saved.name,
        "enabled": saved.enabled,
        "webhook_url": webhook_url(request.host_url.rstrip("/"), saved.plan),
        "problems": [problem.described() for problem in workflows.problems(saved.plan)],
    }


@blueprint.get("/workflows")
def list_workflows() -> Response:
    return answer(
        {"workflows": [{"id": one.id, "name": one.name, "enabled": one.enabled} for one in workflows.every()]}
    )


@blueprint.post("/workflows")
def create_workflow() -> Response:
    return answer(
        _described(workflows.create(read_workflow(read_body(request.environ)), enabled=_flag("enabled"))), 201
    )


@blueprint.get("/workflows/<id>")
def export_workflow(id: str) -> Response:
    """JSON, which is YAML too, unless YAML is asked for."""
    as_yaml = request.args.get("format") == "yaml"
    text = write_workflow(workflows.find(id).plan.document, as_json=not as_yaml)
    return Response(text, mimetype="application/yaml" if as_yaml else "application/json")


@blueprint.put("/workflows/<id>")
def replace_workflow(id: str) -> Response:
    enabled = _flag("enabled") if "enabled" in request.args else None
    saved = workflows.save(workflows.find(id).id, read_workflow(read_body(request.environ)))
    return answer(_described(saved if enabled is None else workflows.switch(saved.id, enabled=enabled)))


@blueprint.delete("/workflows/<id>")
def delete_workflow(id: str) -> Response:
    workflows.delete(workflows.find(id).id, with_memory=_flag("memory"))
    return answer({"deleted": True})


@blueprint.post("/workflows/<id>/runs")
def run_workflow(id: str) -> Response:
    asked = _body(RunRequest)
    input = UNDEFINED if asked.input is None else asked.input
    run = Run(
        workflows.find(id).plan, input, instance=asked.instance or DEFAULT_INSTANCE, source="api", dry=asked.dry_run
    )
    return answer(run.execute().described())


@blueprint.get("/runs")
def list_runs() -> Response:
    wanted = {name: request.args.get(name, "") for name in ("workflow", "instance", "status")}
    found = past_runs.newest(100, before=request.args.get("before", 0, int), containing="", with_dry=True, **wanted)
    return answer(
        {"runs": [msgspec.structs.asdict(run) | {"id": str(run.id), "message": mask(run.message)} for run in found]}
    )


@blueprint.post("/runs/<int:id>/cancel")
def cancel_run(id: int) -> Response:
    past_runs.get(id)
    if run := ACTIVE.get(id):
        run.cancel()
    return answer({"cancelled": run is not None})


@blueprint.post("/runs/<int:id>/undo")
def undo_run(id: int) -> Response:
    undone = past_runs.undo(id)
    left = [{"scope": address.scope, "collection": address.collection, "key": key} for address, key in undone.left]
    return answer({"restored": undone.restored, "changed_since": mask(left)})


@blueprint.post("/instances")
def create_instance() -> Response:
    asked = _body(InstanceRequest)
    instances.create(asked.name, asked.variables)
    return answer({"name": asked.name}, 201)


@blueprint.put("/secrets/<name>")
def set_secret(name: str) -> Response:
    asked = _body(SecretRequest)
    if instance := asked.instance or request.args.get("instance", vault.GENERAL):
        instances.require(instance)
    vault.set_secret(name, asked.value, instance)
    return answer({"name": name})


@blueprint.delete("/secrets/<name>")
def delete_secret(name: str) -> Response:
    vault.delete_secret(name, request.args.get("instance", vault.GENERAL))
    return answer({"deleted": True})


def _selection(*others: str) -> Selection:
    """A misspelt filter is refused, since ignoring it would widen a DELETE."""
    filters = ("scope", "workflow", "instance", "collection", "key")
    if unknown := request.args.keys() - {*filters, *others}:
        raise Refusal(f"“{min(unknown)}” is not a filter. Use {', '.join(filters)}.")
    given = {name: request.args.get(name, "") for name in filters}
    given["workflow"] = workflows.id_of(given["workflow"])
    return Selection(with_hidden=False, **given)


@blueprint.get("/store")
def list_entries() -> Response:
    limit = request.args.get("limit", 0, int) if request.args.get("limit") else PAGE_SIZE
    if not 1 <= limit <= MAX_PAGE_SIZE:
        raise Refusal(f"limit must be a whole number from 1 to {MAX_PAGE_SIZE:,}.")
    selection = _selection("after", "limit", "search")
    found, cursor = browse.page(
        selection, limit, after=request.args.get("after", ""), search=request.args.get("search", "")
    )
    return answer({"entries": mask([browse.describe(one) for one in found]), "next": cursor})


@blueprint.delete("/store")
def clear_entries() -> Response:
    return answer({"cleared": erase.clear(_selection())})
