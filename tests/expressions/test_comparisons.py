import pytest

from tests.support.building import line, node


def filtering(condition):
    return line(node("Keep", "filter", condition=condition))


@pytest.mark.parametrize(
    ("condition", "kept", "dropped"),
    [
        ("isLess(input.value, 5)", [4, "4", " 4.5 ", "-10"], [5, "10", "", " ", None]),
        ("isAtMost(input.value, 5)", [5, "5.0"], ["5.1", ""]),
        ("isMore(input.value, '9')", ["10", 10], ["9", ""]),
        ("isMore(input.value, null)", [0, "a"], [None]),
        ("isMore(input.value, '1234567890123456788')", [1234567890123456789], ["1234567890123456788"]),
        ("isAtLeast(input.value, '2027-01-04')", ["2027-01-04", "2027-02-01"], ["2026-12-31"]),
        ("contains(input.value, 'Python')", ["Senior python dev", ["Go", "PYTHON"]], ["Java", None, ["Pythonic"]]),
        ("startsWith(input.value, 12)", [123, "12a"], [212]),
        ("isEmpty(input.value)", [None, " ", []], [0, False, "a"]),
    ],
)
def test_they_compare_as_people_mean_it(condition, kept, dropped):
    workflow = filtering(condition)
    assert [item["value"] for item in workflow.output([*dropped, *kept])] == kept
    assert [item["value"] for item in workflow.step("Keep").dropped.sample] == dropped


def test_text_that_is_no_number_is_never_compared_with_one():
    assert '"2,5" is not a number' in filtering("isLess(input.value, 5)").failure(["2,5"])


def test_a_bare_field_name_is_explained():
    assert "write input.sku" in filtering("sku").failure({"sku": 1})
