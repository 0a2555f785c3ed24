"""Limits, retention, and where failures are announced."""

from flask import Blueprint, Response, render_template, request

from webapp.database import preferences
from webapp.database.masking import mask
from webapp.service import destinations
from webapp.web.editor.widgets import is_unchanged
from webapp.web.frame import done

blueprint = Blueprint("preferences", __name__, url_prefix="/preferences")

_NUMBERS = [name for name in preferences.Preferences.__struct_fields__ if name != "announce_to"]


@blueprint.route("/limits", methods=["GET", "POST"])
def limits() -> Response | str:
    if request.method == "POST":
        preferences.update({name: request.form[name] for name in _NUMBERS})
        return done("Saved.")
    return render_template(
        "settings/limits.html",
        numbers={name: preferences.describe(name) for name in _NUMBERS},
        current=preferences.current(),
        usual=preferences.Preferences(),
    )


@blueprint.route("/failures", methods=["GET", "POST"])
def failures() -> Response | str:
    if request.method == "POST":
        to = request.form["to"].strip()
        if not is_unchanged(to, mask(preferences.current().announce_to)):
            if to:
                destinations.resolve(to)
            preferences.update({"announce_to": to})
        return done("Saved.")
    return render_template("settings/failures.html", to=preferences.current().announce_to)


@blueprint.post("/send-test")
def send_test() -> Response:
    destinations.send_test(request.form.get(request.args["field"], ""))
    return done("The test message was delivered.")
