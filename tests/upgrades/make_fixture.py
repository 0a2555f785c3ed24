"""Writes what this release leaves on disk to releases/VERSION/, for every later release to open.

Run it once for each release, and never again after that is out: python -m tests.upgrades.make_fixture
"""

import importlib.metadata
import json
import shutil
from pathlib import Path

from tests.support.building import file_of, line, node
from tests.upgrades.contents import MADE, RELEASES, contents
from webapp import clock, service
from webapp.database import close_data_folder, db, folder, preferences, vault
from webapp.engine import instances, workflows
from webapp.engine.node import NODE_TYPES
from webapp.engine.plan import Plan
from webapp.formats import recipes
from webapp.formats.backup import write_backup
from webapp.formats.store_file import FORMATS, export_entries
from webapp.formats.workflow_file import as_document, write_workflow
from webapp.memory.address import locate
from webapp.memory.browse import Selection
from webapp.memory.store import by_hand
from webapp.values import to_json

VALUES = [None, False, 0, 1.0, "", "1", "=é😀\n", 2**63 + 1, {"b": [1], "a": {}}, "Bearer not-a-real-secret"]


def fill_data_folder():
    made_up = vault.Vault("fixture-token", "fixture-key", {vault.GENERAL: {"TOKEN": "not-a-real-secret"}})
    folder.write_private(vault.FILE, to_json(made_up).encode())
    preferences.update({"keep_days": 30})
    instances.create("shop", {"region": "eu"})
    with by_hand("Fixture") as memory:
        for number, value in enumerate(VALUES):
            memory.collection(locate("shared", "values")).set(f"k{number}", value, 3_600 if number % 2 else None)
        memory.collection(locate("persist", "default", instance="shop")).set("kept", "for the shop")

    orders = line(
        node("Only new", "remove-duplicates", key="input.id"),
        node("Has it changed", "changed", value="input.price", key="input.name", first_run="pass"),
        node("Tell", "notify", message="Order {{ input.id }}"),
        node("Count", "data-store", operation="increment", key="orders"),
        name="Orders",
    )
    for instance in ("default", "shop"):
        orders.output([{"id": 1, "name": "tea", "price": 2}, {"id": 2, "name": "jam", "price": 3}], instance=instance)
    edited = workflows.get(orders.id).document()
    edited.description = "Edited once, so that there is something to undo."
    workflows.save(orders.id, edited)

    gone = line(node("Keep", "data-store", operation="set", key="left", value="behind"), name="Deleted")
    gone.output()
    workflows.delete(gone.id, with_memory=False)
    line(node("Stop", "stop", status="failure", message="On purpose"), name="Failing").failure()


def documents():
    """The gallery's workflows, and a draft that names every setting of every node."""
    for recipe in recipes.every():
        answers = {blank.name: blank.placeholder or "1" for blank in recipe.blanks if blank.required}
        yield recipe.slug, recipes.build(recipe.slug, answers, "http://127.0.0.1:8347")
    nodes = [
        {"name": type, "type": type, "with": dict.fromkeys(known.settings, "")} for type, known in NODE_TYPES.items()
    ]
    yield "every-setting", as_document(file_of(*nodes, name="Every setting"))


def make(release: Path):
    shutil.rmtree(release, ignore_errors=True)
    (release / "workflows").mkdir(parents=True)
    clock.now = lambda: MADE
    service.prepare(release / "data")
    fill_data_folder()

    errors = {}
    for name, document in documents():
        (release / "workflows" / f"{name}.yaml").write_text(write_workflow(document), "utf-8")
        errors[name] = bool(Plan("", document).errors)
    for format in FORMATS:
        (release / f"entries.{format}").write_bytes(b"".join(export_entries(Selection(), format)))
    write_backup(release / "backup")
    expected = {"contents": contents(), "drafts": [name for name, is_draft in errors.items() if is_draft]}
    (release / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")

    with db.alone() as writer:
        writer.execute("VACUUM")
    close_data_folder()
    shutil.rmtree(release / "data" / "locks")


if __name__ == "__main__":
    make(RELEASES / importlib.metadata.version("scrubjay"))
