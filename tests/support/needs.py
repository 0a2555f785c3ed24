import os

import pytest


def need(found, what):
    """Gives what was found. Without it the test skips, except in CI, which installs everything."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return found
