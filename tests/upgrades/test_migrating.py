import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import count

import pytest

from tests.support.building import line, node, stored
from webapp.database import close_data_folder, db, folder
from webapp.database.migrate import MIGRATIONS
from webapp.errors import Refusal
from webapp.formats.backup import restore_backup, write_backup

NEXT_RELEASE = """
    CREATE TABLE padding AS WITH RECURSIVE n(i) AS (VALUES (1) UNION SELECT i + 1 FROM n LIMIT 12)
        SELECT zeroblob(1000000) FROM n;  -- more than the cache holds, so that half of it is on disk
    UPDATE entry SET value = '100';
    ALTER TABLE entry ADD COLUMN colour TEXT
"""

# Opens a data folder with one more migration, and dies as the writer begins its nth statement.
DYING = """
import os, sys
from itertools import count
from pathlib import Path
from webapp.database import db, folder
from webapp.database.migrate import MIGRATIONS, migrate

data, script, last = sys.argv[1:]
MIGRATIONS.append(Path(script))
folder.use(Path(data))
statements = count()
with db.alone() as writer:
    writer.set_trace_callback(lambda sql: next(statements) == int(last) and os._exit(9))
migrate()
"""


@pytest.fixture
def counter():
    workflow = line(node("Count", "data-store", operation="increment", key="n"))
    workflow.output()
    return workflow


@pytest.fixture
def script(tmp_path):
    (path := tmp_path / "next.sql").write_text(NEXT_RELEASE)
    return path


@pytest.fixture
def install_next_release(script):
    yield lambda: MIGRATIONS.append(script)
    MIGRATIONS.remove(script)


def version():
    return db.run("PRAGMA user_version").fetchall()[0][0]


def test_an_upgrade_keeps_a_copy_from_before_that_can_be_restored(counter, install_next_release, reopen):
    old = version()
    install_next_release()
    reopen()
    assert (version(), counter.output()) == (old + 1, [{"key": "n", "value": 101}])
    with closing(sqlite3.connect(copy := folder.path(f"before-upgrade-{old}.db"))) as before:
        assert before.execute("SELECT value FROM entry").fetchall() == [("1",)]

    restore_backup(copy)
    assert (version(), stored()) == (old + 1, {"n": 100})


def test_a_backup_of_an_earlier_release_is_upgraded_as_it_is_restored(counter, install_next_release, reopen, tmp_path):
    write_backup(tmp_path / "backup")
    install_next_release()
    reopen()
    counter.output()
    restore_backup(tmp_path / "backup")
    assert (version(), stored()) == (len(MIGRATIONS), {"n": 100})


def test_an_upgrade_killed_at_any_statement_leaves_the_old_data_usable(counter, script, data, reopen):
    for last in count():
        close_data_folder()
        ended = subprocess.run([sys.executable, "-c", DYING, data, script, str(last)], capture_output=True, text=True)
        assert ended.returncode in (0, 9), ended.stderr
        if version() > len(MIGRATIONS):
            break
        assert ended.returncode == 9
        reopen()
        assert counter.output() == [{"key": "n", "value": last + 2}]
        assert db.run("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert last > NEXT_RELEASE.count(";") + 2
    assert stored() == {"n": 100}


def test_an_upgrade_that_fails_changes_nothing(counter, script, install_next_release, reopen):
    script.write_text(f"{NEXT_RELEASE}; SELECT mistake")
    install_next_release()
    with pytest.raises(Refusal, match="unharmed"):
        reopen()
    assert (version(), stored()) == (len(MIGRATIONS) - 1, {"n": 1})


def made_newer(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 999")


@pytest.mark.parametrize(
    ("spoil", "advice"),
    [
        (made_newer, "Upgrade Scrubjay"),
        (lambda path: path.write_bytes(b"\0" * 100 + path.read_bytes()[100:]), "scrubjay restore"),
        (lambda path: path.write_bytes(path.read_bytes()[:10_000]), "scrubjay restore"),
        (lambda path: path.write_bytes(b""), "scrubjay restore"),
    ],
)
@pytest.mark.parametrize("arguments", [["serve", "--no-browser", "--port", "0"], ["store", "set", "k", "v"]])
def test_a_newer_or_damaged_database_is_refused_untouched(counter, program, spoil, advice, arguments):
    close_data_folder()
    spoil(database := folder.path(folder.DATABASE))
    before = database.read_bytes()

    result = program.command(*arguments)
    assert result.returncode == 1
    assert advice in result.stderr
    assert "Traceback" not in result.stderr
    assert database.read_bytes() == before
