"""Following a plain path in Python, and sending JavaScript only what it reads, never change a result."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.building import graph, line, node
from tests.support.evaluating import value_of
from tests.support.strategies import nested, scalars
from webapp.values import canonical

NAMES = st.sampled_from(["a", "b", "length", "0", "in"])
ITEMS = st.lists(st.dictionaries(NAMES, nested(scalars, NAMES)), min_size=1, max_size=4)
STEPS = [".a", ".b", "?.a", ".length", "?.length", "[0]", "?.[1]", "['a']", '["0"]', " . in"]
PATHS = st.lists(st.sampled_from(STEPS), max_size=3).map(lambda steps: "input" + "".join(steps))
FORMS = ["@", "@", "[@, #]", "@ ?? #", "typeof @ + `${typeof #}`", "Object.keys(@ ?? {})", "{...@}", "@?.valueOf()"]


def results(source, items):
    fill = node("Fill", "set", fields={"result": f"{{{{ {source} }}}}"}, next={"success": "End", "error": "Failed"})
    failed, end = node("Failed", "set", fields={"failed": "{{ input.input }}"}, next="End"), node("End", "stop")
    return canonical(graph(node("Start", "manual", next="Fill"), fill, failed, end).output(items))


@settings(max_examples=250)
@given(ITEMS, st.sampled_from(FORMS), PATHS, PATHS)
def test_they_agree_with_javascript_that_is_given_everything(items, form, first, second):
    source = form.replace("@", first).replace("#", second)
    assert results(source, items) == results(f"((input) => ({source}))(input)", items)


@pytest.mark.parametrize("name", ["a", "in", "of", "return", "case", "delete"])
def test_a_field_named_like_a_keyword_can_be_divided(name):
    assert value_of(f"input.{name} / input.total / 2", {name: 8, "total": 2}) == 2


def test_a_result_does_not_depend_on_how_many_items_cross_at_once():
    fill = node("Fill", "set", fields={"n": "{{ input.n + outputs.start.n + items.length + step }}"})
    output = graph(node("Start", "manual", next="Fill"), fill, variables={"step": 1}).output(
        [{"n": n} for n in range(20_001)]
    )
    assert output == [{"n": 2 * n + 20_002} for n in range(20_001)]


def test_items_that_share_a_list_each_get_their_own_copy_of_it():
    workflow = line(
        node("Tag", "set", fields={"tags": ["a"]}), node("Add", "code", script="return { n: input.tags.push('b') }")
    )
    assert workflow.output([{}, {}]) == [{"n": 2}, {"n": 2}]


def test_what_a_script_does_to_one_items_fields_is_gone_for_the_next():
    script = "const was = [input.a, input.b]; input.a = 9; delete input.b; input.b = 9; return { was }"
    output = line(node("Change", "code", script=script)).output([{"a": 1}, {"b": 2}, {}])
    assert output == [{"was": [1, None]}, {"was": [None, 2]}, {"was": [None, None]}]


def test_a_name_that_a_script_left_behind_does_not_hide_an_entry():
    workflow = line(
        node("Keep", "runtime-memory", operation="remember", memory="m", fields={"x": "{{ input.value }}"}),
        node("Litter", "code", mode="all", script="globalThis['it' + 'em'] = 5; return {}"),
        node("Match", "memory-match", memory="m", expression="item.x > 1"),
    )
    assert workflow.output([1, 2]) == [{}]


@pytest.mark.parametrize("count", [1, 2])
def test_an_item_inherits_the_same_alone_and_among_others(count):
    assert line(node("Look", "code", script="return typeof input.toString")).output([{}] * count)[0] == {
        "value": "function"
    }
