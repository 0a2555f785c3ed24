"""A run is killed just before and just after each of its commits and outside actions, one after another."""

import os
import signal
from collections import Counter
from itertools import count

import pytest

from tests.proofs.harness import assert_sound, exit_code_of
from tests.support.building import line, node, stored
from webapp.cli.command import scrubjay
from webapp.database import db
from webapp.engine import past_runs, retention
from webapp.engine.outside import Outside
from webapp.engine.run import Run
from webapp.engine.step import Step
from webapp.values import to_json

IDS = [1, 2, 3]
ITEMS = [{"id": id} for id in IDS]


def run_and_die(data, workflow, fatal_point, sabotage):
    points = count(1)

    def point():
        if next(points) == fatal_point:
            os.kill(os.getpid(), signal.SIGKILL)

    def between_points(function):
        def wrapped(*arguments, **options):
            point()
            result = function(*arguments, **options)
            point()
            return result

        return wrapped

    db.end_turn = between_points(db.end_turn)
    Outside._with_retries = between_points(Outside._with_retries)
    if sabotage:
        sabotage()
    scrubjay(["run", workflow, "--input", to_json(ITEMS), "--data-dir", str(data)])


def each_kill(data, site, build, sabotage=None):
    """For each point, a fresh workflow whose first run was killed there."""
    for point in count(1):
        site.delivered.clear()
        workflow = build()
        code = exit_code_of(run_and_die, data, workflow.id, point, sabotage)
        assert code in (0, -signal.SIGKILL)
        assert_sound(data)
        yield workflow
        retention.recover()
        assert {run.status for run in past_runs.newest(9, workflow=workflow.id)} <= {"success", "interrupted"}
        assert not db.run("SELECT * FROM claim").fetchall(), "a claim is stuck"
        if code == 0:
            assert point > 6
            return


def prove_delivery(data, site, guard, sabotage=None):
    counter = node("Count", "data-store", operation="increment", key="tried")
    again = node("Item", "set", fields={"id": "{{ outputs.start.id }}"})
    for workflow in each_kill(data, site, lambda: line(guard, counter, again, site.delivery()), sabotage):
        tried = stored(workflow=workflow.id, key="tried").get("tried")
        assert tried == len(IDS) or (tried is None and not site.delivered), "the outside saw more than the disk"
        workflow.output(ITEMS)
        times = Counter(item["id"] for item in site.delivered)
        assert sorted(times) == IDS, "an item was lost"
        assert times.total() <= len(IDS) + 1, "more than the item in flight was repeated"
        assert workflow.output(ITEMS) == []


GUARDS = [
    node("New", "remove-duplicates", key="input.id"),
    node("Changed", "changed", key="input.id", value="1", first_run="pass"),
    node("Wrong", "alert", key="input.id", condition="true"),
]


@pytest.mark.parametrize("guard", GUARDS, ids=lambda guard: guard["type"])
def test_no_item_is_lost_and_only_the_one_in_flight_repeats(data, site, guard):
    prove_delivery(data, site, guard)


def test_a_digest_loses_no_line_and_is_never_sent_in_part(data, site):
    def build():
        line(node("Add", "digest", scope="shared", operation="add", line="{{ input.id }}")).output(ITEMS)
        return line(node("Release", "digest", scope="shared", operation="release"), site.delivery())

    for workflow in each_kill(data, site, build):
        workflow.output()
        assert [digest["count"] for digest in site.delivered] in ([3], [3, 3])


def test_what_is_remembered_before_acting_never_repeats(data, site):
    def build():
        return line(node("Once", "cooldown", key="input.id", seconds="1h"), site.delivery())

    for workflow in each_kill(data, site, build):
        workflow.output(ITEMS)
        assert max(Counter(item["id"] for item in site.delivered).values(), default=0) <= 1


def remember_before_delivery():
    def claiming(step, item, *claims):
        for claim in claims:
            claim.collection.settle(claim)
        return item

    Step.claiming = claiming


def act_without_committing():
    commit = Run.commit
    Run.commit = lambda run: run.journal.seconds is not None and commit(run)


def remember_only_at_the_end():
    begin_item = Outside._begin_item
    Outside._begin_item = lambda outside: outside._step.index or begin_item(outside)


@pytest.mark.parametrize(
    ("sabotage", "finding"),
    [
        (remember_before_delivery, "an item was lost"),
        (act_without_committing, "the outside saw more"),
        (remember_only_at_the_end, "was repeated"),
    ],
)
def test_the_proof_fails_when_a_rule_is_broken(data, site, sabotage, finding):
    with pytest.raises(AssertionError, match=finding):
        prove_delivery(data, site, GUARDS[0], sabotage)
