"""Run rule 8: another workflow, run as part of this run."""

from webapp.engine import workflows
from webapp.engine.flow import Flow
from webapp.engine.lineage import Item
from webapp.engine.step import Step
from webapp.engine.variables import as_declared
from webapp.errors import Refusal
from webapp.values import Object


class SubFlow:
    """One called workflow, for all the items of one step."""

    def __init__(self, step: Step, name: str) -> None:
        self._step = step
        self._plan = workflows.find(name).plan
        self._last: Flow | None = None
        try:
            self._plan.refuse_if_broken()
        except Refusal as refusal:
            raise Refusal(f"“{self._plan.name}” has a problem. {refusal}") from None

    def call(self, inputs: Object) -> None:
        """Runs it for the step's current item, and gives its output as that item's descendants."""
        step, plan, item = self._step, self._plan, self._step.item
        flow = self._last = Flow(step.run, plan, step.flow.depth + 1, self._last.sandbox if self._last else None)
        for name in inputs.keys() & plan.variables.keys():
            flow.variables[name] = as_declared(plan.document, name, inputs[name])
        flow.execute(plan.default_trigger(), [Item(inputs, None, item.hold)])
        step.resume()
        if flow.was_cut_short:
            step.cut(flow.output)
        else:
            step.send([Item(given.value, item.ancestors, given.hold) for given in flow.output])
        flow.release(flow.output)
        if flow.has_failed:
            step.fail(item, Refusal(f"In “{plan.name}”, {flow.message}"), comes_again=not flow.was_cut_short)
