"""Reclaims what no reader can see any more. Live entries are never touched."""

from collections.abc import Collection

from webapp import clock
from webapp.database import db, processes
from webapp.memory.erase import delete_in_batches


def drop_claims_of(run: int) -> None:
    db.run("DELETE FROM claim WHERE run = ?", (run,))


def drop_stale_claims(active_runs: Collection[int]) -> None:
    """Those of processes that are gone, and of this one's runs that could not hand theirs back."""
    for process, run in db.run("SELECT DISTINCT process, run FROM claim").fetchall():
        if not processes.is_alive(process) or (process == processes.own() and run not in active_runs):
            delete_in_batches("claim", "run = ?", run)


def reclaim() -> None:
    delete_in_batches("entry", "expires <= ?", clock.now())
    sessions = "SELECT collection.id, holder FROM owner JOIN collection ON owner = owner.id WHERE scope = 'session'"
    for collection, process in db.run(sessions).fetchall():
        if not processes.is_alive(process):
            for table in ("entry", "change"):
                delete_in_batches(table, "collection = ?", collection)
    used = "SELECT 1 FROM {0} WHERE {0}.collection = collection.id"
    delete_in_batches(
        "collection", f"entries = 0 AND NOT EXISTS ({used.format('change')}) AND NOT EXISTS ({used.format('claim')})"
    )
    delete_in_batches("owner", "NOT EXISTS (SELECT 1 FROM collection WHERE collection.owner = owner.id)")
