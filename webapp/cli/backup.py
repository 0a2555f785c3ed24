"""Commands for backing up and restoring."""

import sys
from pathlib import Path

import click

from webapp.cli.command import FILE, scrubjay, yes_option


@scrubjay.command()
@click.argument("file", type=click.Path(path_type=Path), default=".", required=False)
def backup(file: Path) -> None:
    """Copy workflows, memory, runs and settings, but no secrets, to FILE or into a folder. Prints the file's name."""
    from webapp.formats.backup import suggested_name, write_backup

    file = file / suggested_name() if file.is_dir() else file
    write_backup(file)
    click.echo(file)


@scrubjay.command(opens_data=False)  # since it is the way out of a database that cannot be opened
@click.argument("file", type=FILE)
@click.option("--dry-run", is_flag=True, help="Only check the backup, and say what it holds.")
@yes_option
def restore(file: Path, dry_run: bool, yes: bool) -> None:
    """Replace workflows, memory, runs and settings with a backup's. What was there is kept in the data folder."""
    from webapp.formats.backup import inspect_backup, restore_backup

    contents = inspect_backup(file)
    click.echo("\n".join([f"The backup holds {contents.summary}.", *contents.notes]))
    if dry_run:
        return
    # A script is not asked: it cannot answer, and a restore can be taken back.
    if not yes and sys.stdin.isatty():
        click.confirm("Replace what is here with it?", abort=True)
    kept = restore_backup(file)
    click.echo(f"Restored. To take it back, restore {kept}" if kept else "Restored.")
