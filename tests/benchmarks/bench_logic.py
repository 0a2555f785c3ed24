"""Nodes on 10, 10,000 and 100,000 items

Whole runs in this process, each with its journal entry and its sync. Linear means at most 15 times the time and the
memory for ten times the items. Memory is the peak that Python allocates, beyond the input.
"""

import secrets
import tracemalloc

from tests.benchmarks.figures import Figure, median_ms, ms
from tests.support.building import line, node
from webapp.database import preferences, vault
from webapp.values import MIB

FILTER = node("Dear", "filter", condition="input.price > 50")
SET = node("Total", "set", fields={"id": "{{ input.id }}", "total": "{{ input.price * input.quantity }}"})
SORT = node("Order", "sort", by="input.total", order="descending")
KEY = "{{ input.id }}"
LINES = {
    "Filter": [FILTER],
    "If": [node("Check", "if", condition="input.title.includes('7')")],
    "Set": [SET],
    "Sort": [node("Order", "sort", by="input.price")],
    "Code": [node("Code", "code", script="return { ...input, net: input.price / 1.2 }")],
    "Aggregate → Split → Limit": [
        node("All", "aggregate"),
        node("Each", "split", list="input.items"),
        node("Few", "limit", count=5),
    ],
    "Variable": [node("Last", "variable", name="last", value=KEY)],
    "Sub Flow": [node("Call", "sub-flow", workflow="Called", inputs={"id": KEY})],
    "Data Store Get": [node("Get", "data-store", key=KEY)],
    "Data Store Set": [node("Set", "data-store", operation="set", key=KEY, value="{{ input }}")],
    "Data Store Increment": [node("Add", "data-store", operation="increment", key="total")],
    "Memory Set": [node("Set", "memory-set", collection="c", key="input.id", value="(stored ?? 0) + 1")],
    "Memory Get": [node("Get", "memory-get", collection="c", key="input.id")],
    "Runtime Memory": [node("Keep", "runtime-memory", operation="remember", memory="m", key=KEY, value=1, ttl=60)],
    "Extract": [node("Pick", "extract", html="<h1>{{ input.title }}</h1>", fields={"title": "h1"})],
    "Notify, to the inbox": [node("Tell", "notify", title=KEY)],
    "Remove Duplicates": [node("Guard", "remove-duplicates", key="[input.id, run.id]")],
    "Changed": [node("Guard", "changed", key="input.id", value="input.price + run.id")],
    "Alert": [node("Guard", "alert", key="input.id", condition="input.price > 50")],
    "Cooldown": [node("Guard", "cooldown", key="input.id", seconds=60)],
    "Digest, add and release": [
        node("Add", "digest", operation="add", line=KEY),
        node("Out", "digest", operation="release"),
    ],
}


def rows(total):
    return [{"id": id, "title": f"Item {id}", "price": id * 37 % 100, "quantity": id % 8} for id in range(total)]


def measure(folder):
    preferences.update({"run_steps": 1_000_000})  # each Sub Flow call has two
    line(node("Echo", "set", fields={"id": KEY}), name="Called")
    transform, batch = line(FILTER, SET, SORT), rows(10_000)
    took = median_ms(lambda: transform.output(batch))
    yield Figure("Filter → Set → Sort, 10,000 items", ms(took), "100 ms", took < 100)
    yield with_secrets(batch)
    for what, nodes in LINES.items():
        times, peaks = zip(*(cost(nodes, *size) for size in ((10, 9), (10_000, 3), (100_000, 1))), strict=True)
        measured = f"{', '.join(map(ms, times))}; {peaks[2] / MIB:,.0f} MiB"
        yield Figure(what, measured, "linear", times[2] <= 15 * times[1] and peaks[2] <= 15 * peaks[1])


def with_secrets(batch):
    workflow = line(SET)
    without = median_ms(lambda: workflow.run(batch).described())
    for number in range(20):
        vault.set_secret(f"KEY_{number}", secrets.token_hex(16))
    took = median_ms(lambda: workflow.run(batch).described())
    vault.delete_secrets_of(vault.GENERAL)
    return Figure("Set and its masked output, 10,000 items, with 0 and 20 secrets", f"{ms(without)}, {ms(took)}")


def cost(nodes, total, times):
    workflow, batch = line(*nodes), rows(total)
    tracemalloc.start()
    workflow.output(batch)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return median_ms(lambda: workflow.output(batch), times, warm=False), peak
