"""Secrets reach no log, run record, export or reply of the API, encoded or not."""

import base64
from urllib.parse import quote, quote_plus

import pytest

from tests.support.building import line, node
from webapp.database import db, vault
from webapp.database.masking import MASK, mask
from webapp.database.spellings import spellings_of
from webapp.formats.workflow_file import write_workflow
from webapp.nodes.logic.aggregate import Aggregate
from webapp.values import to_json

TELLTALE = "Zq7xK9wP"
SECRET = f'{TELLTALE} "/+&é(!)~?>\\'


def everything_shown(outcome):
    return to_json([outcome.described(), *(db.run(f"SELECT * FROM {table}").fetchall() for table in ("run", "step"))])


@pytest.mark.parametrize(
    "spelling",
    [
        SECRET,
        to_json(SECRET)[1:-1],
        quote(SECRET),
        quote_plus(SECRET),
        quote(SECRET, safe="!'()*"),
        SECRET.encode().hex(),
        base64.b64encode(SECRET.encode()).decode(),
    ],
)
def test_each_spelling_is_masked_in_names_and_values(spelling):
    vault.set_secret("KEY", SECRET)
    assert mask({spelling: [f"is {spelling}."]}) == {MASK: [f"is {MASK}."]}


@pytest.mark.parametrize("user", ["a:", "ab:", "abc:"])
@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode])
def test_a_secret_is_masked_inside_longer_base64(user, encode):
    vault.set_secret("KEY", "???>>>???>>>???")
    assert MASK in mask(encode(f"{user}???>>>???>>>???".encode()).decode())


def test_the_password_of_an_address_is_masked_by_itself():
    vault.set_secret("DB", "postgresql://me:pass%40word@localhost/shop")
    assert mask("wrong password pass@word") == f"wrong password {MASK}"


def test_text_that_only_begins_like_a_secret_is_left():
    vault.set_secret("HOOK", "https://hooks.example/abcdef")
    assert mask("https://hooks.example/other…") == "https://hooks.example/other…"


@pytest.mark.parametrize("secret", [SECRET, TELLTALE + "x" * 5000], ids=["short", "long"])
@pytest.mark.parametrize(
    "last",
    [
        node("Give", "code", script="return {[input.s]: [encodeURIComponent(input.s), JSON.stringify(input)]}"),
        node("Throw", "code", script="throw new Error(input.s)"),
        node("Quote", "limit", count="{{ input.s }}"),
        node("Quote late", "limit", count="{{ 'y'.repeat(185) + input.s }}"),
        node("Store", "data-store", operation="set", key="k", value="{{ input }}"),
        node("Keep", "variable", name="kept", value="{{ input.s }}"),
        node("Stop", "stop", message="{{ input.s }}"),
    ],
    ids=lambda last: last["name"],
)
def test_a_run_shows_no_part_of_a_secret(secret, last):
    vault.set_secret("KEY", secret)
    workflow = line(node("Use", "set", fields={"s": "{{ secrets.KEY }}"}), last)
    assert TELLTALE not in everything_shown(workflow.run({"given": secret}))


def test_an_unexpected_error_is_logged_without_the_secret(monkeypatch, caplog):
    vault.set_secret("KEY", SECRET)
    monkeypatch.setattr(Aggregate, "run", lambda self, step: int(step.input["s"]))
    outcome = line(node("Use", "set", fields={"s": "{{ secrets.KEY }}"}), node("Crash", "aggregate")).run()
    assert "ValueError" in caplog.text
    assert TELLTALE not in caplog.text + everything_shown(outcome)


@pytest.mark.parametrize("as_json", [True, False])
def test_an_export_holds_no_secret_wherever_it_was_typed(as_json):
    vault.set_secret("KEY", SECRET)
    use = node("Use", "set", fields={"s": f"Bearer {SECRET}"}) | {"note": SECRET}
    text = write_workflow(line(use, variables={"key": SECRET}, description=SECRET).plan.document, as_json=as_json)
    assert "Bearer {{ secrets.KEY }}" in text and TELLTALE not in text


def test_a_secret_that_was_typed_in_an_encoding_is_in_no_export():
    vault.set_secret("KEY", "open sesame")
    workflow = line(node("Call", "http", url="https://example.com/?a=open%20sesame", headers={"b": "open sesame!"}))
    exported = write_workflow(workflow.plan.document)
    assert "sesame" not in exported and "{{ secrets.KEY }}!" in exported


def test_of_two_secrets_that_begin_alike_the_longer_is_masked_whole():
    vault.set_secret("SHORT", "abcdé")
    vault.set_secret("LONG", "abcdéfgh")
    assert mask("é abcdéfgh, abcdéfg \udce9") == f"é {MASK}, {MASK}fg \udce9"


@pytest.mark.parametrize("length", range(4, len(SECRET)))
def test_a_secret_that_was_cut_is_masked_inside_a_value_wherever_the_cut_fell(length):
    vault.set_secret("KEY", SECRET)
    assert mask({"error": "y" * 200 + SECRET[:length] + "…"}) == {"error": "y" * 200 + MASK + "…"}


def test_every_spelling_is_masked_inside_a_value_as_it_is_in_text():
    vault.set_secret("KEY", secret := "pa\\ss\"wo'rd")
    for spelling in spellings_of(secret):
        assert mask([spelling]) == [mask(spelling)] == [MASK]
