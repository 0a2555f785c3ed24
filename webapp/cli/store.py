"""Commands for the data store."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from webapp.cli.command import FILE, NEW_FILE, scrubjay, yes_option
from webapp.cli.settings import format_option
from webapp.database.masking import mask
from webapp.durations import parse_duration
from webapp.engine import forgetting, instances, workflows
from webapp.errors import Refusal
from webapp.memory import browse
from webapp.memory.address import DEFAULT_COLLECTION, DEFAULT_INSTANCE, Address, as_key, locate
from webapp.memory.browse import STORED_SCOPES, Selection
from webapp.memory.store import by_hand, look_at
from webapp.values import counted, quoted, read_as, to_json

_with_runs_option = click.option(
    "--with-runs",
    is_flag=True,
    help="Also erase the run records and inbox messages that quote it, and every trace in the data folder, "
    "safety copies included.",
)


def selecting(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that choose a part of the store, and passes them on as `selection`."""

    @click.option(
        "--scope", type=click.Choice(STORED_SCOPES), help="For one key: workflow with --workflow, else shared."
    )
    @click.option("--workflow", default="", metavar="NAME", help="A workflow's ID or name.")
    @click.option("--instance", default="", metavar="NAME", help=f"For one key: {DEFAULT_INSTANCE}, unless given.")
    @click.option("--collection", default="", metavar="NAME", help=f"For one key: {DEFAULT_COLLECTION}, unless given.")
    @functools.wraps(command)
    def wrapper(scope: str | None, workflow: str, instance: str, collection: str, **others: Any) -> None:
        if instance:
            instances.require(instance)
        command(selection=Selection(scope or "", workflows.id_of(workflow), instance, collection), **others)

    return wrapper


def _address(selection: Selection) -> Address:
    scope = selection.scope or ("workflow" if selection.workflow else "persist" if selection.instance else "shared")
    if scope == "workflow" and not selection.workflow:
        raise click.UsageError("The workflow scope needs --workflow.")
    collection, instance = selection.collection or DEFAULT_COLLECTION, selection.instance or DEFAULT_INSTANCE
    return locate(scope, collection, workflow=selection.workflow, instance=instance)


def _absent(key: str, address: Address) -> Refusal:
    return Refusal(
        f"There is no key {quoted(key)} in the collection {quoted(address.collection)} of scope {address.scope}."
    )


@scrubjay.group()
def store() -> None:
    """See and change what workflows remember."""


@store.command("list")
@click.option("--search", default="", help="Only entries with this in their key or value.")
@selecting
def list_entries(selection: Selection, search: str) -> None:
    """Print entries, as a JSON object on each line."""
    sys.stdout.writelines(
        f"{to_json(mask(browse.describe(found)))}\n" for found in browse.entries(selection, search=search)
    )


@store.command()
@click.argument("key")
@selecting
def get(selection: Selection, key: str) -> None:
    """Print a value as JSON. Exits with 1 if there is none."""
    entry = look_at(address := _address(selection)).get(key)
    if entry is None:
        raise _absent(key, address)
    click.echo(to_json(mask(entry.value)))


@store.command("set", context_settings={"ignore_unknown_options": True})  # so that VALUE may be -1
@click.argument("key")
@click.argument("value")
@format_option
@click.option("--ttl", metavar="DURATION", help="Forget it after this long, such as 15m.")
@selecting
def set_entry(selection: Selection, key: str, value: str, format: str, ttl: str | None) -> None:
    """Store a value."""
    if (seconds := parse_duration(ttl) if ttl else None) == 0:
        raise click.BadParameter("An entry cannot last 0 seconds. Leave it out to keep it.", param_hint="--ttl")
    with by_hand("Command line") as memory:
        memory.collection(_address(selection)).set(key, read_as(format, value), seconds)


@store.command()
@click.argument("key")
@_with_runs_option
@selecting
def delete(selection: Selection, key: str, with_runs: bool) -> None:
    """Delete an entry and its history. Exits with 1 if there is none."""
    if not forgetting.erase(Selection.of(address := _address(selection), as_key(key)), with_runs):
        raise _absent(key, address)


@store.command()
@_with_runs_option
@yes_option
@selecting
def clear(selection: Selection, with_runs: bool, yes: bool) -> None:
    """Erase entries and their history: all of them, unless narrowed."""
    if not yes:
        runs = (
            f", {counted(forgetting.runs_quoting(selection), 'run record')} and any safety copies" if with_runs else ""
        )
        click.confirm(f"Erase {counted(browse.count(selection), 'entry', 'entries')}{runs}?", abort=True)
    click.echo(f"Cleared {counted(forgetting.erase(selection, with_runs), 'entry', 'entries')}.")


@store.command()
@click.argument("file", required=False, type=NEW_FILE)
@click.option("--format", type=click.Choice(["json", "csv"]), help="Otherwise csv if FILE ends in .csv, else json.")
@selecting
def export(selection: Selection, file: Path | None, format: str | None) -> None:
    """Write entries to FILE, or print them: all of them, unless narrowed."""
    from webapp.formats.store_file import export_entries
    from webapp.formats.whole_file import replacing

    content = export_entries(selection, format or ("csv" if file and file.suffix.lower() == ".csv" else "json"))
    if file is None or str(file) == "-":
        sys.stdout.buffer.writelines(content)
    else:
        with replacing(file) as draft, draft.open("wb") as opened:
            opened.writelines(content)


@store.command("import")
@click.argument("file", type=FILE)
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
def import_file(file: Path, dry_run: bool) -> None:
    """Add the entries of an exported file, all or none. A value that it replaces stays in the entry's history."""
    from webapp.formats.store_file import import_entries, preview_import

    try:
        outcome = (preview_import if dry_run else import_entries)(file)
    except Refusal as refusal:
        raise Refusal(f"{file}: {refusal} Nothing was imported.") from None
    click.echo(f"{'Would import' if dry_run else 'Imported'}: {outcome.summary}.")
    for address, key, before, after in outcome.sample:
        click.echo(f"  {address.scope} / {address.collection} / {key}: {before} → {after}")
    for note in outcome.notes:
        click.echo(note, err=True)
