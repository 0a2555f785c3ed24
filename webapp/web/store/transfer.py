"""Exporting and importing entries."""

from flask import Response, render_template, request

from webapp.engine import workflows
from webapp.formats import store_file
from webapp.web.frame import done, upload
from webapp.web.store.overview import blueprint, chosen


@blueprint.get("/export.<any(json, csv):format>")
def export(format: str) -> Response:
    content_type = "text/csv; charset=utf-8" if format == "csv" else "application/json"
    response = Response(store_file.export_entries(chosen(), format), content_type=content_type)
    response.headers.set("Content-Disposition", "attachment", filename=f"scrubjay-data-store.{format}")
    return response


@blueprint.route("/import", methods=["GET", "POST"])
def import_file() -> Response | str:
    """The first post shows what the file would change, and the second imports it."""
    if request.method != "POST":
        return render_template("store/import.html")
    with upload() as path:
        if "confirmed" in request.form:
            return done(f"Imported: {store_file.import_entries(path).summary}")
        preview = store_file.preview_import(path)
    return render_template("store/import_preview.html", preview=preview, names=workflows.labels())
