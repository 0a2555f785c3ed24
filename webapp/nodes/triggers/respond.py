from webapp.engine.node import Node, Trait
from webapp.engine.settings import Headers, Number, Value
from webapp.engine.step import Step
from webapp.values import UNDEFINED, as_text


class Respond(Node):
    type = "respond"
    title = "Respond"
    group = "triggers"
    rank = 9
    icon = "reply"
    keywords = "reply answer response"
    hint = "Answer a webhook's caller now, with a status and body of your own."

    status = Number("Status", default=200, least=200, most=599, whole=True)
    body = Value("Body", "Text is sent as text, anything else as JSON. Left out, it is the item.", default=UNDEFINED)
    headers = Headers("Headers", more=True)

    def traits(self) -> Trait:
        return Trait.OUTSIDE

    def summary(self) -> str:
        return as_text(self.typed("status"))

    def each(self, step: Step) -> None:
        if step.index == 0:
            body = self.body if self.has("body") else step.input
            answer = {"status": self.status, "headers": self.headers, "body": "" if body is UNDEFINED else body}
            if not step.outside.reply(answer):
                step.record.note(
                    "Nobody was waiting: no webhook started this run, or its caller had an answer already."
                )
        step.pass_on()
