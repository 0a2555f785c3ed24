"""The ServFlow actions that reach outside, as nodes."""

import re
from collections.abc import Iterable

from webapp.errors import Refusal
from webapp.formats.servflow.actions import Action
from webapp.formats.servflow.context import FileContext
from webapp.formats.servflow.functions import follow
from webapp.formats.servflow.javascript import Js, named
from webapp.formats.servflow.parts import Part
from webapp.formats.servflow.templates import Template, filled
from webapp.values import Object, quoted

_SPELLINGS = (("operator", "operation"), ("value", "comparator"))
_SIGNS = {"=": "eq == =", "<>": "ne neq !=", "<": "lt <", "<=": "le lte <=", ">": "gt >", ">=": "ge gte >="}
_OPERATORS = {spelling: sign for sign, spellings in _SIGNS.items() for spelling in spellings.split()} | {"like": "LIKE"}


class Fetch(Action):
    node_type = "sql"
    required = ("integrationID", "table")
    optional = ("filters", "single", "failIfEmpty")

    def settings(self, context: FileContext) -> Object:
        secret, table = self.config["integrationID"], _identifier(self.config["table"])
        if not re.fullmatch(r"[\w.-]{1,100}", secret.text):
            raise secret.refusal(f"{quoted(secret.text)} cannot name the secret that holds the database's address.")
        tests, parameters = [], {}
        for number, part in enumerate(self.config["filters"].elements(), 1):
            fields = part.fields("operator", "operation", "value", "comparator", required=("field",))
            operator, value = (fields[new if fields[new].value is not None else old] for old, new in _SPELLINGS)
            if (sign := _OPERATORS.get(operator.text.lower() or "eq")) is None:
                raise operator.refusal(f"the operator {quoted(operator.text)} is not one of {', '.join(_OPERATORS)}.")
            if value.value is None:
                raise part.refusal("this filter needs a “value”.")
            # With its table's name, or SQLite would read a misspelt column as text.
            tests.append(f"{table}.{_identifier(fields['field'])} {sign} :value{number}")
            parameters[f"value{number}"] = filled(value, context)
        query = f"SELECT * FROM {table}" + (f" WHERE {' AND '.join(tests)}" if tests else "")
        return {
            "database": f"{{{{ {named('secrets', secret.text).code} }}}}",
            "query": query + (" LIMIT 1" if self.config["single"].flag else ""),
            "parameters": parameters,
            "together": True,
        }

    def read(self, item: Js) -> Js:
        if self.config["single"].flag:
            return Js(f"{item.member('rows', '0').code} ?? {{}}", is_compound=True)
        return Js(f"{item.member('count').code} ? {item.code}.rows : {{}}", is_compound=True)

    def failures(self) -> Iterable[tuple[str, str]]:
        if self.config["failIfEmpty"].flag:
            yield "!input.count", "No row was found."


def _identifier(part: Part) -> str:
    """In quotes, so that `order` is a name, and in lower case, as PostgreSQL reads a name without them."""
    if not re.fullmatch(r"[^\W\d]\w*(\.[^\W\d]\w*)?", part.text):
        raise part.refusal(f"{quoted(part.text)} cannot name a table or a column. Use letters, digits and _.")
    return ".".join(f'"{name.lower() if name.isascii() else name}"' for name in part.text.split("."))


class Http(Action):
    node_type = "http"
    required = ("url",)
    optional = ("method", "headers", "body", "responsePath", "expectedResponseCode", "failIfResponseEmpty")

    def settings(self, context: FileContext) -> Object:
        url, method, body = (self.config[name] for name in ("url", "method", "body"))
        headers = {name: filled(part, context) for name, part in self.config["headers"].members().items()}
        settings = {"url": Template(url, context).value(), "method": method.text.upper() or "GET", "headers": headers}
        if isinstance(body.value, dict | list):
            settings["body"] = filled(body, context)
        elif body.text:
            template = Template(body, context)
            declared = next((str(text) for name, text in headers.items() if name.lower() == "content-type"), "")
            if template.is_json and not declared:
                headers["Content-Type"] = "application/json"
            settings |= {"body": template.text(), "body_format": "form" if "urlencoded" in declared else "text"}
        return settings | {"full": True}

    def read(self, item: Js) -> Js:
        path = self.config["responsePath"]
        try:
            return follow(item.member("body"), path.text)
        except Refusal as refusal:
            raise path.refusal(refusal) from None

    def failures(self) -> Iterable[tuple[str, str]]:
        status, path = self.config["expectedResponseCode"], self.config["responsePath"].text
        if status.text not in ("", "0"):
            if not re.fullmatch(r"[1-5][0-9][0-9]", status.text):
                raise status.refusal(f"{quoted(status.text)} is not a status code.")
            yield f"input.status !== {status.text}", f"The answer's status was not {status.text}."
        if self.config["failIfResponseEmpty"].flag:
            yield 'input.body === ""', "The answer was empty."
        if path:
            yield f"{self.read(Js('input')).code} === undefined", f"The answer has no {path}."
