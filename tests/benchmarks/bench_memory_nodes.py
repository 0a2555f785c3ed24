"""Memory nodes

Whole runs in this process, each with its journal entry and its sync.
"""

from tests.benchmarks.figures import Figure, median_ms, ms
from tests.support.building import line, node
from webapp.database import db
from webapp.memory.address import locate
from webapp.memory.store import by_hand


def measure(folder):
    yield from run_scope()
    yield from matching()
    yield from match_and_remember()
    yield from read_change_write()
    yield from warnings()
    yield from paging()


def fill(scope, collection, count, value, ttl=None):
    with by_hand("Benchmark") as memory:
        entries = memory.collection(locate(scope, collection))
        for number in range(count):
            entries.set(f"{number:07}", value(number), ttl)


def remember(name="Remember", **settings):
    return node(name, "runtime-memory", operation="remember", fields={"x": "{{ input.value }}"}, ttl=60, **settings)


def run_scope():
    workflow, items = line(remember(memory="spots", scope="run")), list(range(10_000))
    took = median_ms(lambda: workflow.output(items), 3)
    rows = sum(db.run(f"SELECT count(*) FROM {table}").fetchone()[0] for table in ("entry", "change"))
    yield Figure("Remember 10,000 items in the `run` scope", f"{ms(took)}, {rows} rows on disk", "0 rows", not rows)


def matching():
    def no_match(count):
        fill("persist", f"spots-{count}", count, lambda number: {"x": number, "y": number % 97}, 86_400)
        near = "abs({{input.x}} - {{item.x}}) <= 1 && abs({{input.y}} - {{item.y}}) <= 1"
        workflow = line(node("Match", "memory-match", memory=f"spots-{count}", expression=near))
        took = median_ms(lambda: workflow.output({"x": -5, "y": 0}))
        assert f"{count:,} live" in workflow.step("Match").notes[0]
        return took

    few, many = no_match(10_000), no_match(100_000)
    yield Figure("Memory Match, no match in 10,000 entries", ms(few), "50 ms", few <= 50)
    yield Figure("Memory Match, no match in 100,000 entries", ms(many), "12 times that", many <= 12 * few)


def match_and_remember():
    workflow = line(
        node("Clear", "runtime-memory", operation="clear", memory="ids"),
        node("Match", "memory-match", memory="ids", expression="item.x == input.value", next={"unmatched": "Remember"}),
        remember(memory="ids"),
    )
    few, many = (median_ms(lambda count=count: workflow.output(list(range(count))), 3) for count in (1_000, 10_000))
    yield Figure("Match by equality → Remember on 1,000 items", ms(few))
    yield Figure("Match by equality → Remember on 10,000 items", ms(many), "linear", many <= 15 * few)


def read_change_write():
    workflow = line(
        node("Get", "data-store", key="total"),
        node("Add", "code", script="return { total: (input.value ?? 0) + 1 }"),
        node("Set", "data-store", operation="set", key="total", value="{{ input.total }}"),
    )
    each = {}
    for count, times in ((10, 21), (10_000, 3), (100_000, 1)):
        items = [{}] * count
        took = median_ms(lambda items=items: workflow.output(items), times)
        each[count] = took / count
        target = ("linear", each[count] <= 1.5 * each[10_000]) if count == 100_000 else ()
        yield Figure(f"Get → Code → Set on {count:,} items", f"{ms(took)} ({each[count] * 1000:,.0f} µs each)", *target)


def warnings():
    def guards(count, read, written):
        for number in range(count):
            onward = {"unmatched": f"Remember {number}"}
            yield node(f"Match {number}", "memory-match", memory=f"{read} {number}", expression="item.x", next=onward)
            yield remember(f"Remember {number}", memory=f"{written} {number}")

    for number in range(500):
        line(*guards(5, f"list {number}", f"list {number}"))
    for what, read in (("right", "list"), ("every name misspelt", "lisst")):
        workflow = line(*guards(50, read, "list"))
        took = median_ms(lambda workflow=workflow: workflow.problems)
        yield Figure(f"Problems of 100 nodes among 500 workflows, {what}", ms(took), "50 ms", took <= 50)


def paging():
    fill("shared", "many", 1_000_000, lambda number: number)
    workflow = line(node("List", "memory-list", collection="many", scope="shared", starting_key="input.after"))
    first, last = (median_ms(lambda after=after: workflow.output({"after": after}), 51) for after in ("", "0999899"))
    assert len(workflow.last.output[0]["items"]) == 100
    yield Figure("Memory List, first page of 1,000,000 entries", ms(first))
    yield Figure("Memory List, last page of 1,000,000 entries", ms(last), "as the first", last <= 1.5 * first)
