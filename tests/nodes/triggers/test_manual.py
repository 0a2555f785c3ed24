import pytest

from tests.support.building import graph, node
from webapp.values import UNDEFINED


@pytest.mark.parametrize(
    ("input", "items"),
    [
        (UNDEFINED, [{}]),
        ({"a": 1}, [{"a": 1}]),
        ([{"a": 1}, 2], [{"a": 1}, {"value": 2}]),
        ([], []),
        (0, [{"value": 0}]),
    ],
)
def test_it_gives_the_runs_input_as_items(input, items):
    assert graph(node("Start", "manual")).output(input) == items
