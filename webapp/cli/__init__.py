"""The command line. Thin: parse, call, print."""

import io
import signal
import sys
import threading

from webapp.cli import backup, settings, store, workflows
from webapp.cli.command import scrubjay

__all__ = ["backup", "main", "settings", "store", "workflows"]  # importing them adds their commands

_THREAD_STACK_BYTES = 8 * 1024 * 1024  # the sandbox needs more than macOS and musl give a thread


def main() -> None:
    threading.stack_size(_THREAD_STACK_BYTES)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # as Ctrl-C: a run is cancelled, a draft removed
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    scrubjay(prog_name="scrubjay")
