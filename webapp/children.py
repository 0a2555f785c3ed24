"""What other programs are started with."""

import os
import sys

_LIBRARY_PATHS = ("LD_LIBRARY_PATH", "LIBPATH")


def environment() -> dict[str, str]:
    """The user's own environment. Pass it as `env` to every child process.

    The executable points the loader at the libraries that it carries, with which the system's programs may not start.
    """
    variables = dict(os.environ)
    if getattr(sys, "frozen", False):
        for name in _LIBRARY_PATHS:
            variables.pop(name, None)
            if original := variables.pop(f"{name}_ORIG", None):
                variables[name] = original
    # With these, a Scrubjay started by the child would take itself for a part of this one.
    return {name: value for name, value in variables.items() if not name.startswith("_PYI_")}
