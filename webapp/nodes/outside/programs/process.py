"""Starts and kills one program, on each system."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from webapp.errors import Refusal
from webapp.values import quoted

Process = subprocess.Popen[bytes]

_DYING_SECONDS = 1


def start(arguments: Sequence[str], folder: str, variables: Mapping[str, str]) -> Process:
    name = quoted(arguments[0])
    environment = {**os.environ, **variables}
    try:
        directory = Path(folder).expanduser().absolute()
        if not directory.is_dir():
            raise Refusal(f"There is no folder {quoted(folder)} to run {name} in.")
        program = os.path.expanduser(arguments[0])  # noqa: PTH111 - a Path would drop a leading ./
        is_path = "/" in program or os.sep in program
        found = str(directory / program) if is_path else shutil.which(program, path=environment.get("PATH"))
        if not found or not Path(found).exists():
            fix = "Give each argument by itself: there is no shell." if " " in program else "Is it installed?"
            raise Refusal(f"The program {name} was not found. {fix}")
        _refuse_batch_syntax(found, arguments[1:])
        return subprocess.Popen(
            [found, *arguments[1:]],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=directory,
            env=environment,
            start_new_session=True,  # so that what it starts can be killed with it
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        raise Refusal(f"{name} could not be started: {error.strerror}.") from None
    except (ValueError, RuntimeError) as error:
        raise Refusal(f"{name} could not be started: {str(error).rstrip('.')}.") from None


def _refuse_batch_syntax(program: str, arguments: Sequence[str]) -> None:
    """Windows hands a batch file's arguments to its shell, and no quoting makes them safe there."""
    if program.lower().rstrip(". ").endswith((".bat", ".cmd")) and re.search(r'[&|<>^%!"\r\n]', "".join(arguments)):
        raise Refusal('A batch file would read & | < > ^ % ! or " in an argument as a command. Send it as input.')


def kill(process: Process) -> None:
    """With everything that it started."""
    if sys.platform == "win32":
        command = ["taskkill", "/F", "/T", "/PID", str(process.pid)]
        subprocess.run(command, capture_output=True, creationflags=subprocess.CREATE_NO_WINDOW)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    with suppress(subprocess.TimeoutExpired):
        process.wait(_DYING_SECONDS)


@contextmanager
def tethered(process: Process) -> Iterator[None]:
    """Meanwhile, the program and what it started die with Scrubjay, however that ends. Windows has no such shell."""
    if sys.platform == "win32":
        yield
        return
    # It waits on a pipe that only this process holds, and that the system therefore closes.
    command = ["/bin/sh", "-c", f"read _; kill -s KILL -- -{process.pid}"]
    try:
        watcher = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
        )
    except OSError as error:
        raise Refusal(f"The program was stopped, as /bin/sh could not watch over it: {error.strerror}.") from None
    with watcher:
        try:
            yield
        finally:
            watcher.kill()
