import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.process import until
from webapp.database import db
from webapp.database.fair_lock import FairLock
from webapp.engine import instances
from webapp.errors import Cancelled


def test_commits_are_synced_to_a_write_ahead_log():
    with db.writing():
        pragmas = [db.run(f"PRAGMA {name}").fetchone()[0] for name in ("journal_mode", "synchronous", "fullfsync")]
    assert pragmas == ["wal", 2, 1]


def test_nothing_is_written_without_the_turn():
    with pytest.raises(sqlite3.OperationalError, match="readonly"):
        db.run("INSERT INTO instance VALUES ('other')")


def test_readers_neither_wait_for_a_writer_nor_see_its_unfinished_work():
    with ThreadPoolExecutor() as pool:
        with db.writing():
            instances.create("other")
            assert pool.submit(instances.names).result(30) == ["default"]
        assert pool.submit(instances.names).result(30) == ["default", "other"]


def test_a_wait_for_another_process_can_be_given_up(data):
    def give_up():
        raise Cancelled

    other = sqlite3.connect(data / "scrubjay.db", isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    with pytest.raises(Cancelled):
        db.take_turn(give_up)
    other.close()
    instances.create("afterwards")


def test_waiters_are_served_in_order_and_one_that_gives_up_blocks_nobody():
    lock, served = FairLock(), []

    def wait(number):
        def check():
            if number == 2:
                raise Cancelled

        lock.acquire(check)
        served.append(number)
        lock.release()

    lock.acquire(lambda: None)
    with ThreadPoolExecutor(6) as pool:
        for number in range(6):
            waiting, future = len(lock._waiters), pool.submit(wait, number)
            until(future.done if number == 2 else lambda waiting=waiting: len(lock._waiters) > waiting)
        lock.release()
    assert served == [0, 1, 3, 4, 5]
