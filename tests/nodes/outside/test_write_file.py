import csv
import errno
import json
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.building import graph, line, node, wired
from webapp.nodes.outside.files.formulas import guard_formula, unguard_formula

AWKWARD = st.text("a1 ,;|\t\"'=+-@#.\r\né\u2028", max_size=6)


def writer(path, **options):
    return line(node("Write", "write-file", path=str(path), **options))


def read_back(path):
    return line(node("Read", "read-file", path=str(path))).output()


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def test_a_new_csv_has_a_column_for_every_field_and_the_items_pass_on(tmp_path):
    path, items = tmp_path / "new" / "a.csv", [{"id": "007", "ok": True}, {"id": 2**63, "tags": ["a"], "ok": None}]
    assert writer(path).output(items) == items
    assert rows(path) == [["id", "ok", "tags"], ["007", "true", ""], [str(2**63), "", '["a"]']]


@pytest.mark.parametrize("name", ["a.csv", "a.TSV", "a.json", "a.jsonl"])
def test_appending_adds_and_replacing_starts_anew(tmp_path, name):
    path = tmp_path / name
    path.touch()
    writer(path).output([{"a": "1", "b": "é"}, {"a": "2", "b": ""}])
    writer(path).output({"b": "y", "a": "3"})
    assert read_back(path) == [{"a": "1", "b": "é"}, {"a": "2", "b": ""}, {"a": "3", "b": "y"}]
    writer(path, mode="replace").output([{"c": "1"}, {"c": "2"}])
    assert read_back(path) == [{"c": "1"}, {"c": "2"}]


def test_a_text_file_gets_a_line_for_each_item(tmp_path):
    path = tmp_path / "a.log"
    writer(path, mode="replace").output({"text": "first"})
    assert path.read_text() == "first"
    writer(path).output([{"text": "two\n"}, 3, {"a": 1}])
    writer(path, text="No. {{ input.n }}").output([{"n": 5}, {"n": 6}])
    assert path.read_text() == 'first\ntwo\n3\n{"a":1}\nNo. 5\nNo. 6\n'


@pytest.mark.parametrize(
    ("before", "added", "codec"),
    [
        ("name;id\r\nZoë;1\r\n", "José;2\r\n", "cp1252"),
        ("name;id\n" + "Ann;1\n" * 60_000 + "Zoë;1\n", "José;2\n", "cp1252"),
        ("\ufeffid\tname\r\n1\tAnn", "\r\n2\tJosé\r\n", "utf-16-le"),
        ("\ufeffid,note,name\n", "2,,José\n", "utf-8"),
        ("sep=|\rPeople\r\rid|name\r1|Ann\r", "2|José\r", "utf-8"),
        ('id,name\n1,"' + "long\n" * 60_000 + '"\n', "2,José\n", "utf-8"),
        ("\n", "id,name\n2,José\n", "utf-8"),
    ],
    ids=["western", "western only at the end", "utf-16", "header alone", "title", "long cell", "blank"],
)
def test_appending_follows_the_file(tmp_path, before, added, codec):
    path = tmp_path / "a.csv"
    path.write_bytes(before.encode(codec))
    writer(path).output({"id": 2, "name": "José"})
    assert path.read_bytes() == (before + added).encode(codec)


def test_a_new_file_can_be_made_for_excel(tmp_path):
    flow = writer(tmp_path / "a.csv", encoding="utf-8-sig", separator=";")
    flow.output({"a": 1, "b": "é"})
    flow.output({"a": 2})
    assert (tmp_path / "a.csv").read_bytes() == "a;b\r\n1;é\r\n2;\r\n".encode("utf-8-sig")


@pytest.mark.parametrize(("item", "cause"), [({"id": 3, "new": 1}, "no column for “new”"), ({"id": "東"}, "no “東”")])
def test_an_item_that_does_not_fit_is_never_written_in_part(tmp_path, item, cause):
    path = tmp_path / "a.csv"
    path.write_bytes(before := "id\né\n".encode("cp1252"))
    assert cause in writer(path).failure([{"id": 2}, item])
    assert path.read_bytes() == before

    write = node("Write", "write-file", path=str(path), next={"error": "Failed"})
    [failed] = graph(*wired(node("Start", "manual"), write, node("Failed", "limit", count=9))).output([item, {"id": 2}])
    assert failed["input"] == item and cause in failed["error"]
    assert path.read_bytes() == before + b"2\n"


def test_behind_a_guard_a_bad_item_holds_up_no_other_and_comes_again(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("id\n")
    flow = line(node("New", "remove-duplicates", key="input.id"), node("Write", "write-file", path=str(path)))
    items = [{"id": 1}, {"id": 2, "note": "x"}, {"id": 3}]
    assert "no column" in flow.failure(items)
    path.write_text(path.read_text().replace("id", "id,note"))
    flow.output(items)
    assert rows(path) == [["id", "note"], ["1"], ["3"], ["2", "x"]]


def test_new_fields_can_be_left_out_with_a_note(tmp_path):
    (tmp_path / "a.csv").write_text("id\n")
    flow = writer(tmp_path / "a.csv", new_fields="ignore")
    flow.output({"id": 1, "new": 2})
    assert rows(tmp_path / "a.csv") == [["id"], ["1"]]
    assert "“new”" in flow.step("Write").notes[0]


@pytest.mark.parametrize("content", ['{"a": 1}', "[1,"])
def test_a_json_file_that_is_no_list_is_left_alone(tmp_path, content):
    (tmp_path / "a.json").write_text(content)
    assert "a.json cannot be written" in writer(tmp_path / "a.json").failure({"a": 2})
    assert (tmp_path / "a.json").read_text() == content


def test_text_cannot_become_a_formula_and_numbers_stay_numbers(tmp_path):
    formulas, harmless = ["=1+1", "+A1", "-2+3", "@SUM(1)", "\t=1", " =1", "'=1"], [-5, -1.5e-7, "-12,5", "-", "a=b"]
    writer(tmp_path / "a.csv").output([{"=name": value} for value in formulas + harmless])
    expected = ["'=name", *("'" + text for text in formulas), "-5", "-1.5e-7", "-12,5", "-", "a=b"]
    assert rows(tmp_path / "a.csv") == [[cell] for cell in expected]


@given(AWKWARD)
def test_the_formula_guard_can_always_be_undone(text):
    assert unguard_formula(guard_formula(text)) == text


@settings(max_examples=60)
@given(st.integers(1, 3), st.lists(st.tuples(AWKWARD.filter(str.strip), AWKWARD, AWKWARD), min_size=1, max_size=4))
def test_what_was_written_reads_back_the_same(tmp_path, width, cells):
    path, items = tmp_path / "a.csv", [dict(zip("abc"[:width], row, strict=False)) for row in cells]
    writer(path, mode="replace").output(items)
    writer(path).output(items)
    assert read_back(path) == items * 2


def test_an_empty_cell_of_a_single_column_reads_back(tmp_path):
    items = [{"a": ""}, {"a": "x"}, {"a": "y"}]
    writer(tmp_path / "a.csv").output(items)
    assert read_back(tmp_path / "a.csv") == items


def test_the_items_for_one_path_are_synced_once_and_so_is_a_new_files_folder(tmp_path, monkeypatch):
    synced, fsync = [], os.fsync
    flow = writer(f"{tmp_path}/{{{{ input.shop }}}}.jsonl")
    monkeypatch.setattr(os, "fsync", lambda file: (synced.append(os.fstat(file).st_ino), fsync(file)))
    items = [{"shop": shop, "n": n} for n, shop in enumerate("abab")]
    assert flow.output(items) == flow.output(items) == items
    a, b, folder = ((tmp_path / name).stat().st_ino for name in ("a.jsonl", "b.jsonl", ""))
    assert [number for number in synced if number in (a, b, folder)] == [a, folder, b, folder, a, b]
    assert read_back(tmp_path / "a.jsonl") == items[::2] * 2


@pytest.mark.parametrize("mode", ["append", "replace"])
def test_a_disk_found_full_on_syncing_leaves_the_file_as_it_was(tmp_path, monkeypatch, mode):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (path := tmp_path / "out" / "a.csv").parent.mkdir()
    path.write_text("id\n1\n")
    flow = writer(path, mode=mode)
    flow.output({"id": 2}, dry=True)
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in flow.failure({"id": 2})
    assert path.read_text() == "id\n1\n" and list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on file size")
def test_an_append_that_is_cut_short_leaves_no_half_row(tmp_path):
    (tmp_path / "a.csv").write_text("id\n1\n")
    script = """if True:
        import pathlib, resource, sys
        from webapp.nodes.outside.files import disk
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))
        disk.append(pathlib.Path(sys.argv[1]), b"a row that does not fit")"""
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "a.csv"], capture_output=True, text=True)
    assert "File too large" in done.stderr
    assert (tmp_path / "a.csv").read_text() == "id\n1\n"


@pytest.mark.skipif(os.name == "nt", reason="needs links and permissions")
def test_replacing_keeps_a_link_and_the_permissions(tmp_path):
    (real := tmp_path / "real.json").touch(0o600)
    (tmp_path / "link.json").symlink_to(real)
    writer(tmp_path / "link.json", mode="replace").output({"a": 1})
    assert json.loads(real.read_text()) == [{"a": 1}] and stat.S_IMODE(real.stat().st_mode) == 0o600


@pytest.mark.parametrize("name", ["a.csv", "a.json"])
def test_runs_that_append_at_once_do_not_interleave(tmp_path, name):
    flows = [writer(tmp_path / name) for _ in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda flow: flow.output([{"by": flow.id, "pad": "x" * 200}] * 300), flows))
    authors = [item["by"] for item in read_back(tmp_path / name)]
    assert sorted(authors[::300]) == sorted(flow.id for flow in flows)
    assert authors == [author for author in authors[::300] for _ in range(300)]


def test_a_dry_run_says_what_it_would_write(tmp_path):
    outcome = writer(tmp_path / "a.csv").run([{"a": 1}, {"a": 2}], dry=True)
    assert outcome.output == [{"a": 1}, {"a": 2}] and not (tmp_path / "a.csv").exists()
    assert [entry["action"]["count"] for entry in outcome.would] == [2]


def test_a_path_that_leads_out_fails_before_anything_is_written(tmp_path):
    flow = writer(f"{tmp_path}/out/{{{{ input.name }}}}.csv")
    assert "lead out" in flow.failure([{"name": "a"}, {"name": "../b"}])
    assert not list(tmp_path.rglob("*.csv"))


def test_workbooks_folders_and_the_data_folder_are_not_written(tmp_path, data):
    assert "only be read" in writer(tmp_path / "a.xlsx").problems[0].message
    assert "only be read" in writer("{{ input.path }}").failure({"path": str(tmp_path / "a.xlsx")})
    assert "a folder" in writer(tmp_path).failure()
    assert "own data folder" in writer(data / "new" / "a.txt").failure()
