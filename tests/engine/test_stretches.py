"""Run rules 4 and 5: memory is atomic between outside actions, and on disk before them."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.building import graph, line, node, stored, wired
from tests.support.holding import Gate, started
from tests.support.process import until
from webapp.database import preferences
from webapp.engine import instances


def get(**options):
    return node("Get", "data-store", scope="shared", key="n", **options)


def put(value="{{ input.n }}", **options):
    return node("Set", "data-store", operation="set", scope="shared", key="n", value=value, **options)


ADD_ONE = [get(), node("Add", "code", script="return { n: input.value + 1 }"), put()]


def test_no_update_is_lost_across_items_workflows_and_instances():
    instances.create("other")
    workflows = [line(*ADD_ONE), line(*ADD_ONE, overlap=True)]
    asked = [(workflow, instance) for workflow in workflows for instance in ("default", "other")] * 10
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda one: one[0].output([{}] * 5, instance=one[1]), asked))
    assert stored() == {"n": 200}


def test_no_update_is_lost_across_processes(program):
    workflow, runs = line(*ADD_ONE, overlap=True), 0
    with ThreadPoolExecutor(2) as pool:
        commands = [pool.submit(program.command, "run", workflow.id, "--input", str([0] * 500)) for _ in range(2)]
        while not all(command.done() for command in commands):
            runs += len(workflow.output())
    assert stored() == {"n": 1000 + runs}


@pytest.mark.parametrize(
    "script",
    [
        "const items = [input.value]; return { n: items[0] + 1 }",
        "const { items } = { items: input.value }; return { n: items + 1 }",
        "return { n: input.value + 1, items: [] }",
        "return [input.value].map(items => ({ n: items + 1 }))",
    ],
)
def test_a_scripts_own_use_of_the_word_items_loses_no_update(script):
    line(get(), node("Add", "code", script=script), put()).output([{}] * 3)
    assert stored() == {"n": 3}


@pytest.mark.parametrize(
    "script", ["return { n: items.length }", "return { n: true ? items.length : 0, a: [0, items] }"]
)
def test_a_script_that_reads_all_items_gets_them_all(script):
    line(get(), node("Count", "code", script=script), put()).output([{}] * 3)
    assert stored() == {"n": 3}


def loop_between(condition):
    return graph(
        node("Start", "manual", next="Get"),
        get(next="Begin"),
        node("Begin", "set", fields={"n": "{{ input.value ?? 0 }}", "left": 3}, next="More"),
        node("More", "if", condition=condition, next={"then": "Add", "else": "Set"}),
        node("Add", "set", fields={"n": "{{ input.n + 1 }}", "left": "{{ input.left - 1 }}"}, next="More"),
        put(),
    )


def test_a_loop_between_read_and_write_loses_no_update():
    loop_between("input.left > 0").output([{}] * 4)
    assert stored() == {"n": 12}


def test_an_endless_loop_between_read_and_write_meets_the_limit_of_steps():
    preferences.update({"run_steps": 100})
    assert "100 steps" in loop_between("true").failure([{}] * 2)


def test_a_side_branch_keeps_its_place_in_reading_order():
    workflow = graph(
        node("Start", "manual", next="Get"),
        get(next=["Name it", "Set"]),
        node("Name it", "variable", name="next", value="{{ input.value + 1 }}"),
        put("{{ next }}"),
    )
    workflow.output([{}] * 3)
    assert stored() == {"n": 3}


def test_a_sub_flow_shares_its_callers_stretch():
    line(get(), name="Read")
    line(put(), name="Write")
    write = node("Write", "sub-flow", workflow="Write", inputs={"n": "{{ input.value + 1 }}"})
    line(node("Read", "sub-flow", workflow="Read"), write).output([{}] * 3)
    assert stored() == {"n": 3}


def test_a_whole_list_node_after_the_stretch_gets_every_item():
    assert line(*ADD_ONE, node("All", "aggregate")).output([{}] * 3)[0]["count"] == 3


def test_memory_is_on_disk_before_the_outside_sees_anything(site):
    site.routes["/look"] = lambda call: stored()  # on the site's thread, so through another connection
    assert line(put(7), node("Look", "http", url=f"{site.url}/look")).output() == [{"n": 7}]


def test_other_runs_write_while_one_is_outside(site):
    gate = Gate(site)
    _, outside = started(graph(*wired(node("Start", "manual"), put(1), gate.node)))
    until(lambda: gate.arrivals)
    assert started(line(put(2)))[1].result(30).status == "success"
    gate.open()
    assert outside.result(30).status == "success"
