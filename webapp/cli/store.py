"""Commands for the data store."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import click

from webapp.cli.command import scrubjay
from webapp.cli.settings import format_option
from webapp.database.masking import mask
from webapp.durations import parse_duration
from webapp.engine import instances, workflows
from webapp.errors import Refusal
from webapp.memory import browse, erase
from webapp.memory.address import DEFAULT_COLLECTION, DEFAULT_INSTANCE, Address, as_key, locate
from webapp.memory.browse import STORED_SCOPES, Selection
from webapp.memory.store import by_hand, look_at
from webapp.values import counted, quoted, read_as, to_json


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
    with by_hand("Command line") as memory:
        memory.collection(_address(selection)).set(key, read_as(format, value), parse_duration(ttl) if ttl else None)


@store.command()
@click.argument("key")
@selecting
def delete(selection: Selection, key: str) -> None:
    """Delete an entry and its history. Exits with 1 if there is none."""
    if not erase.clear(Selection.of(address := _address(selection), as_key(key))):
        raise _absent(key, address)


@store.command()
@click.option("--yes", is_flag=True, help="Do not ask first.")
@selecting
def clear(selection: Selection, yes: bool) -> None:
    """Erase entries and their history: all of them, unless narrowed."""
    if not yes:
        click.confirm(f"Erase {counted(browse.count(selection), 'entry', 'entries')}?", abort=True)
    click.echo(f"Cleared {counted(erase.clear(selection), 'entry', 'entries')}.")
