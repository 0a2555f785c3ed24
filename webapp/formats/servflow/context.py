"""The nodes' names, and the expressions by which one step reads the request and the results of others."""

from collections import defaultdict
from collections.abc import Callable

from webapp.engine.document import camel_case
from webapp.engine.graph import reachable
from webapp.engine.workflows import MAX_BYTES, MAX_NAME
from webapp.errors import Refusal
from webapp.formats.servflow.configuration import StepId
from webapp.formats.servflow.javascript import Js, named

REQUEST: StepId = ("", "Request")
PARAMETERS: StepId = ("", "Parameters")

Reading = Callable[[Js], Js]  # from the item that an action's node gives to the action's raw result


class Names:
    """No two steps get names that are one under `outputs`, not even steps that the file only mentions."""

    def __init__(self) -> None:
        self._names: dict[StepId, str] = {}
        self._outputs: dict[StepId, Js] = {}
        self._taken = {""}
        self._copies: defaultdict[str, int] = defaultdict(int)

    def of(self, step: StepId) -> str:
        if step not in self._names:
            name = stem = step[1].strip()[: MAX_NAME - 10]
            while camel_case(name) in self._taken:
                self._copies[camel_case(stem)] += 1
                name = f"{stem} {self._copies[camel_case(stem)] + 1}".strip()
            self._taken.add(camel_case(name))
            self._names[step], self._outputs[step] = name, named("outputs", camel_case(name))
        return self._names[step]

    def output(self, step: StepId) -> Js:
        self.of(step)
        return self._outputs[step]


class FileContext:
    def __init__(self) -> None:
        self.names = Names()
        self.readings: dict[str, Reading] = {}  # by action, in file order
        self.sources: defaultdict[StepId, set[StepId]] = defaultdict(set)
        self.can_fail: list[StepId] = []  # the nodes whose error port is wired
        self.parameters: dict[str, None] = {}  # those that templates ask for, in order
        self.lacking: defaultdict[StepId, dict[str, None]] = defaultdict(dict)  # the actions that a step reads in vain
        self.step = REQUEST  # the one being converted
        self._room = MAX_BYTES

    @property
    def request(self) -> Js:
        return self.names.output(REQUEST)

    def param(self, name: str) -> Js:
        self.parameters[name] = None
        return named(self.names.output(PARAMETERS).code, name)._replace(kind="text")

    def result(self, action: str) -> Js:
        # Counted as it is written, since a short name in the file can stand for a long expression.
        result = self._result(action)
        self._room -= len(result.code)
        if self._room < 0:
            raise Refusal("As a workflow, the file would be larger than the limit of 5 MiB. Split it.")
        return result

    def _result(self, action: str) -> Js:
        if action == "error" and action not in self.readings:
            errors = (self.names.output(step).member("error").code for step in reversed(self.can_fail))
            return Js(" ?? ".join([*errors, '""']), "text", True)
        if action not in self.readings:
            self.lacking[self.step][action] = None
        # One that the file lacks reads as a node of that name would, so that it can be added in the editor.
        return self.readings.get(action, plain_value)(self.names.output(("action", action)))

    def earlier_results(self) -> dict[str, Js]:
        before = reachable([self.step], self.sources.__getitem__)
        results = {action: self.result(action) for action in self.readings if ("action", action) in before}
        return results | {"error": self.result("error")} if before.intersection(self.can_fail) else results


def plain_value(item: Js) -> Js:
    return item.member("value")
