"""Runs Scrubjay from a checkout, after setting up .venv/ if need be. All it needs is Python and pip.

python run.py [ARGUMENTS]        the app, or any other `scrubjay` command
python run.py test [ARGUMENTS]   the tests; the arguments are pytest's
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
RECIPE = ("pyproject.toml", "package-lock.json", "hatch_build.py")


def install(extra: str) -> None:
    """Does nothing while the last install still matches the recipe."""
    digest = hashlib.sha256(bytes(ROOT) + b"".join((ROOT / name).read_bytes() for name in RECIPE)).hexdigest()
    stamp = ENVIRONMENT / f"installed-{extra or 'app'}-{digest[:16]}"
    if stamp.exists() and (ROOT / "static" / "vendor").exists():
        return
    print(f"Setting up {ENVIRONMENT}. This takes a minute, and only the first time.", file=sys.stderr)
    # Filled by the system's pip, since Debian and Ubuntu ship Python without the means to give it one of its own.
    venv.create(ENVIRONMENT, symlinks=os.name != "nt")
    pip = [sys.executable, "-m", "pip", "--python", str(ENVIRONMENT), "install", "--quiet"]
    if subprocess.call([*pip, "pip", "--editable", f".[{extra}]" if extra else "."], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The set-up failed, for the reason above. Run the same command again once that is mended.")
    for earlier in ENVIRONMENT.glob(f"installed-{extra or 'app'}-*"):
        earlier.unlink()
    stamp.touch()


def become(program: str, *arguments: str) -> None:
    command = [str(PROGRAMS / program), *arguments]
    if os.name != "nt":
        os.execv(command[0], command)
    child = subprocess.Popen(command)  # Windows cannot replace a process
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the child too, which ends in its own time
    sys.exit(child.wait())


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Scrubjay needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    if sys.argv[1:2] == ["test"]:
        install("test")
        os.chdir(ROOT)
        become("pytest", "--numprocesses=auto", "--maxprocesses=8", *sys.argv[2:])
    else:
        install("")
        become("scrubjay", *sys.argv[1:])
