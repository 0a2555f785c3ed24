from webapp.engine.node import Node, Trait
from webapp.engine.settings import Choice, Text
from webapp.engine.step import Step
from webapp.values import as_text


class Stop(Node):
    type = "stop"
    title = "Stop"
    group = "logic"
    rank = 12
    icon = "octagon"
    hint = "End the run here, with a result and a message."
    gives = "Nothing. Its input is the run's output."
    ports = ()
    can_fail = False

    status = Choice(
        "Result", {"success": "Success", "failure": "Failure"}, "Skipping work that is done already is a success."
    )
    message = Text("Message", "Shown with the run.")

    def traits(self) -> Trait:
        return Trait.WHOLE

    def summary(self) -> str:
        return as_text(self.typed("message")) or self.status.capitalize()

    def run(self, step: Step) -> None:
        message, failed = step.evaluate(Stop.message), self.status == "failure"
        step.end(message or (f"Stopped at “{self.spec.name}”." if failed else ""), failed=failed)
