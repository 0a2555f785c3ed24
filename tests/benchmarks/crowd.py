"""Fills the open data folder as months of use would. Rows are copied by SQL, which is quicker than running nodes."""

from tests.support.building import line, node
from webapp import clock
from webapp.database import db
from webapp.memory.address import locate
from webapp.memory.disk_rows import find_collection
from webapp.memory.store import by_hand

_COUNTING = "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?1)"


def add_entries(count, collection="many", scope="shared"):
    """Their keys are order-0000000 and so on."""
    address = locate(scope, collection)
    with by_hand("Benchmark") as memory:
        memory.collection(address).set("order-0000000", 0)
        db.run(
            f"""{_COUNTING} INSERT OR IGNORE INTO entry (collection, key, size, modified, value)
            SELECT ?2, printf('order-%07d', n), 48, ?3, json_object('total', n % 977, 'status', 'paid') FROM numbers""",
            (count - 1, find_collection(address), clock.now()),
        )


def add_runs(count):
    """Copies of a real run, with its steps and its change, all before it."""
    workflow = line(node("Count", "data-store", operation="increment", key="hits"), name="Busy")
    run = int(workflow.run().id)
    with db.writing():
        for table, id in (("run", "id"), ("step", "run"), ("change", "run")):
            others = ", ".join(name for _, name, *_ in db.run(f"PRAGMA table_info({table})") if name not in ("id", id))
            copies = f"SELECT ?2 - ?1 - 1 + n, {others} FROM numbers, {table} WHERE {id} = ?2 ORDER BY n"
            db.run(f"{_COUNTING} INSERT INTO {table} ({id}, {others}) {copies}", (count - 1, run))
    return workflow


def add_workflows(count):
    for number in range(count):
        fetch = node("Fetch", "http", url=f"https://example.com/{number}")
        line(fetch, node("New", "remove-duplicates", key="input.id"), node("Tell", "notify", title="{{ input.id }}"))
