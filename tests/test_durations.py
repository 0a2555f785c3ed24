import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.strategies import json_values
from webapp.durations import LONGEST, describe_duration, parse_duration
from webapp.errors import Refusal


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [
        (90, 90),
        ("90", 90),
        (0.5, 0.5),
        ("15m", 900),
        ("26h", 93_600),
        ("7d", 604_800),
        ("1h 30m", 5400),
        ("2 Days", 172_800),
    ],
)
def test_durations(typed, seconds):
    assert parse_duration(typed) == seconds


@pytest.mark.parametrize("typed", ["", "soon", "-5m", -1, "5 months", "1h30", "1,5h", True, None, "9" * 16 + "s", 1e30])
def test_what_is_no_duration_is_refused_with_examples(typed):
    with pytest.raises(Refusal, match="15m"):
        parse_duration(typed)


@settings(max_examples=300)
@given(json_values | st.text("0123456789. smhdw-e"))
def test_anything_is_a_duration_in_range_or_refused(typed):
    try:
        assert 0 <= parse_duration(typed) <= LONGEST
    except Refusal as refusal:
        assert "not a duration" in str(refusal)


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(1, "1 second"), (60, "1 minute"), (900, "15 minutes"), (93_600, "26 hours"), (604_800, "1 week")],
)
def test_a_duration_is_described_in_one_unit(seconds, text):
    assert describe_duration(seconds) == text
