from webapp.engine.node import Node, Trait
from webapp.engine.settings import Duration
from webapp.engine.step import Step
from webapp.values import as_text, is_number


class Wait(Node):
    type = "wait"
    title = "Wait"
    group = "logic"
    rank = 11
    icon = "hourglass"
    keywords = "delay sleep pause"
    hint = "Pause the run for a while."
    gives = "Its input, once the longest wait of any item is over."

    seconds = Duration(
        "Wait for", "Seconds, or text such as 5m. The items wait together.", required=True, placeholder="10s"
    )

    def traits(self) -> Trait:
        return Trait.OUTSIDE

    def summary(self) -> str:
        seconds = self.typed("seconds")
        return f"{as_text(seconds)} s" if is_number(seconds) else as_text(seconds)

    def run(self, step: Step) -> None:
        items, seconds = step.evaluated(Wait.seconds)
        step.outside.wait(max(seconds, default=0))
        step.send(items)
