"""All that a user can see of the open data folder, in a shape that does not depend on the schema."""

from pathlib import Path

from webapp.database import preferences, vault
from webapp.engine import inbox, instances, past_runs, workflows
from webapp.memory import browse, history
from webapp.values import to_json

RELEASES = Path(__file__).with_name("releases")
MADE = 1_800_000_000.0


def contents():
    return {
        "workflows": [
            [saved.id, saved.name, saved.enabled, workflows.can_step_back(saved.id, redo=False)]
            + [spec.name for spec in saved.plan.document.nodes]
            for saved in workflows.every()
        ],
        "entries": entries(),
        "history": [
            [found.entry.key, change.node, change.before, change.after]
            for found in browse.entries(browse.Selection())
            for change in history.of_entry(found.address, found.entry.key, 100)
        ],
        "runs": [
            [run.id, run.instance, run.status, run.message]
            + [f"{step.node}: {to_json(step.input.sample)}" for step in past_runs.steps(run.id, 100).values()]
            for run in past_runs.newest(100)
        ],
        "inbox": [[notice.title, notice.message] for notice in inbox.newest(100)],
        "instances": {name: instances.variables(name) for name in instances.names()},
        "secrets": vault.read().secrets,
        "keep_days": preferences.current().keep_days,
    }


def entries():
    return [
        [*address, entry.key, entry.text, entry.modified, entry.expires]
        for address, entry in browse.entries(browse.Selection())
    ]
