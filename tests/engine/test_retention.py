from tests.support.building import line, node, stored
from webapp.database import db, preferences
from webapp.engine import inbox, past_runs, retention
from webapp.memory import history

DAY = 86_400


def rows(*tables):
    return [db.run(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables]


def writer(**settings):
    return line(node("Set", "data-store", operation="set", key="{{ input.key }}", value="{{ input }}", **settings))


def test_old_runs_history_and_notices_go_and_entries_stay(clock):
    write = writer()
    for key, days in [("old", 2), ("recent", 89)]:
        write.run({"key": key})
        inbox.post("message", key, "", workflow=write.id, run=None)
        clock.advance(days * DAY)
    retention.prune()
    assert rows("run", "step", "change", "notice") == [1, 2, 1, 1]
    assert stored().keys() == {"old", "recent"}


def test_only_the_newest_runs_are_kept():
    preferences.update({"keep_runs": 3})
    write = writer()
    ids = [int(write.run({"key": "k"}).id) for _ in range(8)]
    retention.prune()
    assert [run.id for run in past_runs.newest(100)] == ids[:-4:-1]
    assert rows("step") == [6]


def test_a_runs_changes_go_together_so_that_no_undo_is_partial():
    preferences.update({"keep_changes": 7})
    write = writer()
    ids = [int(write.run([{"key": key} for key in "abc"]).id) for _ in range(4)]
    retention.prune()
    assert [history.count_of_run(id) for id in ids] == [0, 0, 3, 3]


def test_journal_and_history_are_bounded_by_size():
    preferences.update({"keep_mib": 1})
    write = writer()
    for _ in range(60):
        write.run({"key": "k", "text": "x" * 50_000})
    retention.prune()
    for sizes in ("length(input) FROM run", "length(before) + length(after) FROM change"):
        assert 500_000 < sum(size for (size,) in db.run(f"SELECT {sizes}")) < 1_200_000


def test_expired_rows_and_earlier_sessions_are_reclaimed_with_their_collections(clock, reopen):
    writer(ttl=10).run({"key": "expires"})
    writer(scope="session").run({"key": "of a session"})
    retention.prune()
    assert rows("entry") == [2]
    reopen()
    clock.advance(100 * DAY)
    retention.prune()
    retention.prune()
    assert rows("entry", "change", "collection", "owner") == [0, 0, 0, 0]
