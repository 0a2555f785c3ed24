import pytest

from tests.support.building import line, node, stored
from webapp.database import db
from webapp.engine import instances
from webapp.memory import upkeep
from webapp.nodes.memory.runtime_memory import RuntimeMemory

YEAR = 31_536_000


def memory(operation, name=None, **settings):
    return node(name or operation.title(), "runtime-memory", operation=operation, **{"memory": "caches"} | settings)


def count(instance="default", **settings):
    return line(memory("count", count_variable="total", **settings)).run(instance=instance).variables["total"]


def rows():
    return db.run("SELECT count(*) FROM entry").fetchone()[0]


@pytest.mark.parametrize("operation", ["remember", "forget", "clear", "count"])
def test_every_operation_passes_its_items_on_by_its_only_port(operation):
    assert line(memory(operation, key="k")).output([{"n": 1}, {"n": 2}]) == [{"n": 1}, {"n": 2}]
    assert RuntimeMemory.all_ports() == ("success",)


@pytest.mark.parametrize(
    ("scope", "same_run", "next_run", "other_instance", "after_restart"),
    [("run", 1, 0, 0, 0), ("session", 1, 1, 0, 0), ("persist", 1, 1, 0, 1), ("shared", 1, 1, 1, 1)],
)
def test_who_sees_a_scope_and_for_how_long(reopen, scope, same_run, next_run, other_instance, after_restart):
    instances.create("tablet")
    writer = line(memory("remember", scope=scope), memory("count", scope=scope, count_variable="total"))
    assert writer.run().variables["total"] == same_run
    assert (count(scope=scope), count("tablet", scope=scope)) == (next_run, other_instance)
    reopen()
    assert count(scope=scope) == after_restart


def test_instances_overwrite_each_other_only_where_they_share():
    instances.create("tablet")
    both = line(
        memory("remember", key="owner", value="{{ instance.name }}"),
        memory("remember", "Share", key="owner", value="{{ instance.name }}", scope="shared"),
    )
    both.output()
    both.output(instance="tablet")
    assert stored(scope="persist", instance="default") == {"owner": "default"}
    assert stored(scope="shared") == {"owner": "tablet"}


def test_the_run_scope_writes_nothing_to_disk():
    line(memory("remember", scope="run")).output([{}] * 5)
    assert (rows(), db.run("SELECT count(*) FROM change").fetchone()[0]) == (0, 0)


def test_a_sub_flow_shares_the_run_scope():
    line(memory("remember", scope="run"), name="Note it")
    caller = line(node("Call", "sub-flow", workflow="Note it"), memory("count", scope="run", count_variable="total"))
    assert caller.run([{}, {}]).variables["total"] == 2


def test_a_log_for_this_launch_is_keyed_by_a_variable_and_reclaimed_after_it(reopen):
    line(memory("remember", scope="session", key="{{login}}", ttl=86_400), variables={"login": "wren"}).output()
    assert stored(scope="session") == {"wren": ""}
    reopen()
    upkeep.reclaim()
    assert rows() == 0


def test_each_entry_expires_at_its_own_time_also_while_the_app_is_closed(clock, reopen):
    line(memory("remember", ttl="{{ input.value }}")).output([900, "1h", YEAR])
    seen = []
    for seconds in (899, 1, 2_700, YEAR - 3_601, 1):
        clock.advance(seconds)
        reopen()
        seen.append(count())
    assert seen == [3, 2, 1, 1, 0]
    upkeep.reclaim()
    assert rows() == 0


def test_without_a_ttl_an_entry_stays_until_it_is_cleared(clock):
    line(memory("remember")).output()
    clock.advance(50 * YEAR)
    assert count() == 1


def test_remembering_a_key_again_replaces_its_value_and_its_lifetime(clock):
    again = line(memory("remember", key="oak", value="{{ input.value }}", ttl=60))
    again.output(1)
    clock.advance(59)
    again.output(2)
    clock.advance(59)
    assert stored() == {"oak": 2}


@pytest.mark.parametrize("settings", [{}, {"key": ""}, {"key": " "}, {"key": "{{ '' }}"}])
def test_a_blank_key_makes_a_new_entry_each_time(clock, settings):
    line(memory("remember", **settings)).output([{}] * 200)
    assert count() == 200


def test_entries_with_made_up_keys_are_listed_oldest_first(clock):
    log = line(memory("remember", value="{{ input.value }}"))
    for number in range(10):
        log.output(number)
        clock.advance(1)
    assert list(stored().values()) == list(range(10))


def test_a_missing_field_is_not_taken_for_a_blank_key():
    assert "gave undefined" in line(memory("remember", key="{{ input.id }}")).failure()


def test_fields_are_stored_as_an_object_with_the_value_among_them():
    fields = {"row": "{{ input.row }}", "tree": "oak"}
    line(
        memory("remember", key="a", fields=fields), memory("remember", "Both", key="b", fields=fields, value=0)
    ).output({"row": 4})
    assert stored() == {"a": {"row": 4, "tree": "oak"}, "b": {"row": 4, "tree": "oak", "value": 0}}


def test_forget_takes_one_key_and_clear_one_memory_in_one_scope():
    for settings in ({}, {"memory": "perches"}, {"scope": "shared"}):
        line(memory("remember", key="{{ input.value }}", **settings)).output(["a", "b"])
    line(memory("forget", key="{{ input.value }}")).output(["a", "never there"])
    assert count() == 1
    line(memory("clear")).output()
    assert (count(), count(memory="perches"), count(scope="shared")) == (0, 2, 2)


def test_a_count_shows_in_the_run_even_without_a_variable():
    counter = line(memory("remember"), memory("count"))
    counter.output([{}, {}])
    assert counter.step("Count").notes == ["Counted 2 live entries in “caches” (This instance)."]


def fields_of(number):
    return {f"f{index}": index for index in range(number)}


RANGES = [
    ("remember", "memory", "m", ""),
    ("remember", "memory", "m" * 100, "m" * 101),
    ("remember", "key", "é" * 500, "é" * 501),
    ("remember", "value", "é" * 2_000, "é" * 2_001),
    ("remember", "fields", fields_of(20), fields_of(21)),
    ("remember", "ttl", 1, 0),
    ("remember", "ttl", YEAR, YEAR + 1),
    ("forget", "key", "k", ""),
]
NOT_COMPUTED = [
    ("count", "count_variable", "c" * 100, "c" * 101),
    ("count", "count_variable", "so_far", "so far"),
    ("count", "scope", "session", "forever"),
]


@pytest.mark.parametrize(("operation", "setting", "last_good", "first_bad"), RANGES + NOT_COMPUTED)
def test_a_setting_out_of_range_fails_the_run_before_its_first_step(operation, setting, last_good, first_bad):
    bad = line(memory("remember", "Earlier", ttl=5), memory(operation, **{setting: first_bad}))
    assert [(problem.code, problem.setting) for problem in bad.problems] == [("invalid-setting", setting)]
    bad.failure()
    assert stored() == {}
    line(memory(operation, **{setting: last_good})).output()


@pytest.mark.parametrize(("operation", "setting", "last_good", "first_bad"), RANGES)
def test_a_computed_setting_out_of_range_is_fatal(operation, setting, last_good, first_bad):
    computed = line(memory(operation, **{setting: "{{ input.v }}"}))
    computed.failure([{"v": first_bad}, {"v": last_good}])
    assert stored() == {}
    computed.output({"v": last_good})


def test_the_operation_must_be_chosen_and_no_error_port_can_be_wired():
    assert "Operation is missing" in line(node("Memory", "runtime-memory", memory="m")).failure()
    assert "no port “error”" in line(memory("clear", next={"error": "End"}), node("End", "stop")).failure()


def test_a_value_and_a_field_of_that_name_cannot_both_be_kept():
    assert "named “value”" in line(memory("remember", value=1, fields={"value": 2})).failure()
