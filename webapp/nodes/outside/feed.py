from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from webapp.engine.node import Problem, Touch
from webapp.engine.settings import Values
from webapp.engine.step import Step
from webapp.errors import Refusal
from webapp.nodes.outside.fetching import FetchingNode
from webapp.nodes.outside.network.request import Request
from webapp.nodes.outside.url import checked_url, host_of, join_url, shown, without_login
from webapp.values import Object, as_text, counted

if TYPE_CHECKING:
    from webapp.nodes.outside.network.client import Client

ACCEPT = {"accept": "application/atom+xml, application/rss+xml, application/feed+json, */*;q=0.8"}


class _Read(NamedTuple):
    url: str
    entries: list[Object]


class Addresses(Values):
    """One, a list, or a text with one on each line."""

    kind = "address or list"

    def join(self, literals: Sequence[str], values: Sequence[Any]) -> str:
        return join_url(literals, values)

    def convert(self, value: Any) -> list[Any]:
        listed = [inner for given in super().convert(value) for inner in (given if type(given) is list else [given])]
        urls = list(dict.fromkeys(filter(None, (line.strip() for url in listed for line in as_text(url).splitlines()))))
        if listed and not urls:
            raise Refusal("it is empty.")
        return urls


class Feed(FetchingNode):
    type = "feed"
    title = "Feed"
    rank = 3
    icon = "rss"
    keywords = "rss atom"
    hint = "Read the entries of news, blog or podcast feeds."
    gives = "One `{feed, id, title, link, summary, published}` for each entry."

    urls = Addresses(
        "Addresses",
        "Of RSS, Atom or JSON feeds, or of pages that have one. One that is down does not stop the others.",
        key="url",
        required=True,
        placeholder="https://example.com/feed.xml",
    )

    def summary(self) -> str:
        urls = self._typed_urls()
        return shown(urls[0]) if len(urls) == 1 else counted(len(urls), "feed") if urls else ""

    def touches(self) -> Iterable[Touch]:
        return [Touch("host", host_of(url)) for url in self._typed_urls()]

    def _typed_urls(self) -> list[Any]:
        typed = self.fixed("url") or self.typed("url")
        return typed if isinstance(typed, list) else [typed]

    def faults(self) -> Iterable[Problem]:
        for url in self.fixed("url") or ():
            try:
                checked_url(url)
            except Refusal as refusal:
                yield self.error(str(Feed.urls.refusal(refusal)), Feed.urls)

    def run(self, step: Step) -> None:
        self._results: list[list[_Read | Refusal]] = [[] for _ in step.items]
        works: list[tuple[Callable[[], _Read], str]] = []
        owners = []
        for index in range(len(step.items)):
            try:
                requests = [self.request_to(url, index, ACCEPT) for url in self.step.at(index, Feed.urls)]
            except Refusal as refusal:
                self._results[index].append(refusal)
                continue
            works += [(partial(_read, self.client(), request), request.host) for request in requests]
            owners += [index] * len(requests)
        for index, result in zip(owners, step.outside.read_all(works), strict=True):
            self._results[index].append(result)
        step.for_each(self.each)

    def each(self, step: Step) -> None:
        for result in self._results[step.index]:
            if isinstance(result, Refusal):
                step.fail(step.item, result, comes_again=True)
            elif result.entries:
                step.give_each([{"feed": result.url, **entry} for entry in result.entries])
            else:
                step.flow.empty_feeds.append(result.url)


def _read(client: "Client", request: Request) -> _Read:
    from webapp.nodes.outside.markup.feeds import advertised_in, entries_of

    feed = without_login(checked_url(request.url))
    response = client.fetch(request)
    if address := advertised_in(response):
        response = client.fetch(response.request.led_to(address))
    return _Read(feed, entries_of(response))
