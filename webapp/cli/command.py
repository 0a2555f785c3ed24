"""The `scrubjay` command, and what all of its subcommands share."""

import re
import threading
from pathlib import Path
from typing import Any

import click

from webapp import service
from webapp.database import close_data_folder, folder
from webapp.database.connection import STORAGE_ERRORS, storage_refusal
from webapp.errors import NotFound, Refusal

FAILED = 1
WRONG_CALL = 2

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)

yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


def _data_dir_option() -> click.Option:
    def keep(context: click.Context, option: click.Parameter, path: Path | None) -> None:
        if path:
            context.meta["data_dir"] = path

    return click.Option(
        ["--data-dir"],
        type=click.Path(file_okay=False, path_type=Path),
        expose_value=False,
        callback=keep,
        help=f"The data folder. Otherwise ${service.DATA_DIR_VARIABLE}, or the usual one for this system.",
    )


class Command(click.Command):
    """Opens the data folder first, and turns a refusal into a message and an exit code."""

    def __init__(self, *arguments: Any, opens_data: bool = True, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.params.append(_data_dir_option())
        self._opens_data = opens_data

    def invoke(self, context: click.Context) -> Any:
        _require_unicode(context)
        try:
            if self._opens_data:
                service.prepare(context.meta.get("data_dir"))
            else:
                folder.use(service.data_folder(context.meta.get("data_dir")))
            context.call_on_close(close_data_folder)
            return super().invoke(context)
        except (Refusal, *STORAGE_ERRORS) as error:
            refusal = error if isinstance(error, Refusal) else storage_refusal(error)
        except OSError as error:
            if not error.filename:
                raise
            refusal = Refusal(f"{error.filename}: {error.strerror}.")
        failure = click.ClickException(str(refusal))
        failure.exit_code = WRONG_CALL if isinstance(refusal, NotFound) else FAILED  # type: ignore[misc]
        raise failure


def _require_unicode(context: click.Context) -> None:
    """Python passes bytes that are not text on as lone surrogates, which only a path can hold."""
    for parameter in context.command.params:
        value = context.params.get(parameter.name or "")
        if isinstance(value, str) and re.search("[\ud800-\udfff]", value):
            raise click.BadParameter("It is not valid text. Set the terminal to UTF-8.", context, parameter)


class Group(click.Group):
    command_class = Command
    group_class = type

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.params.append(_data_dir_option())


_port_option = click.option(
    "--port", type=click.IntRange(0, 65535), help="Otherwise the last one used. 0 picks a free one."
)
_no_browser_option = click.option("--no-browser", is_flag=True, help="Only print the address.")


@click.group(cls=Group, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="scrubjay")
@_port_option
@_no_browser_option
@click.pass_context
def scrubjay(context: click.Context, /, **serve_options: Any) -> None:
    """Workflows that remember between runs. With no command, starts the app."""
    if context.invoked_subcommand is None:
        with serve.make_context("serve", [], context) as serving:
            serving.params |= serve_options
            serve.invoke(serving)
    elif serve_options != {"port": None, "no_browser": False}:
        raise click.UsageError("Put --port and --no-browser after serve, or leave the command out.")


@scrubjay.command()
@_port_option
@_no_browser_option
def serve(port: int | None, no_browser: bool) -> None:
    """Start the app, or open the one that is running."""
    from webapp.service import app
    from webapp.web import create_app, load_pages

    def announce(address: str) -> None:
        click.echo(f"Scrubjay is running at {address}")
        if not no_browser:
            import webbrowser

            # A text browser would keep this thread until it is closed.
            (opening := threading.Thread(target=webbrowser.open, args=(address,), daemon=True)).start()
            load_pages()  # while the browser starts
            opening.join(5)

    app.serve(port, create_app, announce)
