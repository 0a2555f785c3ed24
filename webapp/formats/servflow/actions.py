"""What a ServFlow action is, and those that stay inside the run, as nodes."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import ClassVar

from webapp.expressions.scanner import references
from webapp.formats.servflow.context import FileContext, plain_value
from webapp.formats.servflow.functions import FUNCTIONS, whole_body
from webapp.formats.servflow.javascript import Js, literal
from webapp.formats.servflow.parts import Part
from webapp.formats.servflow.templates import Template, as_text_setting, filled
from webapp.values import Object

_MEMORY = {"scope": "session", "collection": "servflow"}
_DECLARATION = re.compile(r"^function servflowRun\s*\(([\w$,\s]*)\)", re.MULTILINE)
_TEMPLATE = re.compile(rf"\{{\{{-?\s*(\.\w|({'|'.join(FUNCTIONS)})\b)")


class Action:
    node_type: ClassVar[str]
    required: ClassVar[tuple[str, ...]]
    optional: ClassVar[tuple[str, ...]] = ()

    def __init__(self, config: Part) -> None:
        self.config = config.fields(*self.optional, required=self.required)

    def settings(self, context: FileContext) -> Object:
        raise NotImplementedError

    def read(self, item: Js) -> Js:
        """The action's raw result, from the item that its node gives."""
        return plain_value(item)

    def failures(self) -> Iterable[tuple[str, str]]:
        """What ServFlow takes as a failure and the node does not: a test of the node's item, and the message."""
        return ()


class MemoryStore(Action):
    node_type = "data-store"
    required = ("key", "contents")

    def settings(self, context: FileContext) -> Object:
        key, contents = Template(self.config["key"], context), as_text_setting(self.config["contents"], context)
        return {"operation": "set", **_MEMORY, "key": key.value(), "value": contents}


class MemoryFetch(Action):
    node_type = "data-store"
    required = ("key",)

    def settings(self, context: FileContext) -> Object:
        return {"operation": "get", **_MEMORY, "key": Template(self.config["key"], context).value()}

    def read(self, item: Js) -> Js:
        return plain_value(item).or_blank()


class Static(Action):
    node_type = "set"
    required = ("return",)

    def settings(self, context: FileContext) -> Object:
        return {"fields": {"value": filled(self.config["return"], context)}}


class JavaScript(Action):
    node_type = "code"
    required = ("script",)
    optional = ("dependencies",)

    def settings(self, context: FileContext) -> Object:
        script = self.config["script"]
        if found := _TEMPLATE.search(script.text):
            raise script.refusal(
                "a template inside a script cannot be imported, as a caller's text would run as code. "
                "Read vars, requestBody or params instead.",
                line_in_text=script.text.count("\n", 0, found.start()) + 1,
            )
        source = "\n".join(filter(None, (self.config["dependencies"].text.rstrip(), script.text.rstrip())))
        names = {reference.path[0] for reference in references(source)}
        if "servflowRun" not in names:
            raise script.refusal("the script has no function named servflowRun.")
        if "outputs" in names:  # its own, which must not hide ours
            source = f"const servflowRun = (() => {{\n{source}\nreturn servflowRun;\n}})();"
        declared = _DECLARATION.search(source)
        count = len(re.findall(r"[\w$]+", declared[1])) if declared and "arguments" not in names else None
        listed = "".join(f"  {argument},\n" for argument in islice(_arguments(context), count))
        call = f"servflowRun(\n{listed})" if listed else "servflowRun()"
        return {"script": f"{source}\n\nreturn {{ value: {call} }};\n"}


def _arguments(context: FileContext) -> Iterator[str]:
    """`vars`, `requestBody` and `params`."""
    results = "".join(f"    {literal(name).code}: {js.code},\n" for name, js in context.earlier_results().items())
    yield f"{{\n{results}  }}" if results else "{}"
    yield whole_body(context.request).code
    request = context.request.code
    query = f"Object.entries({request}.query ?? {{}}).map(([name, value]) => [name, [value].flat()[0]])"
    yield f"{{ ...Object.fromEntries({query}), ...{request}.params }}"
