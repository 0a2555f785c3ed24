"""Settings, apart from the Data store."""

from flask import Blueprint, redirect, url_for
from werkzeug import Response

from webapp.web.settings import access, preferences, upkeep

blueprint = Blueprint("settings", __name__, url_prefix="/settings")
for part in (preferences, access, upkeep):
    blueprint.register_blueprint(part.blueprint)


@blueprint.get("")
@blueprint.get("/preferences")
def show() -> Response:
    return redirect(url_for("store.show"))
