"""Guards and schedules"""

import threading
import time
from itertools import count

from tests.benchmarks.figures import Figure, median_ms, ms
from tests.support.building import graph, line, node, wired
from tests.support.process import until
from webapp import clock
from webapp.database import db, preferences
from webapp.engine import workflows
from webapp.memory.address import locate
from webapp.memory.disk_rows import find_collection
from webapp.service.listeners import Listeners

BATCH = 10_000
GUARD = node("New", "remove-duplicates", key="input.id")


def measure(folder):
    yield from schedules()
    yield from duplicates()


def duplicates():
    preferences.update({"scope_entries": 2_000_000})
    times = {}
    for remembered in (0, 1_000_000):
        fresh = line(GUARD)
        fresh.output({"id": "first"})
        remember(fresh, remembered)
        times[remembered] = {
            "all new": batch_ms(fresh, "all", BATCH, times=7),
            "1% new": batch_ms(fresh, "few", BATCH // 100, times=7),
        }
    for what, few in times[0].items():
        many = times[1_000_000][what]
        yield Figure(f"Remove Duplicates, 10,000 items, {what}", ms(few))
        yield Figure("… with 1,000,000 keys remembered", ms(many), "at most twice as slow", many <= 2 * few)


def remember(workflow, keys):
    """Among the keys that will arrive, and not after them, which would be the easy case for an index."""
    with db.writing():
        db.run(
            """WITH RECURSIVE numbers (n) AS (SELECT 1 WHERE ?1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?1)
            INSERT INTO entry (collection, key, size, expires, modified, value)
            SELECT ?2, iif(n % 2, 'all-', 'few-') || n || 'x', 16, ?3 + 30000000, ?3, 'true' FROM numbers""",
            (keys, find_collection(locate("workflow", "new", workflow=workflow.id)), clock.now()),
        )


def batch_ms(workflow, name, new, times):
    starts = count(0, new)
    batches = [
        [{"id": f"{name}-{start + n}"} for n in range(BATCH)] for start in (next(starts) for _ in range(times + 1))
    ]
    return median_ms(lambda: workflow.output(batches.pop(0)), times)


def schedules():
    def all_are(**settings):
        with db.writing():
            for saved in workflows.every():
                workflows.switch(saved.id, enabled=False)
            for _ in range(1000):
                graph(*wired(node("Tick", "schedule", **settings), node("Do", "set")), enabled=True)

    def ended():
        return db.run("SELECT count(*) FROM run WHERE source = 'schedule' AND status = 'success'").fetchone()[0]

    all_are(cron="0 0 29 2 *")
    stopping = threading.Event()
    (host := threading.Thread(target=Listeners().listen, args=(stopping,))).start()
    time.sleep(3)
    began = time.process_time()
    time.sleep(10)
    share = (time.process_time() - began) / 10
    yield Figure("1,000 idle schedules", f"{share:.2%} of a core", "under 1%", share < 0.01)
    due = int(time.time()) + 5
    all_are(at=time.strftime("%H:%M:%S", time.localtime(due)))
    until(lambda: time.sleep(0.1) or ended() == 1000, 120)
    yield Figure("1,000 schedules that are due at once have all run", ms((time.time() - due) * 1000))
    stopping.set()
    host.join()
