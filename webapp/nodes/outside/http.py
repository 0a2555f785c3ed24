from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from webapp.database.preferences import RAISE_IT
from webapp.engine.document import NodeSpec
from webapp.engine.lineage import Item
from webapp.engine.node import Problem, Touch
from webapp.engine.outside import READS_AT_ONCE
from webapp.engine.settings import Choice, Fields, Flag, Formula, Number, Value
from webapp.engine.step import Step
from webapp.errors import Refusal
from webapp.expressions.template import parse_template
from webapp.nodes.outside.fetching import FetchingNode, fetched_from
from webapp.nodes.outside.network.body import JOINS, MEDIA_TYPES, as_sent, encoded
from webapp.nodes.outside.network.paging import MAX_PAGES, NextPage, Pages, as_seen
from webapp.nodes.outside.network.request import READING_METHODS, Request, with_query
from webapp.nodes.outside.network.response import Response
from webapp.nodes.outside.url import Url, host_of, shown, without_login
from webapp.values import UNDEFINED, is_blank, quoted

if TYPE_CHECKING:
    from webapp.engine.survey import Survey

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
WITH_BODY = {"method": [method for method in METHODS if method not in READING_METHODS]}
MOST_AHEAD = 10 * READS_AT_ONCE  # answers held at a time


class Http(FetchingNode):
    type = "http"
    title = "HTTP"
    rank = 2
    icon = "globe"
    keywords = "api url request get post put download website json rest"
    hint = "Fetch a page or call a web service."
    gives = "JSON as items, one for each element of a list. Anything else as `{text}`."

    url = Url("Address", required=True, placeholder="https://example.com/orders")
    method = Choice("Method", {method: method for method in METHODS})
    query = Fields("Query parameters", "Added to the address after the ?.")
    body = Value("Body", "{{ input }} sends the whole item.", when=WITH_BODY, placeholder="{{ input }}")
    body_format = Choice("Send the body as", {"json": "JSON", "form": "A form", "text": "Text"}, when=WITH_BODY)
    elements = Formula(
        "List", "Where in the answer the items are, if not at its top.", key="list", placeholder="response.orders"
    )
    next_page = NextPage(
        "Next page",
        "The next page's address, or its parameters, such as {cursor: response.next}. Nothing ends the paging. "
        "response.links.next follows the Link header.",
        placeholder="response.next",
        more=True,
    )
    max_pages = Number("Most pages", "Stops after this many.", least=1, most=MAX_PAGES, whole=True, more=True)
    full = Flag("Give the whole answer", "Gives {status, headers, body}, and no status counts as a failure.", more=True)

    def __init__(self, spec: NodeSpec) -> None:
        super().__init__(spec)
        if Http.body in self.computed and isinstance(typed := self.typed("body"), str):
            self.computed[Http.body] = parse_template(typed, JOINS[self.body_format])

    def summary(self) -> str:
        return f"{self.method} {shown(self.typed('url'))}"

    def touches(self) -> Iterable[Touch]:
        return [Touch("host", host_of(self.typed("url")))]

    def warnings(self, survey: "Survey") -> Iterable[Problem]:
        if self.method in READING_METHODS and not is_blank(self.spec.settings.get("body")):
            yield self.warning("unused-body", f"A {self.method} sends no body. Choose POST, or remove the body.")

    def run(self, step: Step) -> None:
        self._ahead: dict[int, Response | Refusal] = {}
        step.for_each(self.each)

    def each(self, step: Step) -> None:
        response, pages = self._first_page(step), Pages()
        found: list[Item] = []
        while True:
            body = self._body_of(response)
            values = self._values(response, body)
            parent = fetched_from(response.request.url, step.item) if body is UNDEFINED else step.item
            found += [step.derived(parent, value) for value in values]
            if not self.has("next_page") or pages.count + 1 == self.max_pages:
                break
            request = pages.after(response, self._over(Http.next_page, response, body), was_empty=not values)
            if request is None:
                break
            if len(found) > (limit := step.run.limits.step_items):
                raise Refusal(f"Its pages hold more than {limit:,} items, the limit for one step. {RAISE_IT}")
            response = self._later_page(request, pages.count + 1)
        # Only now: a part of the pages could move a cursor past what was never read.
        step.send(found)

    def _first_page(self, step: Step) -> Response:
        # A GET that ends the workflow delivers its item, and a kill may repeat only one delivery.
        delivers = step.item.hold and self.ports[0] not in step.place.wires
        if step.index not in self._ahead:
            if self.method not in READING_METHODS or self.has("pause") or delivers:
                return self._send(self._request(step.index))
            self._read_ahead(step)
        answer = self._ahead.pop(step.index)
        if isinstance(answer, Refusal):
            raise answer
        return answer

    def _read_ahead(self, step: Step) -> None:
        """Few at first, so that a wrong address or token ends the run soon."""
        count = min(max(step.index, READS_AT_ONCE), MOST_AHEAD)
        works = {}
        for index in range(step.index, min(step.index + count, len(step.items))):
            try:
                request = self._request(index)
                works[index] = (self._work(request), request.host)
            except Refusal as refusal:
                self._ahead[index] = refusal
        self._ahead.update(zip(works, step.outside.read_all(list(works.values())), strict=True))

    def _later_page(self, request: Request, number: int) -> Response:
        if self.pause:
            self.step.outside.wait(self.pause)
        try:
            return self._send(request)
        except Refusal as refusal:
            raise Refusal(f"Page {number:,}: {refusal}") from None

    def _request(self, index: int) -> Request:
        url = with_query(self.step.at(index, Http.url), self.step.at(index, Http.query))
        body = self.step.at(index, Http.body)
        if body is UNDEFINED:
            raise Http.body.refusal("it is undefined. Check the names in the expression.")
        if is_blank(body):
            return self.request_to(url, index, {}, method=self.method)
        format = self.body_format
        declared = self.headers_at(index).get("content-type", "")
        if not self.has("body_format") and declared and "json" not in declared:
            format = "form" if declared.startswith(MEDIA_TYPES["form"]) else "text"
        content = encoded(as_sent(body, format), format)
        return self.request_to(url, index, {"content-type": MEDIA_TYPES[format]}, method=self.method, body=content)

    def _send(self, request: Request) -> Response:
        if self.method in READING_METHODS:
            return self.step.outside.read(self._work(request), host=request.host)
        body = {"body": self.body} if request.body else {}
        would = {"method": request.method, "url": without_login(request.url), **body}
        return self.step.outside.act(self._work(request), would=would, host=request.host)

    def _work(self, request: Request) -> Callable[[], Response]:
        return partial(self.client().send if self.full else self.client().fetch, request)

    def _body_of(self, response: Response) -> Any:
        """JSON, or UNDEFINED."""
        try:
            return response.json()
        except Refusal:
            # An action that was accepted has happened, and failing it for its answer would have it done again.
            if self.full or self.method not in READING_METHODS:
                return UNDEFINED
            raise

    def _values(self, response: Response, body: Any) -> list[Any]:
        if self.has("list"):
            elements = self._over(Http.elements, response, body)
            if elements is not None and not isinstance(elements, list):
                raise Http.elements.refusal(f"it gave {quoted(elements)}, which is not a list. {_outline(body)}")
            return elements or []
        if self.full:
            whole = response.text if body is UNDEFINED else body
            return [{"status": response.status, "headers": response.headers, "body": whole}]
        return [{"text": response.text}] if body is UNDEFINED else body if isinstance(body, list) else [body]

    def _over(self, setting: Formula, response: Response, body: Any) -> Any:
        paths = self.computed[setting].paths if setting in self.computed else ()
        asked = {path[1] for path in paths if path[0] == "response" and len(path) > 1}
        seen = as_seen(response, response.text if body is UNDEFINED else body, asked)
        return self.step.evaluate(setting, response=seen)


def _outline(body: Any) -> str:
    if isinstance(body, dict):
        return f"The answer has the fields {quoted(list(body))}."
    return "The answer is itself a list: leave this blank." if isinstance(body, list) else "The answer has no fields."
