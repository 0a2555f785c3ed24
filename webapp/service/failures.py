"""Run rule 11: the owner is told once when a workflow that runs by itself begins to fail, and once when it recovers."""

import logging

import msgspec

from webapp.database.connection import STORAGE_ERRORS
from webapp.engine import inbox, instances
from webapp.engine.plan import Plan
from webapp.engine.run import Outcome, Run
from webapp.errors import Refusal
from webapp.memory.address import DEFAULT_INSTANCE, TRIGGER_STATE, Address, locate
from webapp.memory.rows import Entry
from webapp.memory.store import by_hand, look_at
from webapp.service import announcements

IN_A_ROW = 2

_KEY = "health"


class Health(msgspec.Struct):
    """Kept only while something is wrong. Counts stop at IN_A_ROW, so that further failures write nothing."""

    was_told: bool = False
    in_a_row: int = 0
    # By trigger and instance too, or an hourly run that works would hide a daily one that never does.
    by_source: dict[str, dict[str, int]] = {}

    def worst(self) -> int:
        return max([self.in_a_row, *(count for counts in self.by_source.values() for count in counts.values())])


def watch(run: Run, *, patience: float | None = None) -> Outcome:
    """Executes a run that started by itself."""
    outcome = run.execute(patience=patience)
    if outcome.status in ("success", "failure"):
        cause = outcome.message if outcome.status == "failure" else None
        note(run.plan, run.instance, run.journal.trigger, cause, run.id)
    return outcome


def is_failing(workflow: str) -> bool:
    """Whether the owner was told so, and not yet of a recovery."""
    return _health(look_at(_address(workflow)).get(_KEY)).was_told


def note(plan: Plan, instance: str, trigger: str, cause: str | None, run: int | None) -> None:
    """`cause` is None for a success. It never raises, as the run's own result must still be reported."""
    address = _address(plan.id)
    try:
        if cause is None and look_at(address).get(_KEY) is None:
            return
        with by_hand("Failures") as memory:
            collection = memory.collection(address)
            before = _health(collection.get(_KEY))
            after = _after(before, plan, instance, trigger, failed=cause is not None)
            if after == Health():
                collection.delete(_KEY)
            elif after != before:
                collection.set(_KEY, msgspec.to_builtins(after))
            if after.was_told != before.was_told:
                kind, title, message = _notice(plan, instance, cause)
                inbox.post(kind, title, message, workflow=plan.id, run=run)
                announcements.add(memory, title, message)
        if after.was_told != before.was_told:
            announcements.send_soon()
    except (Refusal, *STORAGE_ERRORS) as error:
        logging.getLogger(__name__).warning("How “%s” ended could not be noted: %s", plan.name, error)


def _after(before: Health, plan: Plan, instance: str, trigger: str, *, failed: bool) -> Health:
    # A trigger or an instance that is gone can never succeed again, so it must not stand in the way of a recovery.
    others = set(instances.names()) - {instance}
    by_source = {
        name: {on: count for on, count in counts.items() if on in others or (on == instance and name != trigger)}
        for name, counts in before.by_source.items()
        if name in plan.by_name
    }
    if failed:
        count = before.by_source.get(trigger, {}).get(instance, 0)
        by_source.setdefault(trigger, {})[instance] = min(count + 1, IN_A_ROW)
    in_a_row = min(before.in_a_row + 1, IN_A_ROW) if failed else 0
    after = Health(False, in_a_row, {name: counts for name, counts in by_source.items() if counts})
    after.was_told = after.worst() == IN_A_ROW or (failed and before.was_told)
    return after


def _notice(plan: Plan, instance: str, cause: str | None) -> tuple[str, str, str]:
    if cause is None:
        return "recovered", f"“{plan.name}” works again", "Its latest run succeeded."
    place = "" if instance == DEFAULT_INSTANCE else f" on the instance “{instance}”"
    return "failing", f"“{plan.name}” is failing{place}", f"{cause}\n\nYou will be told when it works again."


def _address(workflow: str) -> Address:
    return locate(TRIGGER_STATE, "failures", workflow=workflow)


def _health(entry: Entry | None) -> Health:
    return msgspec.convert(entry.value, Health) if entry else Health()
