from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from webapp.database.masking import mask
from webapp.engine.node import OutsideNode, Touch
from webapp.engine.settings import Duration, Fields, Flag, LongText, Text, Values
from webapp.engine.step import Step
from webapp.errors import Refusal, Transient
from webapp.values import MIB, Object, as_text, quoted

if TYPE_CHECKING:
    from webapp.nodes.outside.programs.running import Finished

_LAST_CHARACTERS = 500  # of what a failed program wrote: its reason comes last


class Arguments(Values):
    def convert(self, value: Any) -> list[Any]:
        arguments = [as_text(argument) for argument in super().convert(value)]
        if not arguments or not arguments[0].strip():
            raise Refusal("the first must name a program.")
        if any("\0" in argument for argument in arguments):
            raise Refusal("one holds a NUL character, which no program can be given. Send it as input.")
        return arguments


class Command(OutsideNode):
    type = "command"
    title = "Command"
    rank = 9
    icon = "terminal"
    keywords = "shell script program execute"
    hint = "Run a program on this computer."
    gives = "`{exitCode, stdout, stderr}`."

    arguments = Arguments(
        "Program and arguments",
        "The program first, then each argument by itself. There is no shell, so spaces and quotes need no care.",
        required=True,
    )
    stdin = LongText("Input", "Text for the program to read.")
    timeout = Duration("Timeout", "The program is stopped after this long.", default=60, least=0.001, more=True)
    folder = Text("Run in folder", "Blank means the one in which Scrubjay was started.", more=True)
    environment = Fields(
        "Environment variables", "Safer for a secret than an argument, which others can see.", more=True
    )
    any_exit_code = Flag("Accept any exit code", "For programs such as grep, where 1 is no failure.", more=True)

    def summary(self) -> str:
        typed = self.typed("arguments")
        return " ".join(map(as_text, typed)) if isinstance(typed, list) else as_text(typed)

    def touches(self) -> Iterable[Touch]:
        return [Touch("command", self.summary())]

    def each(self, step: Step) -> None:
        from webapp.nodes.outside.programs.running import Programs

        programs = step.outside.shared("programs", lambda: Programs(step.run.limits.read_mib * MIB))
        arguments, variables = self.arguments, {name: as_text(value) for name, value in self.environment.items()}
        run = partial(
            programs.run, arguments, timeout=self.timeout, stdin=self.stdin, folder=self.folder, variables=variables
        )
        would = {"arguments": arguments} | ({"stdin": self.stdin} if self.stdin else {})
        is_strict = not self.any_exit_code
        step.give(step.outside.act(lambda: _result(arguments[0], run(), is_strict), would=would))


def _result(program: str, finished: "Finished", is_strict: bool) -> Object:
    if finished.code < 0 or (finished.code and is_strict):
        how = f"was ended by signal {-finished.code}" if finished.code < 0 else f"ended with exit code {finished.code}"
        said = mask((finished.stderr.strip() or finished.stdout.strip())[-20_000:])
        said = said if len(said) <= _LAST_CHARACTERS else "…" + said[-_LAST_CHARACTERS:]
        raise Transient(f"{quoted(program)} {how}" + (f": {said}" if said else "."))
    return {"exitCode": finished.code, "stdout": finished.stdout, "stderr": finished.stderr}
