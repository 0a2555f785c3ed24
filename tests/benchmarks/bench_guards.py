"""Guards and schedules"""

import multiprocessing
import resource
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import count

from tests.benchmarks.figures import Figure, median_ms, ms
from tests.support.building import graph, line, node, wired
from tests.support.process import until
from tests.support.site import Site
from webapp import clock, service
from webapp.database import db, preferences
from webapp.engine import workflows
from webapp.memory.address import locate
from webapp.memory.disk_rows import find_collection
from webapp.service.listeners import Listeners

BATCH = 10_000
GUARD = node("New", "remove-duplicates", key="input.id")


def measure(folder):
    yield from csv_rows(folder)
    yield from slow_feeds()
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
            "all new": batch_ms(fresh, "all", BATCH, times=3),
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


def slow_feeds():
    site = Site()
    site.routes["/feed"] = lambda call: time.sleep(1) or "<rss><channel><item><guid>1</guid></item></channel></rss>"
    watch = line(
        node("Read", "feed", url=[f"{site.url}/feed?{number}" for number in range(50)]),
        node("New", "remove-duplicates", key="[input.feed, input.id]"),
    )
    began = time.perf_counter()
    assert len(watch.output()) == 50
    seconds = time.perf_counter() - began
    site.close()
    yield Figure("Fifty feeds that each take a second", f"{seconds:.1f} s", "under 10 s", seconds < 10)


def csv_rows(folder):
    costs = []
    for rows in (10_000, 100_000):
        # Each in a new process, since a process's peak of memory never goes down.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            costs.append(pool.submit(copy_new_rows, folder / f"csv-{rows}", rows).result())
    (few_ms, few_mib), (many_ms, many_mib) = costs
    yield Figure("A CSV of 10,000 rows read, guarded and written", f"{ms(few_ms)}, {few_mib:.0f} MiB more")
    is_linear = many_ms <= 15 * few_ms and many_mib <= 15 * few_mib
    yield Figure("… of 100,000 rows", f"{ms(many_ms)}, {many_mib:.0f} MiB more", "at most 15 times that", is_linear)


def copy_new_rows(folder, rows):
    service.prepare(folder / "data")
    source = folder / "in.csv"
    copy = line(
        node("Read", "read-file", path=str(source)), GUARD, node("Write", "write-file", path=f"{folder}/out.csv")
    )
    source.write_text("id,title,price\nwarm,up,0\n")
    copy.output()
    with source.open("a") as file:
        file.writelines(f"{number:07},Item number {number},{number % 97}.50\n" for number in range(rows))
    peak, began = peak_mib(), time.perf_counter()
    assert len(copy.output()) == rows
    return (time.perf_counter() - began) * 1000, peak_mib() - peak


def peak_mib():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
