from tests.support.building import line, node
from tests.support.evaluating import value_of
from webapp.database import preferences


def test_there_is_no_host_to_reach():
    names = ["require", "std", "os", "fetch", "process", "print", "setTimeout", "XMLHttpRequest", "scriptArgs"]
    assert value_of("input.names.filter(name => name in globalThis)", {"names": names}) == []


def test_nothing_leaks_from_one_run_to_the_next():
    script = """
        const found = [globalThis.mark, {}.mark, abs(-1)];
        globalThis.mark = Object.prototype.mark = 1;
        abs = () => 0;
        kept.push(1);
        return { found, kept };
    """
    workflow = line(node("Litter", "code", script=script), variables={"kept": []})
    assert workflow.output() == workflow.output() == [{"found": [None, None, 1], "kept": [1]}]


def test_a_script_cannot_change_what_another_node_gave():
    workflow = line(
        node("Change", "code", script="input.list.push(2); outputs.start.list.push(3); return {}"),
        node("Look", "set", fields={"plain": "{{ outputs.start.list }}", "computed": "{{ [...outputs.start.list] }}"}),
    )
    assert workflow.output({"list": [1]}) == [{"plain": [1], "computed": [1]}]


def test_one_steps_names_mean_nothing_in_the_next():
    workflow = line(
        node("Add", "memory-set", collection="c", key="'k'", value="(stored ?? 0) + 1"),
        node("Look", "set", fields={"stored": "{{ typeof stored }}"}),
    )
    assert workflow.output() == workflow.output() == [{"stored": "undefined"}]


def test_an_error_names_its_line():
    message = line(node("Script", "code", script="const a = 1;\nconst b = null;\nreturn b.c;")).failure()
    assert "line 3" in message and "TypeError" in message


def test_endless_recursion_is_an_error_of_its_item():
    assert "stack" in line(node("Down", "code", script="const down = () => down() + 1; return down()")).failure()


def test_a_promise_is_refused_and_not_taken_for_an_empty_object():
    assert "Promise" in line(node("Later", "code", script="return (async () => ({ a: 1 }))()")).failure()


def test_half_a_character_is_mended_in_values_and_in_names():
    assert value_of("{ [input.s[0]]: input.s[0] }", {"s": "😀"}) == {"\ufffd": "\ufffd"}


def test_a_set_and_a_map_keep_what_they_hold():
    assert value_of("[new Set([1, 1, 2]), new Map([['a', 1]])]") == [[1, 2], {"a": 1}]


def test_items_that_each_fit_in_memory_need_not_fit_all_at_once():
    preferences.update({"script_mib": 8})
    items = [{"text": "x" * 20_000} for _ in range(1_000)]
    assert len(line(node("Keep", "filter", condition="input.text.includes('x')")).output(items)) == 1_000


def test_a_variable_may_have_the_name_of_a_built_in():
    assert value_of("Map + input.a", {"a": 1}, variables={"Map": "eu"}) == "eu1"
