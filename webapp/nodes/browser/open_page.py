from collections.abc import Iterable
from functools import partial

from webapp.engine.node import Touch
from webapp.engine.settings import Duration, Flag
from webapp.engine.step import Step
from webapp.nodes.browser.base import TARGET_HELP, BrowserNode, Target
from webapp.nodes.outside.url import Url, host_of, shown


class OpenPage(BrowserNode):
    type = "open-page"
    title = "Open Page"
    rank = 1
    icon = "app-window"
    hint = "Load a page in a real browser. For one that needs JavaScript or a sign-in; otherwise HTTP is quicker."
    gives = "{url, title, html}. The page stays open for the browser nodes after it."

    url = Url("Address", required=True, placeholder="https://example.com/account")
    wait_for = Target("Wait for", f"Something that shows that the page is ready. {TARGET_HELP}")
    any_status = Flag(
        "Accept error answers",
        "Go on even if the site answers this, or a later click, with a status such as 404.",
        more=True,
    )
    timeout = Duration("Wait at most", "How long the page may take.", default=30, least=0.1, most=3600, more=True)

    def summary(self) -> str:
        return shown(self.typed("url"))

    def touches(self) -> Iterable[Touch]:
        return [Touch("host", f"{host_of(self.typed('url'))}, in a browser that has your sign-ins")]

    def each(self, step: Step) -> None:
        from webapp.nodes.browser.driving import jobs
        from webapp.nodes.browser.driving.tab import Destination, Tab

        tab = Tab(Destination(self.url, self.timeout, self.any_status))
        page = self.on_page(partial(jobs.contents, wait_for=self.wait_for, seconds=self.timeout), tab=tab)
        self.pages.give(step, tab, page)
