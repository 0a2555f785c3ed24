import os

import pytest

from webapp.cli import frozen


@pytest.mark.parametrize("original", [{"LD_LIBRARY_PATH": "/opt/lib"}, {}])
def test_the_executables_libraries_are_kept_from_other_programs(monkeypatch, original):
    packed = {"LD_LIBRARY_PATH": "/bundle", "_PYI_ARCHIVE_FILE": "/bundle/scrubjay"}
    monkeypatch.setattr(os, "environ", packed | {f"{name}_ORIG": value for name, value in original.items()})
    frozen.restore_environment()
    assert {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"} == original
