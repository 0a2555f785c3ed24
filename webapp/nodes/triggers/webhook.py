import re
from collections.abc import Iterable
from functools import cached_property
from urllib.parse import unquote

from webapp.engine.node import Problem, Trigger
from webapp.engine.settings import Choice, PlainText
from webapp.memory.address import DEFAULT_INSTANCE
from webapp.values import Object

_PARAMETER = re.compile(r"\{(\w+)\}")


class Webhook(Trigger):
    type = "webhook"
    title = "Webhook"
    rank = 3
    icon = "webhook"
    keywords = "api request receive post"
    hint = "Start when a program on this computer calls an address."
    gives = "`{method, path, params, query, headers, body}`. Header names are lower case; JSON and forms are parsed."

    path = PlainText(
        "Path", "What follows the workflow's address. A {name} part arrives in params.", placeholder="orders/{id}"
    )
    method = Choice(
        "Method", {"any": "Any"} | {name: name for name in ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD")}
    )
    instance = PlainText(
        "Instance", "The instance that it runs for.", default=DEFAULT_INSTANCE, suggest="instances", more=True
    )

    def summary(self) -> str:
        return f"{'' if self.method == 'any' else self.method} /{self.path.strip('/')}"

    def faults(self) -> Iterable[Problem]:
        if re.search(r"[{}?#]", _PARAMETER.sub("", self.path)):
            yield self.error("Path: use plain text and {name} parts, with no query, as in orders/{id}.", Webhook.path)

    def example(self) -> Object:
        method = "POST" if self.method == "any" else self.method
        return {
            "method": method,
            "path": f"/{self.path.strip('/')}",
            "params": {},
            "query": {},
            "headers": {},
            "body": {},
        }

    @cached_property
    def _pattern(self) -> tuple[re.Pattern[str], list[str]]:
        parts = _PARAMETER.split(self.path.strip("/"))
        return re.compile("([^/]+)".join(map(re.escape, parts[::2]))), parts[1::2]

    def match(self, segments: list[str]) -> dict[str, str] | None:
        """The values of the {name} parts, if a path of these percent-encoded segments is this one's."""
        pattern, names = self._pattern
        # A slash that came encoded is part of a value, and must not look like a separator.
        found = pattern.fullmatch("/".join(unquote(segment).replace("/", "\0") for segment in segments))
        return found and {name: value.replace("\0", "/") for name, value in zip(names, found.groups(), strict=True)}
