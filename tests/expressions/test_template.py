import pytest

from tests.support.building import line, node
from tests.support.evaluating import fault_of, filled, holds, value_of
from webapp.values import UNDEFINED


@pytest.mark.parametrize("value", [None, False, 0, "", "1", 1.5, [1], {"z": 1, "a": 2}])
def test_exactly_one_expression_keeps_its_type(value):
    assert repr(filled("{{ input.v }}", {"v": value})) == repr(value)


def test_otherwise_values_are_written_into_the_text():
    item = {"o": {"a": [1]}, "n": None, "t": True, "f": 2.0}
    assert (
        filled("{{ input.o }}|{{ input.n }}|{{ input.gone }}|{{ input.t }}|{{input.f}}", item) == '{"a":[1]}|||true|2'
    )


def test_mappings_and_lists_are_filled_leaf_by_leaf():
    typed = {"list": ["{{ 1 }}", "{{ undefined }}", 3], "gone": "{{ undefined }}", "{{ name }}": {"n": "#{{ 2 }}"}}
    assert filled(typed) == {"list": [1, None, 3], "{{ name }}": {"n": "#2"}}


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("{{ {a: {b: 1}} }}", {"a": {"b": 1}}),
        ("{{{a:{b:1}}}}", {"a": {"b": 1}}),
        ("{{ '}}' }} it's {{ \"{{\" }}", "}} it's {{"),
        ("{{ `a${ {b: `}}`}.b }` }}", "a}}"),
        ("{{ /}}'/.test('x') }}", False),
        ("{{ 4 / 2 }}/{{ 6 / 2 }}", "2/3"),
        ("{{ 1 /* }} */ }}", 1),
        ('{"a":{"b":{{ 1 }}}}', '{"a":{"b":1}}'),
    ],
)
def test_braces_inside_an_expression_do_not_end_it(typed, value):
    assert filled(typed) == value


def test_data_is_never_read_as_source():
    text = "{{ 1 + 1 }}'\"`${2}\\"
    assert filled("<{{ input.text }}>", {"text": text}) == f"<{text}>"
    assert value_of("kept", variables={"kept": text}) == text
    assert holds("{{ input.text }} === input.text && '{{ input.text }}' === input.text", {"text": text})


def test_a_bare_expression_may_hold_braces_comments_and_a_trailing_comma():
    assert holds("abs({{x}} - {{input.x}}) <= 1", {"x": -4}, variables={"x": -5})
    assert holds("{\n a: {{ x }}, // it's {{ not code\n b: {c: 1},\n}.a === 2", variables={"x": 2})


@pytest.mark.parametrize("value", [0, "", None, False, [], {}, "0", 0.5, 2**64])
def test_a_condition_is_true_as_in_javascript(value):
    assert holds("input.v", {"v": value}) == value_of("!!input.v", {"v": value})


def test_a_missing_field_is_undefined_and_a_field_of_that_is_an_error():
    assert value_of("input.gone") is value_of("input.gone?.deeper") is UNDEFINED
    assert "deeper" in fault_of("input.gone.deeper")
    assert "nobody is not defined" in fault_of("nobody")


@pytest.mark.parametrize("source", ["0 / 0", "[1 / 0]", "{a: {b: NaN}}"])
def test_nan_and_infinity_are_errors(source):
    assert "JSON cannot hold" in fault_of(source)


@pytest.mark.parametrize(
    ("typed", "cause"), [("{{ input.id", "no closing"), ("{{ }}", "empty"), ("{{ 1 + }}", "Syntax")]
)
def test_a_broken_template_is_a_problem_of_its_setting(typed, cause):
    (problem,) = line(node("Fill", "set", fields={"a": typed})).problems
    assert (problem.node, problem.code, problem.setting) == ("Fill", "invalid-setting", "fields")
    assert cause in problem.message
