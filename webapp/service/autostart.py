"""Starting the app when its owner logs in. Nothing is stored: the system's own entry is the setting."""

import importlib
import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from webapp.database import folder
from webapp.errors import Refusal


class _Entry(Protocol):
    def holds(self, command: list[str]) -> bool: ...

    def write(self, command: list[str]) -> None: ...

    def remove(self) -> None: ...


def is_enabled() -> bool:
    """False too if the entry is for another data folder, or for a program that has since moved."""
    try:
        return _entry(sys.platform).holds(_command())
    except OSError:
        return False


def set_enabled(enabled: bool) -> None:
    try:
        if enabled:
            _entry(sys.platform).write(_command())
        elif is_enabled():
            _entry(sys.platform).remove()
    except OSError as error:
        raise Refusal(f"Start at login cannot be changed: {error}.") from None


def _command() -> list[str]:
    program = Path(sys.executable)
    arguments = ["serve", "--no-browser", "--data-dir", str(folder.path())]
    if getattr(sys, "frozen", False):
        return [str(program), *arguments]
    windowless = program.with_name("pythonw.exe")
    # -P: a folder named webapp in the home folder must not be taken for the program.
    return [str(windowless if windowless.exists() else program), "-P", "-m", "webapp", *arguments]


def _entry(platform: str) -> _Entry:
    if platform == "win32":
        return _RunKey()
    if platform == "darwin":
        return _File(Path.home() / "Library" / "LaunchAgents" / "local.scrubjay.plist", _launch_agent)
    return _File(
        Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "autostart", "scrubjay.desktop"),
        _desktop_entry,
    )


class _File:
    def __init__(self, path: Path, content: Callable[[list[str]], bytes]) -> None:
        self._path, self._content = path, content

    def holds(self, command: list[str]) -> bool:
        return self._path.read_bytes() == self._content(command)

    def write(self, command: list[str]) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.write_bytes(self._content(command))

    def remove(self) -> None:
        self._path.unlink()


def _launch_agent(command: list[str]) -> bytes:
    import plistlib

    return plistlib.dumps({"Label": "local.scrubjay", "ProgramArguments": command, "RunAtLoad": True})


def _desktop_entry(command: list[str]) -> bytes:
    """The Desktop Entry Specification unescapes twice: the value as a whole, and then each quoted argument."""
    line = " ".join('"' + re.sub(r'["`$\\]', r"\\\g<0>", argument).replace("%", "%%") + '"' for argument in command)
    value = line.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r")
    return os.fsencode(f"[Desktop Entry]\nType=Application\nName=Scrubjay\nExec={value}\nTerminal=false\n")


class _RunKey:
    """A value under the user's Run key in the Windows registry."""

    _KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
    _NAME = "Scrubjay"

    def __init__(self) -> None:
        self._registry = importlib.import_module("winreg")

    def holds(self, command: list[str]) -> bool:
        with self._open() as key:
            return bool(self._registry.QueryValueEx(key, self._NAME)[0] == subprocess.list2cmdline(command))

    def write(self, command: list[str]) -> None:
        line = subprocess.list2cmdline(command)
        if len(line) > 260:
            raise Refusal("Windows starts no command longer than 260 characters. Move Scrubjay to a shorter path.")
        with self._open() as key:
            self._registry.SetValueEx(key, self._NAME, 0, self._registry.REG_SZ, line)

    def remove(self) -> None:
        with self._open() as key:
            self._registry.DeleteValue(key, self._NAME)

    def _open(self) -> Any:
        return self._registry.CreateKey(self._registry.HKEY_CURRENT_USER, self._KEY)
