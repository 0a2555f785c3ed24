import pytest

from webapp.errors import Refusal
from webapp.nodes.browser.driving.times import time_in


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("04:20", (4, 20, 0)),
        ("4:20:05", (4, 20, 5)),
        ("126 : 00 : 59", (126, 0, 59)),
        ("Cycle 7 ends in 04:20.", (4, 20, 0)),
        ("Next Cycle:\n04:20", (4, 20, 0)),
        ("12:05 am", (0, 5, 0)),
        ("4:20 P.M.", (16, 20, 0)),
        ("2d 04:20:00", (52, 20, 0)),
        ("1h20m", (1, 20, 0)),
        ("in 2 days, 5 min and 3 seconds", (48, 5, 3)),
    ],
)
def test_a_time_is_found_in_its_text(text, parts):
    assert time_in(text) == parts


@pytest.mark.parametrize(
    "text",
    ["", "--:--", "420", "04:75", "04:2", "04:205", "O4:20", "04:20:7", "1:2:30", "04:20 to 05:00", "-04:20",
     "13:00 pm", "1.5h", "1h 20", "5m or 6m", "3 months", "1:02:03:04", "-5m"],
)  # fmt: skip
def test_what_is_no_clear_time_is_refused_and_quoted(text):
    with pytest.raises(Refusal, match=f"“{text}”"):
        time_in(text)


def test_two_parts_can_be_minutes_and_seconds():
    assert time_in("04:20", two_parts_are_minutes=True).part("total-seconds") == 260
    assert time_in("04:20:00", two_parts_are_minutes=True).part("minutes") == 20
