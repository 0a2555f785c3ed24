"""What each release left on disk opens whole. These files are never edited to make a test pass."""

import importlib.metadata
import json
import shutil

import pytest

from tests.support.building import Workflow
from tests.upgrades.contents import MADE, RELEASES, contents, entries
from webapp.database import vault
from webapp.engine import workflows
from webapp.engine.plan import Plan
from webapp.formats.backup import restore_backup
from webapp.formats.store_file import import_entries
from webapp.formats.workflow_file import read_workflow
from webapp.memory import erase
from webapp.memory.browse import Selection
from webapp.service import prepare


@pytest.fixture(params=sorted(RELEASES.glob("*")), ids=lambda folder: folder.name)
def release(request, clock, tmp_path):
    clock.time = MADE
    return shutil.copytree(request.param, tmp_path / "release")


@pytest.fixture
def expected(release):
    return json.loads((release / "expected.json").read_text())


def test_this_release_has_its_fixture():
    assert (RELEASES / importlib.metadata.version("scrubjay")).exists(), "run: python -m tests.upgrades.make_fixture"


def test_its_data_folder_opens_whole_and_its_guards_still_know_what_they_saw(release, expected):
    prepare(release / "data")
    assert contents() == expected["contents"]

    seen, same_price, new = (
        {"id": 1, "name": "tea", "price": 9},
        {"id": 3, "name": "jam", "price": 3},
        {"id": 4, "name": "tea", "price": 5},
    )
    assert Workflow(workflows.find("Orders").id).output([seen, same_price, new]) == [{"key": "orders", "value": 3}]


def test_its_backup_restores_on_another_computer(release, expected):
    vault.set_secret("TOKEN", "not-a-real-secret")
    restore_backup(release / "backup")
    assert contents() == expected["contents"]


@pytest.mark.parametrize("format", ["json", "csv"])
def test_its_exported_entries_import(release, expected, format):
    prepare(release / "data")
    erase.clear(Selection())
    import_entries(release / f"entries.{format}")
    assert entries() == expected["contents"]["entries"]


def test_its_workflow_files_import_and_none_has_become_a_draft(release, expected):
    files = sorted((release / "workflows").glob("*.yaml"))
    assert len(files) > 1
    assert {file.stem for file in files if Plan("", read_workflow(file.read_bytes())).errors} <= {*expected["drafts"]}
