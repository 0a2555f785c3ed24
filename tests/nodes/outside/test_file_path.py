from pathlib import Path

import pytest

from tests.support.building import line, node
from webapp.errors import Refusal
from webapp.nodes.outside.file_path import as_path, join_path


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("out/@.csv", ["../x"]),
        ("out/@", [".."]),
        ("out/@", ["a/../../x"]),
        ("out/@", ["..\\x"]),
        ("out/@", ["/elsewhere/x"]),
        ("out/.@/x", ["."]),
        ("out/@@/x", [".", "."]),
        ("out/.@./x", [""]),
        ("@/@", ["out", "../x"]),
    ],
)
def test_data_cannot_lead_out_of_the_typed_folder(typed, values):
    with pytest.raises(Refusal, match="lead out"):
        join_path(typed.split("@"), values)


def test_data_may_name_what_lies_below_it():
    assert join_path(["../out/", ".csv"], ["2024/a..b"]) == "../out/2024/a..b.csv"
    assert join_path(["", "/", ".csv"], ["/shop", 7]) == "/shop/7.csv"


def test_a_missing_field_never_becomes_part_of_a_path(tmp_path):
    flow = line(node("Write", "write-file", path=f"{tmp_path}/{{{{ input.nmae }}}}.csv"))
    assert "gave undefined" in flow.failure({"name": "a"})
    with pytest.raises(Refusal):
        join_path(["", "/x"], [""])


def test_a_tilde_is_the_home_folder_and_quotes_from_a_paste_are_dropped():
    assert as_path("~/a.csv") == as_path('"~/a.csv"') == Path.home() / "a.csv"
    assert as_path("~$lock.xlsx") == Path.cwd() / "~$lock.xlsx"


@pytest.mark.parametrize("value", [None, 5, " ", "a\0b"])
def test_what_is_no_path_is_refused(value):
    with pytest.raises(Refusal, match="not a path"):
        as_path(value)
