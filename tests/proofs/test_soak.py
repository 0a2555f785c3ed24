"""However long it runs, memory stays flat and the data folder levels off."""

import gc
import os
import resource
import sys
import threading
import weakref

import pytest

from tests.proofs.harness import assert_sound, capped, sized
from tests.support.building import line, node
from webapp.database import db, preferences
from webapp.engine import retention
from webapp.engine.run import Run
from webapp.expressions.sandbox import Sandbox
from webapp.memory.store import Memory

RUNS = sized(1_200, 200_000)
ROUNDS = 8


def busy_workflow():
    line(node("Double", "code", script="return { id: input.id, twice: input.id * 2 }"), name="Called")
    return line(
        node("New", "remove-duplicates", key="input.id", keep_days=0.000001),
        node("Call", "sub-flow", workflow="Called", inputs="{{ input }}"),
        node("Pause", "wait", seconds=0),
        node("Note", "data-store", operation="set", scope="run", key="k", value="{{ input }}"),
        node("Sometimes", "code", script="if (input.value.id % 7 === 0) throw new Error('no'); return input.value"),
        node("Get", "data-store", key="last"),
        node("Keep", "data-store", operation="set", key="{{ outputs.start.id }}", value="{{ input }}", ttl=0.001),
    )


def soak():
    per_round = RUNS // ROUNDS
    preferences.update({"keep_runs": per_round // 2, "keep_changes": per_round // 2})
    workflow, figures = busy_workflow(), []
    for round in range(ROUNDS):
        for id in range(round * per_round, (round + 1) * per_round):
            assert workflow.run({"id": id}).status == ("success" if id % 7 else "failure")
        retention.recover()
        retention.prune()
        gc.collect()
        figures.append(
            {
                "objects": sys.getallocatedblocks(),
                "peak memory": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
                "pages": db.run("PRAGMA page_count").fetchone()[0],
                "threads": threading.active_count(),
                "open files": len(os.listdir("/dev/fd")),  # noqa: PTH208
            }
        )
    for name, settled in figures[ROUNDS // 2 - 1].items():
        assert figures[-1][name] <= settled * 1.05, (name, [figure[name] for figure in figures])


def test_many_runs(data):
    capped(soak, data, seconds=sized(60, 3_000))
    assert_sound(data)


@pytest.mark.parametrize("id", [1, 7], ids=["success", "failure"])
def test_what_a_run_held_is_freed_as_it_ends(id):
    """The collector knows nothing of a sandbox's size, and may not come by for hundreds of runs."""
    plan = busy_workflow().plan
    gc.collect()
    before = {weakref.ref(found) for found in gc.get_objects() if type(found) in (Run, Sandbox, Memory)}
    gc.disable()
    try:
        Run(plan, {"id": id}).execute()
        assert {weakref.ref(found) for found in gc.get_objects() if type(found) in (Run, Sandbox, Memory)} <= before
    finally:
        gc.enable()
