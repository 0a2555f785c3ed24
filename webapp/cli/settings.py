"""Commands for instances and secrets."""

import sys

import click

from webapp.cli.command import scrubjay, yes_option
from webapp.database import vault
from webapp.engine import instances
from webapp.values import FORMATS, read_as, to_json

format_option = click.option(
    "--format", type=click.Choice(list(FORMATS)), default="text", show_default=True, help="How to read VALUE."
)
_owner_option = click.option("--instance", default=vault.GENERAL, metavar="NAME", help="For this instance alone.")


@scrubjay.group()
def instance() -> None:
    """The accounts, devices or sites that workflows run for."""


@instance.command("list")
def list_instances() -> None:
    """Print each instance and its variables."""
    for name in instances.names():
        click.echo(f"{name}\t{to_json(instances.variables(name))}")


@instance.command()
@click.argument("name")
def add(name: str) -> None:
    """Add an instance."""
    instances.create(name)


@instance.command("delete")
@click.argument("name")
@yes_option
def delete_instance(name: str, yes: bool) -> None:
    """Delete an instance and all that it remembers."""
    instances.require(name)
    if not yes:
        click.confirm("Delete it, with its memory, variables, secrets and browser profile?", abort=True)
    instances.delete(name)


@instance.command("set", context_settings={"ignore_unknown_options": True})  # so that VALUE may be -1
@click.argument("name")
@click.argument("variable")
@click.argument("value")
@format_option
def set_variable(name: str, variable: str, value: str, format: str) -> None:
    """Set one of an instance's variables."""
    instances.set_variable(name, variable, read_as(format, value))


@instance.command()
@click.argument("name")
@click.argument("variable")
def unset(name: str, variable: str) -> None:
    """Remove one of an instance's variables."""
    instances.delete_variable(name, variable)


@scrubjay.group()
def secret() -> None:
    """Passwords and tokens, for expressions to use as secrets.NAME."""


@secret.command("list")
def list_secrets() -> None:
    """Print their names, never their values."""
    for owner, secrets in sorted(vault.read().secrets.items()):
        for name in sorted(secrets):
            click.echo(f"{name}\t{owner}".rstrip())


@secret.command("set")
@click.argument("name")
@click.argument("value", required=False)
@_owner_option
def set_secret(name: str, value: str | None, instance: str) -> None:
    """Set a secret. Leave VALUE out to type or pipe it in, which keeps it out of the shell's history."""
    if instance:
        instances.require(instance)
    if value is None:
        value = click.prompt("Value", hide_input=True) if sys.stdin.isatty() else _piped()
    vault.set_secret(name, value, instance)


def _piped() -> str:
    """As UTF-8, where Python on Windows would assume an old code page."""
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig").rstrip("\r\n")
    except UnicodeError:
        raise click.UsageError("What was piped in is not UTF-8 text. Convert it, or type it in.") from None


@secret.command("delete")
@click.argument("name")
@_owner_option
def delete_secret(name: str, instance: str) -> None:
    """Delete a secret."""
    vault.delete_secret(name, instance)
