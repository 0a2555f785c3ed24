"""What all pages share: their frame's data, how an action is answered, and how a refusal is shown."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from flask import Flask, Response, render_template, url_for
from htmx_flask import make_response, request
from markupsafe import Markup
from werkzeug.exceptions import HTTPException

from webapp.database import folder
from webapp.database.connection import STORAGE_ERRORS, storage_refusal
from webapp.database.masking import log_unexpected, mask
from webapp.engine import inbox, instances
from webapp.errors import Refusal, Stale
from webapp.web import api, wording
from webapp.web.refusals import status_of

# An installed copy carries templates/ and static/ inside the package, and a checkout beside it.
ROOT = next(parent for parent in Path(__file__).parents if (parent / "templates").is_dir())


def install(app: Flask) -> None:
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(wording.FILTERS)
    app.jinja_env.globals.update(
        wording.WORDS, icon=icon, unread_count=inbox.unread_count, instance_names=instances.names, here=here
    )
    app.register_error_handler(Exception, _explain)
    app.after_request(_never_cache)


def _never_cache(response: Response) -> Response:
    """Back must not show an old revision, and the browser's cache must not keep what was erased."""
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def done(message: str = "", *, to: str | None = None) -> Response:
    """An action has succeeded: the page closes its dialog, says so, and shows itself afresh or goes elsewhere."""
    response: Response = make_response(
        "", 204, trigger={"done": {"message": mask(message), "leaving": bool(to)}}, redirect=to
    )
    return response


def confirm(title: str, text: str, verb: str, **more: Any) -> str:
    """A dialog that asks, and then posts to the address that it came from."""
    return render_template("confirm.html", title=title, text=text, verb=verb, **more)


def here(**changes: Any) -> str:
    """This page's address with some of its query changed, from its first page on."""
    query = {**request.args, "after": None, "before": None, **changes, **(request.view_args or {})}
    return url_for(request.endpoint, **{name: value for name, value in query.items() if value})


@contextmanager
def upload() -> Iterator[Path]:
    """The form's file, on disk under its own extension."""
    file = request.files.get("file")
    if not file:
        raise Refusal("Choose a file first.")
    with tempfile.TemporaryDirectory(dir=folder.path()) as place:
        file.save(path := Path(place, f"upload{Path(file.filename).suffix[:10]}"))
        try:
            yield path
        except Refusal as refusal:
            raise Refusal(str(refusal).replace(str(path), file.filename).replace(path.name, file.filename)) from None


@cache
def icon(name: str) -> Markup:
    shapes = msgspec.json.decode(_icons()[name])
    inner = (f"<{tag} {' '.join(f'{key}={value!r}' for key, value in given.items())}/>" for tag, given in shapes)
    return Markup(f'<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">{"".join(inner)}</svg>')


@cache
def _icons() -> dict[str, msgspec.Raw]:
    return msgspec.json.decode((ROOT / "static/vendor/icon-nodes.json").read_bytes(), type=dict[str, msgspec.Raw])


def _explain(error: Exception) -> Any:
    if isinstance(error, STORAGE_ERRORS):
        status, message = 500, str(storage_refusal(error))
    elif isinstance(error, Refusal):
        status, message = status_of(error), str(error)
    elif isinstance(error, HTTPException):
        status = error.code or 500
        message = "Scrubjay has nothing at this address." if status == 404 else str(error.description)
    else:
        log_unexpected(f"{request.path} met an unexpected error")
        status, message = 500, f"Scrubjay met an unexpected error: {error!r}"
    message = mask(message)
    if request.path.startswith("/api/"):
        return api.answer({"error": message}, status)
    if request.htmx:
        # Nothing is swapped, so the form keeps what was typed.
        details = {"message": message, "stale": isinstance(error, Stale)}
        return make_response("", 204, trigger={"refused": details})
    return render_template("error.html", message=message, status=status), status
