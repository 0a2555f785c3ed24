import pytest

from tests.support.building import node
from webapp.database import vault
from webapp.errors import Refusal


def test_secrets_are_their_owners_alone_and_not_in_the_database(data):
    vault.set_secret("KEY", "hunter2-hunter2")
    assert [path.stat().st_mode & 0o077 for path in (data, data / vault.FILE)] == [0, 0]
    assert b"hunter2" not in (data / "scrubjay.db-wal").read_bytes()


def test_the_token_outlives_a_restart(reopen):
    token = vault.read().token
    reopen()
    assert vault.read().token == token != vault.reset_token()


def test_a_damaged_file_is_named_and_not_replaced(data):
    (data / vault.FILE).write_text("{")
    with pytest.raises(Refusal, match=vault.FILE):
        vault.set_secret("KEY", "value")
    assert (data / vault.FILE).read_text() == "{"


def test_a_running_app_sees_what_a_command_has_set(app):
    workflow = app.add_line(node("Use", "set", fields={"length": "{{ secrets.KEY.length }}"}))
    for value in ("first", "the second"):
        assert app.command("secret", "set", "KEY", input=value).returncode == 0
        assert app.run(workflow)["output"] == [{"length": len(value)}]
