"""What workflows act as and with: instances, secrets, and the browser."""

from flask import Blueprint, Response, render_template, request

from webapp.database import vault
from webapp.database.masking import mask
from webapp.engine import instances
from webapp.memory import browse
from webapp.memory.browse import Selection
from webapp.nodes.browser import tools
from webapp.values import counted
from webapp.web.editor.widgets import is_unchanged, literal, spell
from webapp.web.frame import confirm, done

blueprint = Blueprint("access", __name__)


def _instance() -> str:
    instances.require(name := request.values.get("instance", ""))
    return name


@blueprint.route("/instances", methods=["GET", "POST"])
def show_instances() -> Response | str:
    if request.method == "POST":
        instances.create(name := request.form["name"].strip())
        return done(f"Added “{name}”.")
    variables = {name: instances.variables(name) for name in instances.names()}
    return render_template("settings/instances.html", variables=variables, spell=spell)


@blueprint.route("/instances/delete", methods=["GET", "POST"])
def delete_instance() -> Response | str:
    name = _instance()
    if request.method != "POST":
        entries = counted(browse.count(Selection(instance=name)), "entry", "entries")
        text = f"Its {entries}, its variables, its secrets and its sign-ins go with it. This cannot be undone."
        return confirm(f"Delete the instance “{name}”?", text, "Delete")
    instances.delete(name)
    return done(f"Deleted “{name}”.")


@blueprint.post("/instances/variable")
def set_variable() -> Response:
    instance, name, text = _instance(), request.form["name"].strip(), request.form["value"]
    kept = instances.variables(instance)
    if name not in kept or not is_unchanged(text, spell(mask(kept[name]))):
        instances.set_variable(instance, name, literal(text))
    return done("Saved.")


@blueprint.post("/instances/variable/delete")
def delete_variable() -> Response:
    instances.delete_variable(_instance(), request.args["name"])
    return done()


@blueprint.route("/instances/sign-in", methods=["GET", "POST"])
def sign_in() -> Response | str:
    if request.method != "POST":
        return render_template("settings/sign_in.html", instance=_instance())
    tools.sign_in(_instance(), request.form["url"].strip())
    return done("Sign in, in the window that opened, and then close it.")


@blueprint.route("/instances/sign-out", methods=["GET", "POST"])
def sign_out() -> Response | str:
    if request.method != "POST":
        return confirm(f"Sign “{_instance()}” out of every site?", "Its browser profile is deleted.", "Sign out")
    tools.sign_out(_instance())
    return done("Signed out.")


@blueprint.route("/secrets", methods=["GET", "POST"])
def secrets() -> Response | str:
    if request.method == "POST":
        name = request.form["name"].strip()
        vault.set_secret(name, request.form["value"], _instance() if request.form.get("instance") else vault.GENERAL)
        return done(f"Saved {name}.")
    kept = sorted((name, instance) for instance, secrets in vault.read().secrets.items() for name in secrets)
    return render_template("settings/secrets.html", kept=kept)


@blueprint.route("/secrets/delete", methods=["GET", "POST"])
def delete_secret() -> Response | str:
    name = request.args["name"]
    if request.method != "POST":
        return confirm(
            f"Delete the secret {name}?", "Workflows that use it will fail until it is added again.", "Delete"
        )
    vault.delete_secret(name, request.args.get("instance", vault.GENERAL))
    return done(f"Deleted {name}.")


@blueprint.get("/browser")
def browser() -> str:
    return render_template("settings/browser.html", tools=tools)
