from functools import partial

from webapp.engine.step import Step
from webapp.nodes.browser.base import TARGET_HELP, BrowserNode, Target


class Click(BrowserNode):
    type = "click"
    title = "Click"
    rank = 3
    icon = "mouse-pointer-click"
    hint = "Press a button, follow a link or tick a box on the open page."
    gives = "Its input, once the requests that the click started have ended."

    target = Target("Click on", TARGET_HELP, required=True, placeholder="Collect")

    def each(self, step: Step) -> None:
        from webapp.nodes.browser.driving import jobs

        self.on_page(partial(jobs.click, target=self.target, seconds=self.timeout), would={"click": self.target})
        step.pass_on()
