from collections.abc import Iterable

from webapp.engine import instances
from webapp.engine.node import Node, Trait
from webapp.engine.settings import Choice, Value, VariableName
from webapp.engine.step import Step
from webapp.values import as_text


class Variable(Node):
    type = "variable"
    title = "Variable"
    group = "logic"
    rank = 9
    icon = "variable"
    hint = "Name a value for the rest of this run, or keep a fact about the instance."

    name = VariableName("Name", required=True, suggest="variables")
    value = Value("Value")
    scope = Choice(
        "Scope",
        {"run": "This run", "instance": "This instance"},
        "Read a run's variable by its name, and an instance's as instance.variables.name.",
    )

    def traits(self) -> Trait:
        return Trait.WRITES if self.scope == "instance" else Trait.NONE

    def summary(self) -> str:
        return f"{self.name} = {as_text(self.typed('value'))}" if self.name else ""

    def variables_written(self) -> Iterable[str]:
        return [self.name] if self.scope == "run" else []

    def each(self, step: Step) -> None:
        # Evaluated afresh for each item, which may build on what the one before it set.
        if self.scope == "run":
            step.set_variable(self.name, step.evaluate(Variable.value))
        else:
            variables = step.run.memory.collection(instances.variables_address(step.run.instance))
            variables.set(self.name, step.evaluate(Variable.value))
        step.pass_on()
