import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.strategies import json_values
from webapp.errors import Refusal
from webapp.values import as_number, canonical, from_json, to_stored


@given(json_values)
def test_a_value_comes_back_as_it_went_in(value):
    assert repr(from_json(to_stored(value))) == repr(value)


def test_equal_values_have_one_canonical_text():
    assert canonical({"b": [1.0], "a": 2}) == canonical({"a": 2, "b": [1]})
    assert len({canonical(value) for value in (1, True, "1", [1], 0, False, None, "", 2**63, 2**63 + 1)}) == 10


@pytest.mark.parametrize(("text", "number"), [(" 12 ", 12), ("-.5", -0.5), ("1e3", 1000.0), ("9" * 19, 10**19 - 1)])
def test_typed_numbers(text, number):
    assert repr(as_number(text)) == repr(number)


@pytest.mark.parametrize("text", ["", "nan", "inf", "1e999", "1_000", "1,5", "0x10", "١٢", True, None, "9" * 5000])
def test_what_is_no_number_is_refused(text):
    with pytest.raises(Refusal, match="not a number"):
        as_number(text)


@given(st.binary() | st.text('[]{}",:\\u d8019e.-') | st.sampled_from(["[" * 100_000, "9" * 5000, "1e999", "\ud800"]))
def test_any_text_is_read_or_refused(text):
    try:
        from_json(text)
    except Refusal as refusal:
        assert str(refusal)
