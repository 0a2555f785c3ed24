"""What the proofs share. `PROOFS=long pytest tests/proofs` runs them at full size."""

import multiprocessing
import os
import resource
import sqlite3
import sys
from contextlib import closing

from webapp import service
from webapp.values import MIB

IS_LONG = os.environ.get("PROOFS") == "long"

# Forked from a process that has imported Scrubjay and opened nothing, so that each starts in milliseconds.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(["webapp.cli", "filelock", "urllib3", "pytest"])


def sized(quick, long):
    return long if IS_LONG else quick


def exit_code_of(function, *arguments, seconds=120):
    """Calls it in a process of its own."""
    process = _processes.Process(target=function, args=arguments)
    process.start()
    process.join(seconds)
    if process.is_alive():
        process.kill()
        process.join()
        raise AssertionError(f"It was still at work after {seconds} s.")
    return process.exitcode


def capped(function, data, *arguments, seconds=30, mib=1024):
    """Calls it on the data folder with so much processor time and memory. Its assertions count as the test's."""
    code = exit_code_of(_under_caps, function, data, arguments, seconds, mib, seconds=seconds * 10)
    assert code == 0, "It passed its cap, or failed as its output says."


def _under_caps(function, data, arguments, seconds, mib):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    if sys.platform == "linux":  # macOS has no such cap
        resource.setrlimit(resource.RLIMIT_DATA, (mib * MIB, mib * MIB))
    service.prepare(data)
    function(*arguments)


def assert_sound(data):
    with closing(sqlite3.connect(data / "scrubjay.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        counted = "SELECT total(entries), total(bytes) FROM owner EXCEPT SELECT count(*), total(size) FROM entry"
        assert not database.execute(counted).fetchall()
