import csv
import io
import json
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.building import line, node, stored
from webapp.database import db, preferences, vault
from webapp.engine import instances, workflows
from webapp.errors import Refusal
from webapp.formats.store_file import as_csv, export_entries, import_entries, preview_import
from webapp.memory import browse, erase, history
from webapp.memory.address import locate
from webapp.memory.browse import Selection
from webapp.memory.store import by_hand
from webapp.values import to_json

both_formats = pytest.mark.parametrize("format", ["json", "csv"])

AWKWARD_TEXT = [
    *("=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "＝1", "a;=1", 'a;"=1', "'", "'=1", "''", '\'"a"', '"a"', '"a" '),
    *("007", "1.50", "1e5", "TRUE", "null", "Mar 1", "SEPT2", "1/2", "a ", "a\r\nb", "a\rb", "\0", "é😀\u2028", "a,b"),
]
AWKWARD = [*AWKWARD_TEXT, "", None, False, 0, -5, 1.0, 1.5, 1e300, 2**63 + 1, 10**30, {"b": 1, "a": [";=1"]}, []]


def put(key, value, ttl=None, scope="shared", collection="default", **owner):
    with by_hand("Test") as memory:
        memory.collection(locate(scope, collection, **owner)).set(key, value, ttl)


def everything():
    return to_json([browse.describe(found) for found in browse.entries(Selection())])


def exported(format, **selection):
    return b"".join(export_entries(Selection(**selection), format))


@pytest.fixture
def file(tmp_path):
    def write(content):
        (path := tmp_path / "entries").write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def awkward(clock):
    for number, value in enumerate(AWKWARD):
        put(f"value {number}", value, ttl=number or None)
    for text in AWKWARD_TEXT:
        put(text, 1, collection=text)
    clock.advance(0.5)


def as_a_spreadsheet_saves(content, separator=",", encoding="utf-8-sig"):
    def rewritten(cell):
        if cell.lower() in ("true", "false"):
            return cell.upper()
        return f"{float(cell):.11G}" if re.fullmatch(r"[-+]?[\d.]+(e\d+)?", cell.strip()) else cell.strip()

    saved = io.StringIO()
    rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    csv.writer(saved, delimiter=separator).writerows([*([*map(rewritten, row), ""] for row in rows), [""] * 11])
    return saved.getvalue().encode(encoding)


@both_formats
def test_everything_comes_back_exactly(format, awkward, file):
    instances.create("shop")
    for scope in browse.STORED_SCOPES:
        put("k", scope, scope=scope, workflow=line(node("Wait", "wait", seconds=0)).id, instance="shop")
    before, content = everything(), exported(format)
    count = erase.clear(Selection())

    assert import_entries(file(content)).new == count
    assert everything() == before
    assert preview_import(file(content)).same == count


@both_formats
@settings(max_examples=60)
@given(
    key=st.text(min_size=1),
    value=st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
        max_leaves=4,
    ),
)
def test_any_key_and_value_come_back(format, file, key, value):
    put(key, value)
    before, content = everything(), exported(format)
    erase.clear(Selection())
    import_entries(file(content))
    assert everything() == before
    erase.clear(Selection())


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8-sig"), (";", "utf-8"), ("\t", "utf-16")])
def test_a_csv_saved_again_by_a_spreadsheet_changes_nothing(awkward, file, separator, encoding):
    preview = preview_import(file(as_a_spreadsheet_saves(exported("csv"), separator, encoding)))
    assert (preview.new, preview.replaced, preview.same) == (0, 0, browse.count(Selection()))


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_cell_is_a_formula_whichever_separator_the_spreadsheet_expects(awkward, separator):
    rows = csv.reader(io.StringIO(exported("csv").decode("utf-8-sig"), newline=""), delimiter=separator)
    assert [cell for row in rows for cell in row if re.match(r"\s*[-=+@＝]", cell)] in ([], ["-5"])


def test_a_column_of_remarks_added_to_an_export_is_ignored(file):
    put("k", 1)
    header, row = exported("csv").splitlines()
    assert preview_import(file(header + b",Remarks\n" + row + b",checked\n")).same == 1


def test_a_csv_typed_by_hand_needs_only_three_columns(file):
    import_entries(file("Colours\n\nKey; Value; Scope\nsky; blue; shared\n\ncount; 007; shared\n"))
    assert stored() == {"sky": "blue", "count": "007"}


@both_formats
def test_an_export_holds_only_the_selection_and_comes_in_pieces(format):
    with by_hand("Test") as memory:
        for number in range(1000):
            memory.collection(locate("shared", "many")).set(f"k{number}", number)
    put("other", "not chosen")
    instances.set_variable("default", "hidden", "not chosen")
    pieces = export_entries(Selection(collection="many"), format)
    first = [next(pieces), next(pieces)]
    put("written meanwhile", "not chosen")
    rest = list(pieces)

    assert len(rest) > 2
    assert b"".join(first + rest).count(b"many") == 1000
    assert b"not chosen" not in b"".join(first + rest)


def test_a_preview_counts_and_shows_what_would_be_replaced_and_changes_nothing(clock, file):
    for key in ("gone", "changed", "same", "later"):
        put(key, "old")
    put("brief", "old", ttl=5)
    path = file(exported("json"))
    erase.clear(Selection(key="gone"))
    put("changed", "new")
    put("later", "old", ttl=60)
    put("extra", "stays")
    clock.advance(10)
    before = everything()

    preview = preview_import(path)
    assert preview.summary == "1 new, 2 replaced, 1 unchanged, 1 already expired"
    assert preview.sample[0] == (locate("shared", "default"), "changed", '"new"', '"old"')
    assert everything() == before

    assert import_entries(path) == preview
    assert stored() == {"gone": "old", "changed": "old", "same": "old", "later": "old", "extra": "stays"}
    newest = history.of_entry(locate("shared", "default"), "changed", 1)[0]
    assert (newest.node, newest.before) == ("Import", '"new"')


def test_entries_follow_a_workflow_that_was_imported_again_and_wait_for_one_that_is_not_here(file):
    old = line(node("Wait", "wait", seconds=0), name="Orders")
    put("last", 7, scope="workflow", workflow=old.id)
    path = file(exported("json").replace(old.id.encode(), b"0123456789ab"))
    workflows.delete(old.id, with_memory=True)

    outcome = import_entries(path)
    assert (outcome.left_out, stored()) == (1, {})
    assert "“Orders”, which is not here" in outcome.notes[0]

    new = line(node("Wait", "wait", seconds=0), name="Orders")
    import_entries(path)
    assert stored(workflow=new.id) == {"last": 7}


def test_an_instance_that_is_not_here_is_added(file):
    path = file("scope,instance,key,value\npersist,shop,a,b\n")
    assert "“shop”" in preview_import(path).notes[0]
    assert instances.names() == ["default"]
    import_entries(path)
    assert (instances.names(), stored(instance="shop")) == (["default", "shop"], {"a": "b"})


@both_formats
def test_a_secret_is_in_no_export_and_comes_back_only_where_it_is_known(format, file):
    vault.set_secret("TOKEN", 'hunter"two')
    vault.set_secret("PIN", "86421357")
    put('for hunter"two', {"url": "https://x.example/?t=hunter%22two", "pin": 86421357}, collection='hunter"two')
    put("plain", 1)
    before, content = everything(), exported(format)
    assert b"hunter" not in content
    assert b"86421357" not in content

    erase.clear(Selection())
    import_entries(file(content))
    assert everything() == before

    erase.clear(Selection())
    vault.set_secret("TOKEN", "another")
    outcome = import_entries(file(content))
    assert (outcome.left_out, stored()) == (1, {"plain": 1})
    assert "held a secret" in outcome.notes[0]


def test_a_file_cannot_ask_for_a_secret_by_name(file):
    vault.set_secret("TOKEN", "hunter-two")
    import_entries(file("scope,key,value\nshared,a,••••••(TOKEN:0123456789abcdef)\n"))
    assert stored() == {}


def entries(*records):
    return json.dumps({"entries": [{"scope": "shared", "key": "first", "value": 1}, *records]}, indent=1)


CSV = "scope,key,type,value,expires\nshared,first,,1,\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no file of entries"),
        ("name,price\nTea,2\n", "no line names the columns scope, key and value"),
        ("scope,key,value,expire\n", "Line 1: “expire” is not a column .* Did you mean “expires”"),
        ("scope,key,value,Key\n", "Line 1: There are two columns named “key”"),
        (CSV + "shared,a,number,1;5,", "Line 3: “1;5” is not a number"),
        (CSV + "shared,a,date,1,", "Line 3: “date” is not a type"),
        (CSV + "shared,a,,1,01/02/2031", "Line 3: expires is “01/02/2031”"),
        (CSV + "shared,a,,1,,5", "Line 3: It has a cell under no column"),
        (CSV + "shared,a", "Line 3: It ends before the column “value”"),
        (CSV + 'shared,a,,"open', "Line 3 has a cell that opens"),
        (CSV + "shared,first,,2,", "Line 3: The key “first” is in the file twice"),
        (CSV + "shared,,,2,", "Line 3: A key cannot be empty"),
        (CSV.encode() + b"shared,\xe9,,2,", "Line 3: This is not UTF-8"),
        (entries({"scope": "run", "key": "a", "value": 1}), "Entry 2: “run” is not a scope"),
        (entries({"scope": "workflow", "key": "a", "value": 1}), "Entry 2: .* needs a workflow"),
        (entries({"scope": "shared", "key": "a"}), "Entry 2: .*`value`"),
        (entries({"scope": "shared", "key": "a", "value": 1, "ttl": 5}), "Entry 2: .*`ttl`"),
        (entries({"scope": "persist", "instance": " x", "key": "a", "value": 1}), "Entry 2: An instance's name"),
        (entries().replace('"value": 1', '"value": NaN'), "Line 6: This is not valid JSON"),
        (entries().replace('"value": 1', '"value": ' + "[" * 200 + "]" * 200), "Entry 1: .* nested"),
        ('{"entries": [' + "[" * 100_000, "nested too deeply"),
        (entries()[:-5], "breaks off"),
        ('{"format": 2, "entries": []}', "Upgrade Scrubjay"),
        ('{"format": 1, "name": "A workflow", "nodes": []}', "not a file of exported entries"),
    ],
    ids=lambda value: str(value)[-30:],
)
@pytest.mark.parametrize("take", [preview_import, import_entries])
def test_a_faulty_file_is_refused_with_its_place_and_nothing_is_imported(take, file, content, message):
    with pytest.raises(Refusal, match=message):
        take(file(content))
    assert (stored(), instances.names(), db.has_turn) == ({}, ["default"], False)


@pytest.mark.parametrize("take", [preview_import, import_entries])
def test_an_import_past_a_limit_is_refused_whole(take, file):
    preferences.update({"scope_entries": 2})
    with pytest.raises(Refusal, match=r"Line 4: .* limit of 2 entries"):
        take(file("scope,key,value\nshared,a,1\nshared,b,2\nshared,c,3\n"))
    assert stored() == {}


@pytest.mark.parametrize("take", [preview_import, import_entries])
def test_what_is_stored_and_other_collections_count_towards_the_limit(take, file):
    preferences.update({"scope_entries": 3})
    put("long", "x" * 100)
    shrinking = "scope,collection,key,value\nshared,other,a,1\nshared,,long,x\nshared,,b,2\nshared,,c,3\n"
    with pytest.raises(Refusal, match=r"Nothing was imported.* limit of 3 entries"):
        take(file(shrinking))
    assert stored() == {"long": "x" * 100}


def test_a_limit_that_was_lowered_refuses_nothing_that_is_already_here(file):
    for key in "abc":
        put(key, "x" * (2 * 1024 * 1024 if key == "a" else 1))
    content = exported("json")
    put("b", "changed")
    preferences.update({"scope_entries": 2, "value_mib": 1})
    assert import_entries(file(content)).summary == "0 new, 1 replaced, 2 unchanged"
    put("a", "short")
    with pytest.raises(Refusal, match=r"Nothing was imported. The value for “a” is 2 MiB"):
        import_entries(file(content))


@both_formats
def test_a_key_with_a_nul_is_not_taken_for_the_text_before_it(format, file):
    put("a", 1)
    put("a\0b", 2)
    content = exported(format)
    put("a\0b", 3)
    assert import_entries(file(content)).summary == "0 new, 1 replaced, 1 unchanged"


def test_an_imported_value_is_not_overwritten_by_a_claim_from_before(file):
    address = locate("shared", "default")
    with by_hand("Test") as memory:
        claim = memory.collection(address).claim("k", "claimed")
    import_entries(file("scope,key,value\nshared,k,imported\n"))
    with db.writing():
        claim.collection.settle(claim)
    assert stored() == {"k": "imported"}


def test_runs_need_not_wait_while_a_file_is_read(file, monkeypatch):
    had_turn, read = [], as_csv.read
    monkeypatch.setattr(as_csv, "read", lambda text: (had_turn.append(db.has_turn) or one for one in read(text)))
    import_entries(file("scope,key,value\nshared,a,1\nshared,b,2\n"))
    assert had_turn == [False, False]


@both_formats
@settings(max_examples=150)
@given(choice=st.data())
def test_a_mangled_file_gives_a_refusal_or_a_result(format, file, choice):
    put("key", {"a": [1, "é"]}, ttl=60, scope="persist")
    content = exported(format)
    start = choice.draw(st.integers(0, len(content)))
    damage = choice.draw(st.binary(max_size=3) | st.sampled_from([b'"', b",", b"\n", b"\\ud800", b"null", b"1e999"]))
    with suppress(Refusal):
        preview_import(file(content[:start] + damage + content[start + choice.draw(st.integers(0, 9)) :]))
