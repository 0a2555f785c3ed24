import plistlib
import re
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from webapp.errors import Refusal
from webapp.service import autostart, prepare


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "home")
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def registry(monkeypatch):
    values = {}

    def query(key, name):
        if name not in values:
            raise FileNotFoundError
        return values[name], 1

    winreg = SimpleNamespace(
        HKEY_CURRENT_USER=0,
        REG_SZ=1,
        CreateKey=lambda root, key: nullcontext(key),
        QueryValueEx=query,
        SetValueEx=lambda key, name, reserved, type, value: values.update({name: value}),
        DeleteValue=lambda key, name: values.pop(name),
    )
    monkeypatch.setitem(sys.modules, "winreg", winreg)
    return values


@pytest.fixture
def on(monkeypatch):
    def pretend(platform, executable=sys.executable, **more):
        monkeypatch.setattr(autostart, "sys", SimpleNamespace(platform=platform, executable=executable, **more))

    return pretend


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_it_is_switched_on_and_off_for_this_data_folder_alone(on, platform, reopen, tmp_path):
    on(platform)
    autostart.set_enabled(False)
    assert not autostart.is_enabled()
    autostart.set_enabled(True)

    prepare(tmp_path / "other")
    assert not autostart.is_enabled()
    autostart.set_enabled(False)

    reopen()
    assert autostart.is_enabled()
    autostart.set_enabled(False)
    assert not autostart.is_enabled()


def test_on_linux_the_entry_is_a_command_that_works_whatever_the_folder_is_called(on, home, tmp_path):
    on("linux")
    prepare(data := tmp_path / '100% "mine" $HOME \\ `x`')
    autostart.set_enabled(True)
    value = re.search("^Exec=(.*)", (home / ".config/autostart/scrubjay.desktop").read_text(), re.MULTILINE)[1]
    quoted = re.findall(r'"((?:\\.|[^"\\$`])*)"(?: |$)', value.replace("\\\\", "\\"))
    command = [re.sub(r"\\(.)", r"\1", argument).replace("%%", "%") for argument in quoted]

    assert command[-4:] == ["serve", "--no-browser", "--data-dir", str(data)]
    assert subprocess.run([*command, "--help"], cwd=home, capture_output=True).returncode == 0


def test_on_macos_the_executable_is_a_launch_agent(on, home, data):
    on("darwin", "/Applications/scrubjay", frozen=True)
    autostart.set_enabled(True)
    agent = plistlib.loads((home / "Library/LaunchAgents/local.scrubjay.plist").read_bytes())
    assert agent["ProgramArguments"] == ["/Applications/scrubjay", "serve", "--no-browser", "--data-dir", str(data)]
    assert agent["RunAtLoad"]


def test_on_windows_python_starts_without_a_window(on, registry, tmp_path):
    (folder := tmp_path / "My Python").mkdir()
    (folder / "pythonw.exe").touch()
    on("win32", str(folder / "python.exe"))
    autostart.set_enabled(True)
    assert registry["Scrubjay"].startswith(f'"{folder / "pythonw.exe"}" ')


def test_an_entry_that_cannot_be_written_is_a_refusal(on, home):
    on("linux")
    home.touch()
    with pytest.raises(Refusal, match="Start at login cannot be changed"):
        autostart.set_enabled(True)
