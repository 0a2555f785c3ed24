"""Saved workflows, their earlier versions, and their plans."""

import os
import re
from itertools import count

import msgspec

from webapp import clock
from webapp.database import db
from webapp.database.tables import EditRow, WorkflowRow
from webapp.engine.document import Document
from webapp.engine.node import NODE_TYPES, Problem
from webapp.engine.plan import Plan
from webapp.engine.survey import Survey
from webapp.errors import Conflict, NotFound, Refusal, Stale, did_you_mean
from webapp.memory import erase
from webapp.memory.browse import Selection
from webapp.values import MIB, quoted, to_json

MAX_NAME = 200
MAX_NODES = 1_000
MAX_BYTES = 5 * MIB
UNDO_DEPTH = 100

_plans: dict[str, tuple[int, Plan]] = {}  # the latest revision of each workflow that this process has met


class Saved(msgspec.Struct):
    id: str
    name: str
    revision: int
    enabled: bool
    modified: float

    @property
    def plan(self) -> Plan:
        """Shared between threads, so never changed: edit what `document` gives."""
        cached = _plans.get(self.id)
        if cached is None or cached[0] < self.revision:
            revision, text = db.run("SELECT revision, document FROM workflow WHERE id = ?", (self.id,)).fetchone()
            cached = _plans[self.id] = revision, Plan(self.id, _decode(text))
        return cached[1]

    def document(self) -> Document:
        """A copy of its own for the caller."""
        return _decode(to_json(self.plan.document))


_SELECT = "SELECT id, name, revision, enabled, modified FROM workflow WHERE NOT deleted"


def _decode(text: str) -> Document:
    return msgspec.json.decode(text, type=Document)


def _select(condition: str, *parameters: str) -> list[Saved]:
    rows = db.run(f"{_SELECT} {condition}", parameters)
    return [Saved(id, name, revision, bool(enabled), modified) for id, name, revision, enabled, modified in rows]


def every() -> list[Saved]:
    return _select("ORDER BY name COLLATE NOCASE")


def get(id: str, revision: int | None = None) -> Saved:
    """Refuses if `revision` is given and is no longer the latest."""
    if not (found := _select("AND id = ?", id)):
        raise NotFound(f"There is no workflow with the ID {quoted(id)}. It may have been deleted.")
    if revision not in (None, found[0].revision):
        raise Stale("This workflow was changed in another tab or window, so nothing was done.")
    return found[0]


def find(id_or_name: str) -> Saved:
    if found := _select("AND id = ?", id_or_name) or _select("AND name = ?", id_or_name):
        return found[0]
    advice = did_you_mean(id_or_name, (saved.name for saved in every()))
    raise NotFound(f"There is no workflow named {quoted(id_or_name)}.{advice}")


def labels() -> dict[str, str]:
    """Names by ID, of deleted workflows too."""
    rows = db.run("SELECT id, name, deleted FROM workflow")
    return {id: f"{name} (deleted)" if deleted else name for id, name, deleted in rows}


def id_of(id_or_name: str) -> str:
    """For choosing memory, which a deleted workflow may have left. Blank stays blank."""
    return id_or_name if not id_or_name or id_or_name in labels() else find(id_or_name).id


def problems(plan: Plan) -> list[Problem]:
    return Survey(plan, lambda: (saved.plan for saved in every())).problems()


def create(document: Document, *, enabled: bool = False) -> Saved:
    """Under a fresh ID, and with a number after its name if that is taken."""
    id = os.urandom(6).hex()
    with db.writing():
        taken = {name for (name,) in db.run("SELECT name FROM workflow WHERE NOT deleted")}
        document.name = unused_name(document.name.strip(), taken)
        fields = {"name": document.name, "document": _encode(document), "modified": clock.now()}
        WorkflowRow.insert(id=id, revision=1, enabled=enabled, deleted=False, **fields).execute()
    return get(id)


def save(id: str, document: Document, *, revision: int | None = None, continues: bool = False) -> Saved:
    """An edit that `continues` the last, as further typing does, is undone together with it."""
    with db.writing():
        before = _row(id, revision)
        if _encode(document) != before.document:
            edits = EditRow.workflow == id
            kept = EditRow.select(EditRow.id).where(edits).order_by(EditRow.id.desc()).limit(UNDO_DEPTH - 1)
            EditRow.delete().where(edits & (EditRow.undone | EditRow.id.not_in(kept))).execute()
            if not continues:
                EditRow.insert(workflow=id, undone=False, document=before.document).execute()
            _replace(before, document)
    return get(id)


def step_back(id: str, revision: int, *, redo: bool) -> Saved:
    """Undoes the last edit, or redoes the last that was undone."""
    with db.writing():
        before = _row(id, revision)
        edits = EditRow.select().where((EditRow.workflow == id) & (EditRow.undone == redo))
        if edit := edits.order_by(EditRow.id.desc()).first():
            edit.delete_instance()
            EditRow.insert(workflow=id, undone=not redo, document=before.document).execute()
            _replace(before, _decode(edit.document))
    return get(id)


def can_step_back(id: str, *, redo: bool) -> bool:
    return bool(db.run("SELECT 1 FROM edit WHERE workflow = ? AND undone = ?", (id, redo)).fetchone())


def switch(id: str, *, enabled: bool) -> Saved:
    with db.writing():
        # Its schedules count from now, and do not make up for the time that it was off.
        changing = (WorkflowRow.id == id) & (WorkflowRow.enabled != enabled)
        WorkflowRow.update(enabled=enabled, modified=clock.now()).where(changing).execute()
    return get(id)


def delete(id: str, *, with_memory: bool) -> None:
    with db.writing():
        _row(id, None)
        WorkflowRow.update(deleted=True, enabled=False).where(WorkflowRow.id == id).execute()
        EditRow.delete().where(EditRow.workflow == id).execute()
    if with_memory:
        erase.clear(Selection(workflow=id, with_hidden=True))
    _plans.pop(id, None)


def unused_name(name: str, taken: set[str], separator: str = " ") -> str:
    if name not in taken:
        return name
    stem = re.sub(rf"{separator}\d+$", "", name)
    return next(candidate for number in count(2) if (candidate := f"{stem}{separator}{number}") not in taken)


def _row(id: str, revision: int | None) -> WorkflowRow:
    row: WorkflowRow = WorkflowRow.get_by_id(get(id, revision).id)
    return row


def _replace(row: WorkflowRow, document: Document) -> None:
    if _select("AND name = ? AND id != ?", document.name, row.id):
        raise Conflict(f"Another workflow is already named {quoted(document.name)}.")
    fields = {"name": document.name, "document": _encode(document), "modified": clock.now()}
    WorkflowRow.update(revision=row.revision + 1, **fields).where(WorkflowRow.id == row.id).execute()
    if document.name != row.name:
        _follow_renaming(row.name, document.name)


def _follow_renaming(old: str, new: str) -> None:
    """Sub Flows call a workflow by its name."""
    for caller in list(WorkflowRow.select().where(~WorkflowRow.deleted & WorkflowRow.document.contains(to_json(old)))):
        document = _decode(caller.document)
        for spec in document.nodes:
            settings = NODE_TYPES[spec.type].settings
            spec.settings |= {
                key: new
                for key, typed in spec.settings.items()
                if typed == old and settings[key].suggest == "workflows"
            }
        if to_json(document) != caller.document:
            _replace(caller, document)


def _encode(document: Document) -> str:
    name_collections(document)
    if not 0 < len(document.name.strip()) <= MAX_NAME:
        raise Refusal(f"A workflow's name needs 1 to {MAX_NAME} characters.")
    if len(document.nodes) > MAX_NODES:
        raise Refusal(f"The workflow has {len(document.nodes):,} nodes, and the limit is {MAX_NODES:,}.")
    text = to_json(document)
    if len(text.encode()) > MAX_BYTES:
        raise Refusal("The workflow is larger than the limit of 5 MiB.")
    return text


def name_collections(document: Document) -> None:
    """Writes in the settings that are made from a node's name, so that renaming the node keeps its memory."""
    wanted = [
        (spec, key)
        for spec in document.nodes
        for key, setting in NODE_TYPES[spec.type].settings.items()
        if setting.from_name and not spec.settings.get(key)
    ]
    taken = {
        str(spec.settings[key]) for key in {key for _, key in wanted} for spec in document.nodes if key in spec.settings
    }
    for spec, key in wanted:
        slug = "-".join(re.findall(r"\w+", spec.name.lower()))[:90] or spec.type
        spec.settings[key] = unused_name(slug, taken, "-")
        taken.add(spec.settings[key])
