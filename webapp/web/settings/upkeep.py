"""The app itself: backups, starting at login, its token, and quitting."""

import tempfile
from pathlib import Path

from flask import Blueprint, Response, render_template, request, send_file, url_for

from webapp.database import folder, vault
from webapp.formats import backup
from webapp.service import app, autostart
from webapp.web.door import admit
from webapp.web.frame import confirm, done, upload

blueprint = Blueprint("upkeep", __name__)


@blueprint.get("/backup")
def show_backup() -> str:
    return render_template("settings/backup.html")


@blueprint.get("/backup/download")
def download() -> Response:
    place = tempfile.TemporaryDirectory(dir=folder.path())
    backup.write_backup(path := Path(place.name, backup.suggested_name()))
    response = send_file(path, "application/octet-stream", as_attachment=True)
    response.direct_passthrough = False  # or the response would not be closed
    response.call_on_close(place.cleanup)
    return response


@blueprint.post("/backup/restore")
def restore() -> Response | str:
    """The first post checks the file and says what it holds, and the second restores it."""
    with upload() as path:
        if "confirmed" not in request.form:
            return render_template("settings/restore_preview.html", contents=backup.inspect_backup(path))
        kept = backup.restore_backup(path)
    return done(f"Restored. What it replaced is kept as {kept}." if kept else "Restored.", to=url_for("home.show"))


@blueprint.get("/app")
def show_app() -> str:
    return render_template("settings/app.html", starts_at_login=autostart.is_enabled(), folder=folder.path())


@blueprint.post("/app/start-at-login")
def start_at_login() -> Response:
    autostart.set_enabled(enabled := "enabled" in request.form)
    return done(f"Scrubjay will {'' if enabled else 'not '}start when you log in.")


@blueprint.route("/app/token", methods=["GET", "POST"])
def reset_token() -> Response | str:
    if request.method != "POST":
        text = "Other browsers, and scripts that use the API, are locked out. This browser and webhooks keep working."
        return confirm("Reset the token?", text, "Reset")
    vault.reset_token()
    response = done("The token is reset. Start Scrubjay again to have it print the new one.")
    admit(response, int(request.environ["SERVER_PORT"]))
    return response


@blueprint.route("/app/quit", methods=["GET", "POST"])
def quit_app() -> Response | str:
    if request.method != "POST":
        text = "Runs in progress are cancelled, and nothing runs by itself until you start it again."
        return confirm("Quit Scrubjay?", text, "Quit", target="#page")
    response = Response(render_template("settings/stopped.html"))
    response.call_on_close(app.stopping.set)
    return response
