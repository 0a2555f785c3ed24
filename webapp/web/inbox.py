"""The inbox."""

from flask import Blueprint, Response, render_template, request

from webapp.engine import inbox, workflows
from webapp.web.frame import confirm, done

PAGE_SIZE = 50

blueprint = Blueprint("inbox", __name__, url_prefix="/inbox")


@blueprint.get("")
def show() -> str:
    notices = inbox.newest(PAGE_SIZE + 1, request.args.get("before", type=int))
    before = notices[PAGE_SIZE - 1].id if len(notices) > PAGE_SIZE else None
    return render_template("inbox.html", notices=notices[:PAGE_SIZE], before=before, names=workflows.labels())


@blueprint.post("/read/<int:up_to>")
def mark_read(up_to: int) -> Response:
    inbox.mark_read(up_to)
    return done()


@blueprint.post("/<int:id>/delete")
def delete(id: int) -> Response:
    inbox.delete(id, id)
    return done()


@blueprint.route("/clear/<int:up_to>", methods=["GET", "POST"])
def clear(up_to: int) -> Response | str:
    if request.method != "POST":
        return confirm("Empty the inbox?", "Its messages are deleted. What workflows remember is not changed.", "Empty")
    inbox.delete(0, up_to)
    return done("The inbox is empty.")
