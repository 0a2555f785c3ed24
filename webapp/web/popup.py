"""The popup: a small list of workflows to run, perhaps on the page that a bookmarklet came from."""

from flask import Blueprint, render_template, request

from webapp.web.home import listing

blueprint = Blueprint("popup", __name__)


@blueprint.get("/popup")
def show() -> str:
    page = {name: request.args.get(name, "") for name in ("url", "title", "selection")}
    return render_template("popup.html", page=page if page["url"] else None, **listing(runs=1))
