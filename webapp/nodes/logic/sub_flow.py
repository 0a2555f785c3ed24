from collections.abc import Iterable

from webapp.engine.node import Node, Problem, Touch, Trait
from webapp.engine.settings import Fields, PlainText
from webapp.engine.step import Step
from webapp.engine.sub_flows import SubFlow
from webapp.engine.survey import Survey
from webapp.errors import did_you_mean


class CallSubFlow(Node):
    type = "sub-flow"
    title = "Sub Flow"
    group = "logic"
    rank = 10
    icon = "workflow"
    hint = "Run another workflow for each item, as part of this run."
    gives = "That workflow's output."

    workflow = PlainText("Workflow", "Its name.", required=True, suggest="workflows")
    inputs = Fields("Inputs", "They set its variables of the same names, and together are its trigger's item.")

    def traits(self) -> Trait:
        return Trait.READS | Trait.WRITES  # for all that can be known here

    def summary(self) -> str:
        return self.workflow

    def touches(self) -> Iterable[Touch]:
        yield Touch("workflow", self.workflow)

    def warnings(self, survey: Survey) -> Iterable[Problem]:
        names = [plan.name for plan in [survey.plan, *survey.others]]
        if self.workflow not in names:
            advice = did_you_mean(self.workflow, names) or " Create or import it, or choose another."
            yield self.warning("unknown-workflow", f"No workflow is named “{self.workflow}”.{advice}")

    def run(self, step: Step) -> None:
        called = SubFlow(step, self.workflow)
        step.for_each(lambda step: called.call(step.evaluate(CallSubFlow.inputs)))
