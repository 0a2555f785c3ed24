"""Each mistake is named with its fix, and each right workflow that looks like one is left alone."""

import pytest

from tests.support.building import graph, line, node

ON_MISS = {"unmatched": "Remember"}


def remember(name="Remember", **settings):
    usual = {"operation": "remember", "memory": "visits", "ttl": 60, "fields": {"perch": "{{ input.perch }}"}}
    return node(name, "runtime-memory", **usual | settings)


def match(expression="item.perch == input.perch", **settings):
    return node("Match", "memory-match", **{"memory": "visits", "expression": expression, "next": ON_MISS} | settings)


def lone_match(**settings):
    return line(match(next=None, **settings))


def act(name="Act", **settings):
    return node(name, "notify", message="Seen", **settings)


def store(operation, **settings):
    return node(operation.title(), "data-store", **{"operation": operation, "key": "lamp"} | settings)


def warning(workflow, code, *words):
    [problem] = workflow.problems
    assert (problem.level, problem.code) == ("warning", code)
    assert all(word in problem.message for word in words), problem.message
    return problem


def test_match_remember_act_is_right():
    assert line(match(), remember(), act()).problems == []


def test_a_remember_upstream_of_the_match():
    backwards = line(remember(), node("Between", "set"), match(next=None))
    assert warning(backwards, "remember-before-match", "“Remember”", "unmatched port").node == "Match"


def test_a_loop_or_another_memory_upstream_is_right():
    assert line(match(), remember(next="Match")).problems == []
    assert line(remember("Log", memory="log"), match(), remember()).problems == []
    assert line(remember("Tidy", operation="forget", key="old"), match(), remember()).problems == []


def test_an_action_between_the_match_and_its_remember():
    warning(
        line(match(next={"unmatched": "Act"}), act(), remember()), "act-before-remember", "“Act”", "Move “Remember”"
    )


def test_an_action_hidden_in_a_sub_flow():
    line(act(), name="Tell")
    line(node("Deeper", "sub-flow", workflow="Tell"), name="Relay")
    line(node("Shape", "set"), node("Again", "sub-flow", workflow="Think"), name="Think")

    def calling(name):
        return line(match(next={"unmatched": "Call"}), node("Call", "sub-flow", workflow=name), remember())

    warning(calling("Relay"), "act-before-remember", "“Call”")
    assert calling("Think").problems == []


def test_actions_before_beside_and_after_the_guard_are_right():
    assert line(act(), match(), remember()).problems == []
    assert line(match(), remember(), act(), remember("Note the result")).problems == []
    assert line(match(next={"matched": "Act"} | ON_MISS), act(), remember()).problems == []


def test_a_name_that_nothing_writes_until_something_does():
    misspelt = line(match(memory="vists"), remember())
    warning(misspelt, "memory-never-written", "Did you mean “visits”?")
    line(remember(memory="vists"))
    assert misspelt.problems == []


def test_forgetting_and_counting_are_not_writing():
    line(remember(operation="forget", key="k"), remember("Count", operation="count"))
    warning(lone_match(), "memory-never-written", "Add a node")


def test_a_computed_name_counts_where_it_can_fit():
    line(remember(memory="visits-{{ input.year }}"))
    assert lone_match(memory="visits-2031").problems == []
    assert lone_match(memory="{{ input.name }}").problems == []
    warning(lone_match(memory="nests"), "memory-never-written")


def test_a_memory_written_only_in_another_scope():
    crossed = line(match(), remember(scope="session"))
    warning(crossed, "scope-mismatch", "This instance", "Until Scrubjay quits", "same scope")


@pytest.mark.parametrize("scope", ["workflow", "run"])
def test_a_memory_that_is_another_workflows_own(scope):
    line(remember(scope=scope), name="Logger")
    warning(lone_match(scope=scope), "scope-mismatch", "“Logger”", "This instance")


def test_a_sub_flow_may_match_what_its_caller_keeps_for_the_run():
    inner = line(match(scope="run", next=None), name="Inner")
    line(remember(scope="run"), node("Call", "sub-flow", workflow="Inner"))
    assert inner.problems == []


def test_a_field_that_is_never_remembered():
    warning(line(match("{{item.pearch}} == 1"), remember()), "unknown-field", "item.pearch", "Did you mean “perch”?")


def test_one_joined_text_in_place_of_fields():
    joined = line(match("abs(item.x - 4) < 2"), remember(fields={}, value="{{ input.x }},{{ input.y }}"))
    warning(joined, "unknown-field", "item.value", "as Fields")


@pytest.mark.parametrize(
    ("expression", "settings"),
    [
        ("item.key == 'k' && item.value.perch && item['perch'].length", {}),
        ("item.x", {"fields": "{{ input }}"}),
        ("item.x", {"fields": {}, "value": "{{ input }}"}),
        ("item.x", {"fields": {}, "value": {"x": 1}}),
    ],
)
def test_fields_that_are_or_may_be_stored_are_right(expression, settings):
    assert line(match(expression), remember(**settings)).problems == []


def test_a_field_may_come_from_another_workflow():
    line(remember(fields={"weight": 1}))
    assert line(match("item.weight > item.perch"), remember()).problems == []


def test_no_ttl_unless_the_entry_goes_with_the_run():
    assert warning(line(match(), remember(ttl="")), "no-ttl", "Forget after").node == "Remember"
    assert line(remember(ttl="", scope="run")).problems == []


def test_a_guard_that_forgets_with_the_run():
    warning(line(match(scope="run"), remember(scope="run")), "run-scope-guard", "This instance")


def test_an_instances_own_fact_under_one_shared_key():
    fact = {"scope": "shared", "fields": {"size": "{{ instance.variables.screen }}"}}
    warning(line(remember(key="screen", **fact)), "shared-overwrite", "This instance")
    assert line(remember(key="{{ instance.name }}", **fact)).problems == []


def test_the_panel_says_that_a_session_ends_with_the_app():
    [remark] = line(remember(scope="session")).plan.by_name["Remember"].node.remarks("")
    assert "quits" in remark and "This instance" in remark


def branch(condition, **settings):
    return node("Branch", "if", condition=condition, **settings)


@pytest.mark.parametrize("get", [store("get"), node("Get", "memory-get", collection="c", key="1")])
@pytest.mark.parametrize(
    "condition", ["input.value", "!input.value", "{{ input.value }}", "Boolean(input['value'])", "!!outputs.get?.value"]
)
def test_branching_on_the_truth_of_a_value(get, condition):
    warning(line(get, node("Name it", "variable", name="v"), branch(condition)), "branch-on-value", "“Get”", ".found")


@pytest.mark.parametrize(
    "nodes",
    [
        [store("get"), branch("input.found")],
        [store("get"), branch("input.value === true")],
        [store("get"), branch("input.value.on")],
        [store("get"), branch("input.value.includes('a')")],
        [store("get"), branch("input.value.trim()")],
        [store("increment"), branch("input.value")],
        [store("get"), node("Other", "set", fields={"value": 1}), branch("input.value")],
        [store("get"), node("Known", "if", condition="input.found"), branch("input.value")],
    ],
)
def test_other_branches_are_right(nodes):
    assert line(*nodes).problems == []


def test_a_get_of_a_key_that_only_another_workflow_keeps():
    reader = line(store("get"))
    line(store("set", key="door"), store("increment", key="{{ input.id }}"))
    assert reader.problems == []
    line(store("set"), name="Switch")
    warning(reader, "scope-mismatch", "“lamp”", "“Switch”")
    assert line(store("get"), store("set")).problems == []


def test_a_memory_get_in_another_scope_than_its_set():
    place = {"collection": "c", "key": "1"}
    warning(
        line(node("Set", "memory-set", value="1", scope="shared", **place), node("Get", "memory-get", **place)),
        "scope-mismatch",
    )


def test_a_format_that_has_no_typed_text_to_read():
    warning(line(store("set", value="{{ input.n }}", format="number")), "format-ignored", "Number(")
    assert line(store("set", value="{{ input.n }}.5", format="number")).problems == []


def test_a_key_expression_that_was_meant_as_text():
    get = node("Get", "memory-get", collection="c", key="total")
    warning(line(get), "unknown-name", "'total'")
    assert line(get, variables={"total": "t"}).problems == []


def test_half_filled_nodes_do_not_break_the_checks():
    draft = graph(node("Start", "manual"), match(), remember(memory="{{", fields="x"), node("Blank", "runtime-memory"))
    assert "invalid-setting" in draft.codes
    assert all(isinstance(place.node.summary(), str) for place in draft.plan.places)
    assert lone_match().codes == {"memory-never-written"}
