import pytest

from tests.support.building import line, node, stored
from webapp.engine import past_runs
from webapp.errors import NotFound
from webapp.memory import erase, history
from webapp.memory.address import locate
from webapp.memory.browse import Selection
from webapp.memory.store import look_at

PLACE = locate("shared", "default")


def do(operation, **settings):
    return int(line(node("Do", "data-store", operation=operation, scope="shared", **settings)).run().id)


def test_each_change_names_its_run_node_and_previous_value():
    runs = [do("set", key="k", value=1), do("increment", key="k"), do("get", key="k"), do("clear")]
    assert [(one.run, one.node, one.before, one.after) for one in history.of_entry(PLACE, "k", 10)] == [
        (runs[3], "Do", "2", None),
        (runs[1], "Do", "1", "2"),
        (runs[0], "Do", None, "1"),
    ]


def test_an_earlier_value_can_be_restored_and_the_expiry_stays(clock):
    do("set", key="k", value=2**63 + 1)
    do("set", key="k", value="wrong", ttl=60)
    history.restore(PLACE, "k", history.of_entry(PLACE, "k", 10)[-1].id)
    entry = look_at(PLACE).get("k")
    assert (entry.value, entry.expires) == (2**63 + 1, clock.time + 60)


def test_another_entrys_change_cannot_be_restored():
    do("set", key="other", value=1)
    with pytest.raises(NotFound):
        history.restore(PLACE, "k", history.of_entry(PLACE, "other", 1)[0].id)


@pytest.mark.parametrize(
    ("operation", "settings"),
    [("set", {"key": "k", "value": 9}), ("increment", {"key": "k"}), ("delete", {"key": "k"}), ("clear", {})],
)
def test_undo_puts_back_value_and_expiry(operation, settings, clock):
    do("set", key="k", value=1, ttl=60)
    clock.advance(10)
    assert past_runs.undo(do(operation, **settings)) == (1, [])
    entry = look_at(PLACE).get("k")
    assert (entry.value, entry.expires) == (1, clock.time + 50)


def test_undo_goes_back_to_before_the_runs_first_change():
    count = line(node("Count", "data-store", operation="increment", key="k"))
    past_runs.undo(int(count.run([{}, {}, {}]).id))
    assert stored() == {}


def test_undo_does_not_revive_what_would_have_expired(clock):
    do("set", key="k", value=1, ttl=60)
    run = do("set", key="k", value=2)
    clock.advance(60)
    past_runs.undo(run)
    assert stored() == {}


def test_undo_leaves_and_names_what_was_written_since_even_to_the_same_value():
    run = do("set", key="k", value=1)
    do("set", key="k", value=1)
    assert past_runs.undo(run) == (0, [(PLACE, "k")])
    assert stored() == {"k": 1}


def test_undoing_twice_changes_nothing_more():
    do("set", key="k", value=1)
    run = do("set", key="k", value=2)
    past_runs.undo(run)
    assert past_runs.undo(run).restored == 0
    assert stored() == {"k": 1}


def test_what_was_cleared_by_hand_cannot_come_back(data):
    do("set", key="k", value="a private matter")
    run = do("set", key="k", value="later")
    assert erase.clear(Selection(scope="shared")) == 1
    past_runs.undo(run)
    assert (stored(), history.of_entry(PLACE, "k", 10)) == ({}, [])
