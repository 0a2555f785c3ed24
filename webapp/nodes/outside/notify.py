from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from webapp.engine.node import OutsideNode, Touch
from webapp.engine.settings import LongText, Text
from webapp.engine.step import Step
from webapp.errors import Refusal
from webapp.nodes.outside.delivery import EXAMPLE, checked_destination, deliver, service_of
from webapp.nodes.outside.url import join_url
from webapp.values import as_text, to_pretty_json

INBOX = "inbox"


class Destination(Text):
    widget = "destination"

    def join(self, literals: Sequence[str], values: Sequence[Any]) -> str:
        return join_url(literals, values, has_host=False)

    def convert(self, value: Any) -> str:
        text = as_text(value).strip()
        if not text:
            raise Refusal("it is empty. Check the names in the expression.")
        return INBOX if text.lower() == INBOX else checked_destination(text)


class Notify(OutsideNode):
    type = "notify"
    title = "Notify"
    rank = 1
    icon = "bell"
    keywords = "email mail message send alert sms push"
    hint = "Tell someone: in the inbox, on the desktop, or by mail, Telegram, Slack, ntfy and many more."
    gives = "Its input, once the message is delivered."

    to = Destination(
        "Send to",
        f"inbox, desktop, or a service's Apprise URL, {EXAMPLE}. Keep one with a password in a secret.",
        default=INBOX,
        placeholder=INBOX,
    )
    heading = Text("Title", key="title", placeholder="{{ input.title }}")
    message = LongText("Message", "With no title and no message, the item itself is sent.")

    def summary(self) -> str:
        return f"To {self._destination()}"

    def touches(self) -> Iterable[Touch]:
        return [Touch("notification", self._destination())]

    def _destination(self) -> str:
        return INBOX if self.fixed("to") == INBOX else service_of(as_text(self.typed("to")))

    def each(self, step: Step) -> None:
        to, title, message = self.to, self.heading, self.message
        if not (title.strip() or message.strip()):
            message = to_pretty_json(step.input)
        if to == INBOX:
            step.outside.tell_owner(title, message)
        else:
            would = {"to": service_of(to), "title": title, "message": message}
            step.outside.act(partial(deliver, to, title, message), would=would, host=service_of(to))
        step.pass_on()
