"""A ServFlow response, as the settings of a Respond node."""

from typing import Any

from webapp.formats.servflow.functions import Context
from webapp.formats.servflow.parts import Part
from webapp.formats.servflow.templates import Template, filled
from webapp.values import Object, quoted

FIELDS = ("type", "statusCode", "code", "headers", "body", "responseObject", "template")
_TYPES = {"template": "template", "json_object": "responseObject", "object": "responseObject", "http": "", "": ""}


def response_settings(fields: dict[str, Part], context: Context) -> Object:
    kind = fields["type"]
    if kind.text not in _TYPES:
        raise kind.refusal(f"a response of the type {quoted(kind.text)} cannot be imported.")
    status = _one_of(fields["statusCode"], fields["code"])
    bodies = (fields[name] for name in ("body", "responseObject", "template"))
    body = fields[_TYPES[kind.text]] if _TYPES[kind.text] and fields["body"].value is None else _one_of(*bodies)
    headers = {name: filled(part, context) for name, part in fields["headers"].members().items()}
    if body.name == "responseObject":
        content = _object(body, context)
    elif isinstance(body.value, str):
        template = Template(body, context)
        content = template.text() if body.name == "template" else template.value()
        if template.is_json and "content-type" not in map(str.lower, headers):
            headers["Content-Type"] = "application/json"
    else:
        content = "" if body.value is None else filled(body, context)
    return {"status": status.value or 200, "body": content} | ({"headers": headers} if headers else {})


def _one_of(*parts: Part) -> Part:
    given = [part for part in parts if part.value] or [part for part in parts if part.value is not None][:1]
    if len(given) > 1:
        raise given[1].refusal(f"{quoted(given[1].name)} and {quoted(given[0].name)} say the same thing. Remove one.")
    return given[0] if given else parts[0]


def _object(part: Part, context: Context) -> Any:
    shape = part.fields("value", "fields")
    if shape["fields"].value or shape["value"].value is None:
        return {name: _object(member, context) for name, member in shape["fields"].members().items()}
    return filled(shape["value"], context)
