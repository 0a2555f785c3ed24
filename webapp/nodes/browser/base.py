"""What the browser nodes share: their settings, and which page each item is on."""

from collections.abc import Iterable
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from webapp.engine.lineage import Item
from webapp.engine.node import OutsideNode
from webapp.engine.settings import Duration, Text
from webapp.engine.step import Step
from webapp.errors import Refusal
from webapp.nodes.browser import tools
from webapp.nodes.outside.url import host_of
from webapp.values import Object, as_text

if TYPE_CHECKING:
    from webapp.nodes.browser.driving.tab import Tab
    from webapp.nodes.browser.driving.visit import Job

T = TypeVar("T")

TARGET_HELP = "Its text or label as you see it, or a CSS selector such as #total."
_PAGE = "open page"  # among an item's ancestors, under a name that no node can have


class Target(Text):
    widget = "target"

    def convert(self, value: object) -> str:
        return super().convert(value.strip() if isinstance(value, str) else value)


class Pages:
    """A run's pages. An item stays on the one that was opened for it, so that each of several reads its own."""

    def __init__(self) -> None:
        self.was_rehearsed = False
        self._tabs: list[tuple[Tab, str]] = []  # each with the node that opened it

    def give(self, step: Step, tab: "Tab", value: Object) -> None:
        ancestors = (step.item.ancestors or {}) | {_PAGE: {"number": len(self._tabs)}}
        self._tabs.append((tab, step.place.name))
        step.send([Item(value, ancestors, step.item.hold)])

    def of(self, step: Step) -> "Tab":
        callers = [other for other in reversed(step.run.open_steps) if other.flow.depth < step.flow.depth]
        for item in (one.item for one in (step, *callers) if one.index < len(one.items)):
            if mark := (item.ancestors or {}).get(_PAGE):
                return self._tabs[int(mark["number"])][0]
        if not self._tabs:
            raise Refusal("No page is open. Put an Open Page before this node.")
        tab, opener = self._tabs[-1]
        if len(step.items) > 1 and [name for _, name in self._tabs[-2:]] == [opener, opener]:
            raise Refusal(
                f"“{opener}” opened several pages, and it is unclear which is this item's. "
                "Keep this node in the same workflow as that one, with no Aggregate or Code over all items between."
            )
        return tab


class BrowserNode(OutsideNode):
    group = "browser"

    timeout = Duration("Wait at most", "How long the target may take to appear.", default=10, most=3600, more=True)

    def summary(self) -> str:
        return as_text(self.typed("target"))

    def remarks(self, timezone: str) -> Iterable[str]:
        return [] if tools.find_browser() else [tools.BROWSER_ADVICE]

    @property
    def pages(self) -> Pages:
        return self.step.outside.shared("pages", lambda: nullcontext(Pages()))

    def on_page(self, job: "Job[T]", *, would: Object | None = None, tab: "Tab | None" = None) -> T:
        """Does the job on the item's page. With `would` it is an action, which a dry run leaves out."""
        from webapp.nodes.browser.driving.visit import Visit

        step, pages = self.step, self.pages
        tab = tab or pages.of(step)
        visit = step.outside.shared("browser", lambda: Visit(step.run.instance))
        work, host = partial(visit.do, tab, job, self.timeout), host_of(tab.destination.url)
        try:
            if would is None:
                return step.outside.read(work, host=host)
            pages.was_rehearsed = step.run.dry
            return step.outside.act(work, would=would, host=host)
        except Refusal as refusal:
            if visit.picture:
                step.record.attach(visit.picture)
            if pages.was_rehearsed:
                raise Refusal(f"{refusal} A dry run does not click or type, which may be why.") from None
            raise
        finally:
            while tab.notes:
                step.record.note(tab.notes.pop(0))
