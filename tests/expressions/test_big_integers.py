import pytest
from hypothesis import given

from tests.support.building import line, node
from tests.support.evaluating import fault_of, filled, holds, value_of
from tests.support.strategies import json_values
from webapp.values import canonical

BIG = 1234567890123456789
ITEM = {"id": BIG, "text": str(BIG), "json": f'{{"id": {BIG}}}'}


@pytest.mark.parametrize(
    "source",
    [
        "input.id",
        "(input.id)",
        "[input].map(one => one.id)[0]",
        "input.id + 1n - 1n",
        "outputs.start.id ?? 0",
        "kept ?? 0",
        "max(...items.map(one => one.id), 5)",
        "min(input.id, input.id + 1n)",
        "abs(-input.id)",
        "round(floor(ceil(input.id)))",
        "BigInt(input.text)",
        "JSON.parse(input.json).id",
        "JSON.parse(JSON.stringify(input)).id",
        str(BIG),
        f"{BIG:_}",
        hex(BIG),
    ],
)
def test_every_route_is_exact(source):
    assert repr(value_of(source, ITEM, variables={"kept": BIG})) == repr(BIG)


def test_they_are_written_into_text_and_compared_exactly():
    assert filled("{{ input.id }} {{ `${input.id}` }} {{ [input.id] }}", ITEM) == f"{BIG} {BIG} [{BIG}]"
    assert holds(f"input.id > {BIG - 1} && input.id === {BIG} && input.id > 0", ITEM)


@pytest.mark.parametrize(
    "source", ["Number(input.id)", "parseInt(input.text)", "input.id + 1", "Math.max(input.id)", "[2 ** 53 + 1]"]
)
def test_what_would_round_is_an_error_that_names_bigint(source):
    assert "BigInt" in fault_of(source, ITEM)


def test_the_edge_of_safe_integers():
    assert value_of("input.all.map(one => typeof one)", {"all": [2**53 - 1, 2**53, -(2**53), 1e16]}) == [
        *("number", "bigint", "bigint", "number")
    ]


@given(json_values)
def test_any_value_passes_through_code_unchanged(value):
    output = line(node("Copy", "code", script="return { ...input }")).output({"v": value})
    assert canonical(output) == canonical([{"v": value}])


@pytest.mark.parametrize("number", [BIG, -BIG, 1e16, -1.5e20, float(2**53 + 2)])
@pytest.mark.parametrize("around", [lambda n: n, lambda n: [n], lambda n: [0, n, 0], lambda n: {"n": n}])
def test_a_big_number_is_noticed_wherever_it_stands(number, around):
    assert repr(value_of("[input.v][0]", {"v": around(number)})) == repr(around(number))
