"""Workflows for tests, built and run in this process."""

from itertools import count, pairwise

from webapp.engine import past_runs, workflows
from webapp.engine.run import Run
from webapp.formats.workflow_file import as_document
from webapp.memory import browse
from webapp.values import UNDEFINED

_numbers = count(1)


def node(name, type, /, next=None, once=False, **settings):
    """A setting named like a Python keyword takes a trailing underscore: `as_`."""
    spec = {"name": name, "type": type, "next": next, "once": once}
    spec["with"] = {key.removesuffix("_"): value for key, value in settings.items()}
    return {field: value for field, value in spec.items() if value}


def wired(*nodes):
    """Each node that has no wire of its own leads to the one after it."""
    return [{"next": later["name"], **earlier} for earlier, later in pairwise(nodes)] + [nodes[-1]]


def file_of(*nodes, **fields):
    return {"format": 1, "name": f"Test {next(_numbers)}x", "nodes": list(nodes), **fields}


def graph(*nodes, enabled=False, **fields):
    return Workflow(workflows.create(as_document(file_of(*nodes, **fields)), enabled=enabled).id)


def line(*nodes, **fields):
    return graph(*wired(node("Start", "manual"), *nodes), **fields)


def stored(**selection):
    return {found.entry.key: found.entry.value for found in browse.entries(browse.Selection(**selection))}


class Workflow:
    def __init__(self, id):
        self.id = id

    @property
    def plan(self):
        return workflows.get(self.id).plan

    @property
    def problems(self):
        return workflows.problems(self.plan)

    @property
    def codes(self):
        return {problem.code for problem in self.problems}

    def run(self, input=UNDEFINED, **options):
        self.last = Run(self.plan, input, **options).execute()
        return self.last

    def output(self, input=UNDEFINED, **options):
        outcome = self.run(input, **options)
        assert outcome.status == "success", outcome.message
        return outcome.output

    def failure(self, input=UNDEFINED, **options):
        outcome = self.run(input, **options)
        assert outcome.status == "failure", outcome
        assert "unexpected error" not in outcome.message
        return outcome.message

    def step(self, name):
        """The record of the node's last step in the last run."""
        return [record for record in past_runs.steps(int(self.last.id), 10_000).values() if record.node == name][-1]
