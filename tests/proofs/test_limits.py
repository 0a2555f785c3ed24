"""Each limit, under a cap on memory and processor time: what is within it works, and past it comes a refusal."""

import gzip

import pytest
from werkzeug.test import Client

from tests.proofs.harness import IS_LONG, capped, sized
from tests.support.building import file_of, graph, line, node, stored, wired
from tests.support.site import Answer
from webapp.database import db, preferences
from webapp.errors import Refusal
from webapp.formats import yaml_tree
from webapp.formats.workflow_file import read_workflow
from webapp.service.webhooks import webhook_url
from webapp.values import MIB, from_json, to_json
from webapp.web.hooks import answer_webhook

HEAD = "format: 1\nname: Large\nnodes: []\nvariables:\n"


def setter(**settings):
    return node("Set", "data-store", **{"operation": "set", "key": "k", **settings})


def refusal_of_file(text):
    with pytest.raises(Refusal) as refusal:
        read_workflow(text.encode())
    return str(refusal.value)


def one_entry():
    def deep(levels):
        return from_json("[" * levels + "]" * levels)

    for setting, within, past, limit in [
        ("key", "k" * 2048, "k" * 2049, "2,048"),
        ("collection", "c" * 100, "c" * 101, "100"),
        ("value", "v" * (5 * MIB - 2), "v" * 5 * MIB, "5 MiB"),
        ("value", deep(100), deep(101), "100 levels"),
    ]:
        workflow = line(setter(**{setting: "{{ input.it }}"}))
        workflow.output({"it": within})
        before = stored()
        assert limit in workflow.failure({"it": past})
        assert stored() == before


def entries_in_a_scope():
    most = sized(20_000, 1_000_000)
    if not IS_LONG:
        preferences.update({"scope_entries": most})
    workflow = line(setter(key="{{ input.value }}"))
    for start in range(0, most, 20_000):
        workflow.output(list(range(start, start + 20_000)))
    assert f"{most:,} entries" in workflow.failure([most])
    workflow.output([0])


def size_of_a_scope():
    mib = sized(16, 1024)
    if not IS_LONG:
        preferences.update({"scope_mib": mib})
    workflow = line(setter(key="{{ run.id }}", value="{{ input.value }}"))
    for _ in range(mib // 4):
        workflow.output("v" * (4 * MIB - 100))
    assert sized("16 MiB", "1 GiB") in workflow.failure("v" * MIB)


def size_of_a_file():
    assert read_workflow(to_json(file_of(description="d" * (5 * MIB - 100))).encode())
    assert "5 MiB" in refusal_of_file(HEAD + "#" * 5 * MIB)


def yaml_aliases():
    levels = "".join(f"  v{n + 1}: &v{n + 1} [{', '.join([f'*v{n}'] * 9)}]\n" for n in range(30))
    assert "5 MiB" in refusal_of_file(f"{HEAD}  v0: &v0 text of some length\n{levels}")
    assert "100 levels" in refusal_of_file(f"{HEAD}  v: &v [*v]")
    assert "100 levels" in refusal_of_file(f"{HEAD}  v: {'[' * 100_000}")


def yaml_of_tiny_values():
    if not IS_LONG:
        yaml_tree.MAX_VALUES //= 20
    assert "limit" in refusal_of_file(f"{HEAD}  v: [{'1,' * 2_500_000}]")


def nodes():
    for kind in ({"type": "set"}, {"type": "data-store", "with": {"operation": "increment", "key": "k"}}):
        assert len(line(*({"name": f"Node {n}", **kind} for n in range(999))).output([{}, {}])) == 2
    assert stored() == {"k": 1998}
    assert "1,000" in refusal_of_file(to_json(file_of(*(node(f"Node {n}", "set") for n in range(1001)))))


def steps():
    most = sized(20_000, 100_000)
    if not IS_LONG:
        preferences.update({"run_steps": most})
    assert f"{most:,} steps" in line(node("Again", "set", next={"success": "Again", "error": "Again"})).failure()


def sub_flows():
    workflow = line(node("Call", "sub-flow", workflow="Itself"), name="Itself")
    assert "16 deep" in workflow.failure()


def items():
    assert "1,000,000 items" in line(node("Double", "split", list="[1, 2, 3, 4, 5, 6, 7, 8]", next="Double")).failure()
    many = sized(100_000, 1_000_000)
    workflow = line(
        node("Keep", "filter", condition="input.value >= 0"),
        node("Name", "set", fields={"n": "{{ -input.value }}"}),
        node("Sort", "sort", by="input.n"),
    )
    assert len(workflow.output(list(range(many)))) == many


def text_that_doubles():
    workflow = line(node("Double", "set", fields={"text": "x{{ input.text }}{{ input.text }}"}, next="Double"))
    assert "100 MiB" in workflow.failure()


def request():
    address = webhook_url("", graph(*wired(node("Hook", "webhook"), node("Drop", "set")), enabled=True).plan)
    for mib, status in [(99, 200), (101, 413)]:
        body = gzip.compress(b"x" * mib * MIB, 1)
        assert (
            Client(answer_webhook).post(address, data=body, headers={"Content-Encoding": "gzip"}).status_code == status
        )


def stretch():
    preferences.update({"stretch_seconds": 1, "run_steps": 10**9})
    slow = node("Slow", "code", script="for (let n = 0; n < 1e6; n++); return {}", next="Slow")
    assert "1 s, the limit for one atomic stretch" in line(setter(), slow).failure()
    assert not db.has_turn


PROOFS = [one_entry, entries_in_a_scope, size_of_a_scope, size_of_a_file, yaml_aliases, yaml_of_tiny_values, nodes]
PROOFS += [steps, sub_flows, items, text_that_doubles, request, stretch]


@pytest.mark.parametrize("proof", PROOFS)
def test_the_limit_of(proof, data):
    capped(proof, data, seconds=sized(20, 300), mib=sized(1024, 2048))


def reading(reader):
    assert "100 MiB" in line(reader).failure()


def test_a_compressed_response_is_measured_unpacked(data, site):
    site.routes["/bomb"] = Answer(gzip.compress(bytes(50 * MIB)) * 100, headers={"Content-Encoding": "gzip"})
    capped(reading, data, node("Fetch", "http", url=f"{site.url}/bomb"), mib=512)


def test_a_huge_file_is_refused_unread(data, tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(5_000 * MIB)
    capped(reading, data, node("Read", "read-file", path=str(tmp_path / "huge.txt")), mib=512)


def javascript(script, limit):
    if limit.endswith(" s"):
        preferences.update({"script_seconds": 1})
    assert limit in line(node("Script", "code", script=script)).failure([{}] * 1000)
    assert line(node("Script", "code", script="return 1")).output()


@pytest.mark.parametrize(
    ("script", "limit"),
    [
        ("for (;;) try { for (;;); } catch {} finally { continue }", "1 s"),
        ("return /(a+)+$/.test('a'.repeat(50) + 'b')", "1 s"),
        ("for (let n = 0; n < 5e6; n++);", "1 s"),
        ("for (;;) new Promise(() => { for (;;); })", "Promise"),
        ("for (;;) (async () => { for (;;); })()", "1 s"),
        ("globalThis.all ??= []; for (;;) all.push(new ArrayBuffer(1e7))", "256 MiB"),
        ("const all = []; for (;;) all.push(new Array(1e6).fill(1))", "256 MiB"),
    ],
)
def test_endless_javascript(data, script, limit):
    capped(javascript, data, script, limit, seconds=15)
