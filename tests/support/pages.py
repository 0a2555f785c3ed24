"""The pages, asked for in this process as htmx would ask."""

import json

from selectolax.lexbor import LexborHTMLParser
from werkzeug.datastructures import MultiDict
from werkzeug.test import Client

from webapp.database import vault
from webapp.engine import workflows
from webapp.web import create_app

PORT = 8000


class Pages:
    def __init__(self):
        self.client = Client(create_app(PORT))
        self.send("GET", f"/?token={vault.read().token}")

    def send(self, method, path, **options):
        return self.client.open(path, method=method, base_url=f"http://127.0.0.1:{PORT}", **options)

    def get(self, path):
        reply = self.send("GET", path)
        assert reply.status_code == 200, reply.text
        return reply.text

    def post(self, path, fields=None, *, page="/"):
        """Gives the message if it was refused."""
        reply = self.send("POST", path, data=fields, headers={"HX-Request": "true", "HX-Current-URL": page})
        assert reply.status_code in (200, 204), reply.text
        refused = json.loads(reply.headers.get("HX-Trigger", "{}")).get("refused")
        assert not refused or "unexpected" not in refused["message"], refused
        return refused and refused["message"]

    def save_node(self, workflow, name, changes=()):
        """Sends a node's form as the browser would, with some fields changed."""
        address = f"/workflows/{workflow.id}?node={name}"
        fields = form_of(self.get(address), "#node-form")
        for field, value in dict(changes, revision=workflows.get(workflow.id).revision).items():
            fields.setlist(field, value if isinstance(value, list) else [value])
        return self.post(f"/workflows/{workflow.id}/node", fields, page=address)


def form_of(html, selector):
    return MultiDict(_fields(LexborHTMLParser(html).css_first(selector)))


def _fields(form):
    for field in form.css("input[name], textarea[name], select[name]"):
        given = field.attributes
        if field.tag == "select":
            yield given["name"], (field.css_first("[selected]") or field.css_first("option")).attributes["value"] or ""
        elif field.tag == "textarea":
            yield given["name"], field.text()
        elif given.get("type") != "checkbox" or "checked" in given:
            yield given["name"], given.get("value") or ""
