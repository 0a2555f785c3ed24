"""Commands for workflows."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from webapp.cli.command import FAILED, FILE, scrubjay
from webapp.engine import retention, workflows
from webapp.engine.document import Document
from webapp.engine.node import Problem
from webapp.engine.plan import Plan
from webapp.engine.run import Run
from webapp.errors import Refusal
from webapp.formats.workflow_file import read_workflow, write_workflow
from webapp.memory.address import DEFAULT_INSTANCE
from webapp.values import UNDEFINED, counted, from_json, to_json


def _read(file: Path) -> Document:
    with file.open("rb") as opened:
        try:
            return read_workflow(opened.read(workflows.MAX_BYTES + 1))
        except Refusal as refusal:
            raise Refusal(f"{file}: {refusal}") from None


def _print_problems(problems: Sequence[Problem], *, to_stderr: bool) -> None:
    for problem in problems:
        place = f"“{problem.node}”: " if problem.node else ""
        click.echo(f"{problem.level} [{problem.code}] {place}{problem.message}", err=to_stderr)


@scrubjay.command("import")
@click.argument("file", type=FILE)
@click.option("--enable", is_flag=True, help="Switch its triggers on.")
def import_workflow(file: Path, enable: bool) -> None:
    """Add a workflow or ServFlow file, and print its ID."""
    saved = workflows.create(_read(file), enabled=enable)
    click.echo(saved.id)
    _print_problems(workflows.problems(saved.plan), to_stderr=True)


@scrubjay.command()
@click.argument("workflow")
@click.option("--json", "as_json", is_flag=True, help="As JSON, not YAML.")
def export(workflow: str, as_json: bool) -> None:
    """Print a workflow's file. Name it by ID or name."""
    click.echo(write_workflow(workflows.find(workflow).plan.document, as_json=as_json), nl=False)


@scrubjay.command("list")
def list_workflows() -> None:
    """Print each workflow's ID, switch and name."""
    for saved in workflows.every():
        click.echo(f"{saved.id}\t{'on' if saved.enabled else 'off'}\t{saved.name}")


@scrubjay.command()
@click.argument("file", type=FILE)
@click.option("--json", "as_json", is_flag=True, help="Print the problems as a JSON list.")
def check(file: Path, as_json: bool) -> None:
    """Print a file's problems without importing it. Exits with 1 if one is an error."""
    plan = Plan("", _read(file))
    problems = workflows.problems(plan)
    if as_json:
        click.echo(to_json([problem.described() for problem in problems]))
    elif problems:
        _print_problems(problems, to_stderr=False)
    else:
        click.echo("No problems.")
    raise SystemExit(FAILED if plan.errors else 0)


@scrubjay.command()
@click.argument("workflow")
@click.option("--input", "input_json", metavar="JSON", help="The run's input; - reads it from standard input.")
@click.option("--instance", default=DEFAULT_INSTANCE, metavar="NAME", help="The instance to run for.")
@click.option("--dry-run", is_flag=True, help="Read, but send nothing and remember nothing.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole result as one JSON object.")
def run(workflow: str, input_json: str | None, instance: str, dry_run: bool, as_json: bool) -> None:
    """Run a workflow, and print its output, an item on each line. Exits with 1 unless it succeeds."""
    try:
        input = (
            UNDEFINED if input_json is None else from_json(sys.stdin.buffer.read() if input_json == "-" else input_json)
        )
    except Refusal as refusal:
        raise click.BadParameter(str(refusal), param_hint="--input") from None
    retention.recover()
    result = (
        Run(workflows.find(workflow).plan, input, instance=instance, source="command", dry=dry_run)
        .execute()
        .described()
    )
    if as_json:
        click.echo(to_json(result))
    else:
        click.echo("".join(f"{to_json(item)}\n" for item in result["output"]), nl=False)
        for undone in result.get("would", ()):
            what = f"do {to_json(undone['action'])}" if "action" in undone else f"change {to_json(undone['memory'])}"
            click.echo(f"“{undone['node']}” would {what}", err=True)
        click.echo(f"{result['status']}: {result['message'] or counted(len(result['output']), 'item')}", err=True)
    raise SystemExit(0 if result["status"] == "success" else FAILED)
