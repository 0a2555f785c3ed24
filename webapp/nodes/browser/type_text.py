from functools import partial

from webapp.database.masking import mask
from webapp.engine.settings import Flag, Text
from webapp.engine.step import Step
from webapp.nodes.browser.base import TARGET_HELP, BrowserNode, Target


class TypeText(BrowserNode):
    type = "type-text"
    title = "Type"
    rank = 4
    icon = "text-cursor-input"
    hint = "Fill in a field, or choose from a list, on the open page."

    target = Target("Field", TARGET_HELP, required=True, placeholder="Email")
    text = Text("Text", "It replaces what is there. Keep a password as a secret, and write {{ secrets.NAME }}.")
    enter = Flag("Then press Enter")

    def each(self, step: Step) -> None:
        from webapp.nodes.browser.driving import jobs

        target, text = self.target, self.text
        is_secret = mask(text) != text
        job = partial(jobs.fill, target=target, text=text, hide=is_secret, enter=self.enter, seconds=self.timeout)
        self.on_page(job, would={"type": text, "into": target})
        step.pass_on()
