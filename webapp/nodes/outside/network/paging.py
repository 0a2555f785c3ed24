"""Following an answer that comes in pages, and noticing when it would never end."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from webapp.engine.settings import Formula
from webapp.errors import Refusal
from webapp.expressions.scope import Computed
from webapp.expressions.template import Combined
from webapp.nodes.outside.network.request import Request, with_query
from webapp.nodes.outside.network.response import Response, links_in
from webapp.values import UNDEFINED, from_json, is_blank, quoted, to_json

MAX_PAGES = 10_000
MAX_EMPTY_PAGES = 50  # in a row: a filtered search may have a few before its next result


class NextPage(Formula):
    """An undefined parameter ends the paging. Left out as usual, it would leave `{limit: 100}` to ask again."""

    def parse(self, typed: Any) -> Computed:
        parsed = super().parse(typed)
        if isinstance(typed, dict):
            return Combined([parsed], lambda given: given[0] if len(given[0]) == len(typed) else None)
        if isinstance(typed, str) and re.match(r"\s*\{(?!\{)", typed):
            literal = typed.rstrip().removesuffix(";")
            return super().parse(f"(given => Object.values(given).includes(undefined) ? null : given)({literal}\n)")
        return parsed


def as_seen(response: Response, body: Any, asked: Collection[str | int]) -> Any:
    """What an expression knows as `response`: the body, with the rest of the answer where it asks for that."""
    links = links_in(response.headers.get("link", ""))
    rest = {"status": response.status, "headers": response.headers, "links": links, "body": body}
    if isinstance(body, dict):
        return {name: rest[name] for name in rest if name in asked} | body
    if isinstance(body, list):
        return body if rest.keys().isdisjoint(asked) else rest | {"length": len(body)}
    return rest | {"text": body} if asked else body


class Pages:
    def __init__(self) -> None:
        self.count = 0
        self._asked: set[int] = set()
        self._last_content = b""
        self._empty = 0

    def after(self, response: Response, pointer: Any, *, was_empty: bool) -> Request | None:
        """The request for the page that `pointer`, the value of Next page, leads to. None after the last."""
        self.count += 1
        self._asked.add(_identity(response.request))
        self._empty = self._empty + 1 if was_empty else 0
        is_repeat = not was_empty and response.content == self._last_content
        self._last_content = response.content
        request = _pointed_to(response.request, pointer)
        if request is None:
            return None
        if _identity(request) in self._asked or is_repeat:
            if was_empty:
                return None  # some services mark the end by giving their last cursor again
            raise _endless(f"after page {self.count:,} it leads to a page that was already read")
        if self._empty == MAX_EMPTY_PAGES:
            raise _endless(f"it led to {MAX_EMPTY_PAGES} empty pages in a row")
        if self.count == MAX_PAGES:
            raise _endless(f"it led to more than {MAX_PAGES:,} pages, which is the limit")
        return request


def _endless(cause: str) -> Refusal:
    return Refusal(f"Next page: {cause}. It must give nothing after the last page.")


def _identity(request: Request) -> int:
    return hash((request.url, request.body))


def _pointed_to(request: Request, pointer: Any) -> Request | None:
    if isinstance(pointer, str) and pointer.startswith("<"):  # a whole Link header
        pointer = links_in(pointer).get("next")
    if pointer is UNDEFINED or not pointer:
        return None
    if isinstance(pointer, str):
        try:
            return request.led_to(pointer)
        except Refusal as refusal:
            raise Refusal(f"Next page: {refusal}") from None
    if not isinstance(pointer, dict):
        raise Refusal(f"Next page: it gave {quoted(pointer)}. Give an address, or parameters such as {{page: 2}}.")
    if any(map(is_blank, pointer.values())):
        return None
    if request.body and request.body.startswith(b"{") and "json" in request.headers.get("content-type", ""):
        return replace(request, body=to_json(from_json(request.body) | pointer).encode())
    return replace(request, url=with_query(request.url, pointer))
