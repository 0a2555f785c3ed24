import sys

import pytest

from webapp import children


@pytest.mark.parametrize("original", ["/opt/lib", None])
def test_the_executables_libraries_are_kept_from_other_programs(monkeypatch, original):
    monkeypatch.setenv("LD_LIBRARY_PATH", "/bundle")
    monkeypatch.setenv("_PYI_ARCHIVE_FILE", "/bundle/scrubjay")
    if original:
        monkeypatch.setenv("LD_LIBRARY_PATH_ORIG", original)
    assert children.environment()["LD_LIBRARY_PATH"] == "/bundle"
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert children.environment().get("LD_LIBRARY_PATH") == original
    assert "_PYI_ARCHIVE_FILE" not in children.environment()
