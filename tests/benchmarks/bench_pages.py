"""Pages and editor actions

Time on the server, with 500 workflows, 100,000 runs and 1,000,000 entries.
"""

from itertools import count

from tests.benchmarks import crowd
from tests.benchmarks.figures import Figure, median_ms, ms
from tests.support.building import line, node
from tests.support.pages import Pages
from webapp.engine import inbox, workflows

STORE = "/settings/preferences/data-store"
MANY = "scope=shared&collection=many"


def measure(folder):
    pages = Pages()
    yield from growth(pages)
    crowd.add_workflows(500)
    busy = crowd.add_runs(100_000)
    for number in range(200):
        inbox.post("message", f"Order {number}", "See https://example.com/orders", workflow=busy.id, run=None)
    lists = {
        "Workflows": "/",
        "Popup": "/popup",
        "Runs": "/runs",
        "Runs that failed, of one workflow": f"/runs?workflow={busy.id}&status=failure",
        "Runs of an instance that has none": "/runs?instance=other",
        "Inbox": "/inbox",
        "Data store": STORE,
        "An entry with 100,000 changes": f"{STORE}/entry?scope=workflow&workflow={busy.id}&key=hits",
        "Asking to clear everything": f"{STORE}/clear",
    }
    for what, path in lists.items():
        yield under(50, what, lambda path=path: pages.get(path))
    yield under(300, "Searching entries, with no match", lambda: pages.get(f"{STORE}?search=refunded"))
    yield Figure(
        "Searching one workflow's runs, with no match",
        ms(median_ms(lambda: pages.get(f"/runs?workflow={busy.id}&search=x9"), 3)),
    )
    yield from editing(pages)
    yield from a_large_step(pages)


def under(most, what, work):
    took = median_ms(work)
    return Figure(what, ms(took), f"{most} ms", took < most)


def growth(pages):
    place = {"scope": "shared", "collection": "many", "key": "order-0000050"}
    get, set = line(node("Get", "data-store", **place)), line(node("Set", "data-store", operation="set", **place))
    works = {
        "A run with Get": get.output,
        "A run with Set": set.output,
        "A page of entries": lambda: pages.get(f"{STORE}?{MANY}&after=order-0000040"),
        "The Preferences page": lambda: pages.get(STORE),
    }
    times = []
    for entries in (100, 1_000_000):
        crowd.add_entries(entries)
        times.append([median_ms(work, 51) for work in works.values()])
    for what, few, many in zip(works, *times, strict=True):
        yield Figure(f"{what}, with 100 and 1,000,000 entries", f"{ms(few)}, {ms(many)}", "twice", many <= 2 * few)


def editing(pages):
    def group(number):
        yield node(f"Shape {number}", "set", keep=True, fields={f"field{number}": "{{ input.id * 2 }}"})
        yield node(
            f"Check {number}",
            "if",
            condition=f"input.id >= {-number}",
            next={"then": f"Keep {number}", "else": f"Shape {number + 1}"},
        )
        yield node(f"Keep {number}", "filter", condition=f"input.field{number} != null")

    workflow = line(*(spec for number in range(33) for spec in group(number)), node("Shape 33", "aggregate"))
    run = workflow.run([{"id": id, "title": f"Item {id}"} for id in range(100)]).id
    base, turns = f"/workflows/{workflow.id}", count()

    def act(path, **fields):
        fields["revision"] = workflows.get(workflow.id).revision
        assert pages.post(base + path, fields, page=f"{base}?node=Keep 30&run={run}") is None

    typing = {"node": "Keep 30", "name": "Keep 30"}
    yield under(50, "Editor, 100 nodes: opening it", lambda: pages.get(base))
    yield under(50, "… with a run and a node open", lambda: pages.get(f"{base}?node=Keep 30&run={run}"))
    yield under(
        50, "… saving a setting", lambda: act("/node", **typing, **{"with.condition": f"input.id > {next(turns)}"})
    )
    yield under(50, "… adding a node", lambda: act("/nodes?source=Start&port=success", type="sort"))
    yield under(50, "… undo", lambda: act("/undo"))
    yield under(50, "… the palette", lambda: pages.get(f"{base}/palette?source=Start&port=success"))
    yield under(50, "… that run's page", lambda: pages.get(f"/runs/{run}"))


def a_large_step(pages):
    workflow = line(node("Keep", "filter", condition="input.id >= 0"))
    run = workflow.run([{"id": id, **{f"column{n}": f"Text {n}" for n in range(15)}} for id in range(100_000)]).id
    yield under(50, "A step of 100,000 items, in its run", lambda: pages.get(f"/runs/{run}/steps/2"))
    yield under(50, "… and in its node's panel", lambda: pages.get(f"/workflows/{workflow.id}?node=Keep"))
