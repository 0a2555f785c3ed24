"""The program, from outside

The real process, first on an empty data folder and then on one with 1,000,000 entries and 100,000 runs. Set SCRUBJAY to
measure an installed command or the executable.
"""

import http.client
import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from urllib.parse import urlsplit

from tests.benchmarks import crowd
from tests.benchmarks.bench_logic import FILTER, SET, SORT, rows
from tests.benchmarks.figures import Figure, median_ms, ms
from tests.support.building import node, wired
from tests.support.process import App

ROWS = node("Rows", "split", list="input.body.rows")
COUNT = node("Count", "set", once=True, fields={"count": "{{ items.length }}"})
HOOKS = {
    "counter": [node("Add", "data-store", operation="increment", key="hits")],
    "transform": [ROWS, FILTER, SET, SORT, COUNT],
    "dedupe": [ROWS, node("New", "remove-duplicates", key="input.id"), COUNT],
}
TARGETS = {"Start to the first page": 500, "`scrubjay run`": 250, "`scrubjay store get`": 250}
IDLE_MIB = 65


def measure(folder):
    app = App(folder / "data").start()
    try:
        hooks = {name: app.add(*wired(node("In", "webhook"), *nodes), name=name) for name, nodes in HOOKS.items()}
        app.command("store", "set", "--scope", "shared", "key", "1")
        turns = count()
        empty = dict(timings(app, hooks, turns))
        crowd.add_entries(1_000_000 - 1)
        crowd.add_runs(100_000)
        for what, full in timings(app, hooks, turns):
            if what == "Idle":
                yield Figure(what, f"{empty[what]} MiB, {full} MiB", f"{IDLE_MIB} MiB", full < IDLE_MIB)
            else:
                most = TARGETS.get(what)
                yield Figure(what, f"{ms(empty[what])}, {ms(full)}", f"{most} ms" if most else "", full < (most or 1e9))
    finally:
        app.kill()


def timings(app, hooks, turns):
    def first_page():
        assert app.restart().request("GET", "/", headers={"Authorization": f"Bearer {app.token}"}).status == 200

    def command(*arguments):
        assert app.command(*arguments).returncode == 0

    def call(name, body="{}", times=1):
        connection = http.client.HTTPConnection("127.0.0.1", app.port)
        for _ in range(times):
            connection.request(
                "POST", urlsplit(hooks[name]["webhook_url"]).path, body.encode(), {"Content-Type": "application/json"}
            )
            reply = connection.getresponse()
            assert (reply.status, bool(reply.read())) == (200, True)

    def sixteen_callers():
        with ThreadPoolExecutor(16) as pool:
            list(pool.map(lambda _: call("counter", times=50), range(16)))

    yield "Start to a webhook's first answer", median_ms(lambda: app.restart() and call("counter"), 5)
    yield "Start to the first page", median_ms(first_page, 5)
    time.sleep(3)  # past the first housekeeping
    sizes = subprocess.check_output(["ps", "-o", "rss=", "--sid", str(app.process.pid)])
    yield "Idle", sum(map(int, sizes.split())) // 1024
    yield "`scrubjay run`", median_ms(lambda: command("run", "counter"))
    yield "`scrubjay store get`", median_ms(lambda: command("store", "get", "--scope", "shared", "key"))
    yield "A counter through the API", median_ms(lambda: app.run(hooks["counter"]), 201)
    yield "A counter through its webhook", median_ms(lambda: call("counter", times=500), 5) / 500
    yield "… with 16 callers, for each run", median_ms(sixteen_callers, 3) / 800
    body = json.dumps({"rows": rows(10_000)})
    yield "Filter → Set → Sort on 10,000 rows, by webhook", median_ms(lambda: call("transform", body))
    batches = [json.dumps({"rows": rows(10_000 + 100 * next(turns))[-10_000:]}) for _ in range(8)]
    yield "Remove Duplicates on 10,000 rows, 1% new, by webhook", median_ms(lambda: call("dedupe", batches.pop(0)))
