"""ServFlow's template functions, as JavaScript. Each writes an argument once, so nesting cannot blow up."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol

from webapp.errors import Refusal
from webapp.formats.servflow.javascript import Js, named
from webapp.values import quoted

_MANY = 1_000


class Context(Protocol):
    """What a template can read."""

    @property
    def request(self) -> Js: ...

    def param(self, name: str) -> Js: ...

    def result(self, action: str) -> Js: ...


def follow(value: Js, path: str) -> Js:
    if re.search(r"[#*?@|\\$\[\](){}]", path):
        raise Refusal(f"the path {quoted(path)} cannot be imported. Use names and numbers, with dots between.")
    return value.member(*path.split(".")) if path else value


def whole_body(request: Js) -> Js:
    """A request without a body has `{}` in its place."""
    return Js(f'{request.member("headers", "content-type").code} ? $text({request.code}.body) : ""', "text", True)


def _name(argument: Js) -> str:
    if argument.constant is None:
        raise Refusal('the name to look up must be written out in quotes, as in param "id".')
    return argument.constant


def _body(context: Context, path: Js | None = None) -> Js:
    if path is None or not _name(path):
        return whole_body(context.request)
    return follow(context.request.member("body"), _name(path)).as_text()


def _jsonout(value: Js) -> Js:
    """Text is escaped, but gets no quotes."""
    return Js(f'{value.as_json().code}.replace(/^"|"$/g, "")', "text")


def _empty(value: Js, *labels: Js) -> Js:
    if value.kind == "text":
        return Js(f'["", "null"].includes({value.code})', "boolean")
    return Js(f"""['""', '"null"', "null", "[]", "{{}}"].includes({value.as_json().code})""", "boolean")


def _not(value: Js) -> Js:
    if value.kind != "any":
        return Js(f"!{value.operand}", "boolean", value.is_compound)
    # Unlike JavaScript, Go takes an empty list or map as false.
    return Js(f"""['""', "0", "false", "null", "[]", "{{}}"].includes({value.as_json().code})""", "boolean")


def _join(operator: str, *values: Js) -> Js:
    """`and` and `or` give the argument that decides."""
    kind = values[0].kind if len({value.kind for value in values}) == 1 else "any"
    if all(value.kind != "any" for value in values[:-1]):
        return Js(f" {operator} ".join(value.operand for value in values), kind, True)
    choice = "a : b" if operator == "&&" else "b : a"
    return Js(f"[{', '.join(value.code for value in values)}].reduce((a, b) => {_not(Js('a')).code} ? {choice})")


def _equal(first: Js, *others: Js) -> Js:
    """Go refuses to compare a number with text. A request brings only text, so here they are compared as text."""
    if len(others) > 1:
        return Js(f"[{', '.join(map(_comparable, others))}].includes({_comparable(first)})", "boolean")
    second, kinds = others[0], {first.kind, others[0].kind}
    if kinds == {"number"} or "null" in (first.code, second.code):  # == takes in BigInt, and undefined
        return Js(f"{first.operand} == {second.operand}", "boolean", True)
    if len(kinds) == 1 or "boolean" in kinds:
        return Js(f"{first.operand} === {second.operand}", "boolean", True)
    return Js(f"{_comparable(first)} === {_comparable(second)}", "boolean", True)


def _comparable(value: Js) -> str:
    """What is missing stays undefined, and so equals no text, not even that of a parameter which was left out."""
    return f"{value.operand}?.toString()" if value.kind == "any" else value.as_text().operand


def _order(operator: str, first: Js, second: Js) -> Js:
    return Js(f"{first.operand} {operator} {second.operand}", "boolean", True)


def _length(value: Js) -> Js:
    return Js(
        f"{value.operand}.length" if value.kind == "text" else f'Object.keys({value.operand} ?? "").length', "number"
    )


class Function(NamedTuple):
    write: Callable[..., Js]
    least: int = 1  # arguments
    most: int = 1
    needs_context: bool = False


FUNCTIONS = {
    "param": Function(lambda context, name: context.param(_name(name)), needs_context=True),
    "urlparam": Function(
        lambda context, name: context.request.member("params", _name(name)).or_blank(), needs_context=True
    ),
    "header": Function(
        lambda context, name: context.request.member("headers", _name(name).lower()).or_blank(), needs_context=True
    ),
    "body": Function(_body, 0, 1, needs_context=True),
    "secret": Function(lambda name: named("secrets", _name(name))._replace(kind="text")),
    "jsonout": Function(_jsonout),
    "now": Function(lambda: Js('formatDate(new Date(), "YYYY-MM-DD HH:mm:ss")', "text"), 0, 0),
    "empty": Function(_empty, 1, 3),
    "notempty": Function(lambda *arguments: _not(_empty(*arguments)), 1, 3),
    "len": Function(_length),
    "and": Function(partial(_join, "&&"), 1, _MANY),
    "or": Function(partial(_join, "||"), 1, _MANY),
    "not": Function(_not),
    "eq": Function(_equal, 2, _MANY),
    "ne": Function(lambda first, second: _not(_equal(first, second)), 2, 2),
    "lt": Function(partial(_order, "<"), 2, 2),
    "le": Function(partial(_order, "<="), 2, 2),
    "gt": Function(partial(_order, ">"), 2, 2),
    "ge": Function(partial(_order, ">="), 2, 2),
}


def call(name: str, arguments: list[Js], context: Context) -> Js:
    write, least, most, needs_context = FUNCTIONS[name]
    if not least <= len(arguments) <= most:
        wanted = str(least) if least == most else f"{least} to {most:,}"
        raise Refusal(f"{name} takes {wanted} argument{'' if wanted == '1' else 's'}, and has {len(arguments):,}.")
    result = write(context, *arguments) if needs_context else write(*arguments)
    return result._replace(json_of=arguments[0]) if name == "jsonout" else result
