"""Where the executable starts.

A one-file executable unpacks its files at every start, but reads its Python modules in place. So build.spec packs each
library's files as modules, and they are unpacked here when that library is first imported.
"""

import importlib
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

PARCELS = "scrubjay_parcels"  # the module whose COUNTS say how many pieces each library has

_TOUCH_SECONDS = 3_600


class Unpacker:
    """An import finder that finds nothing. Python asks one finder at a time, so it needs no lock of its own."""

    def __init__(self, root: Path, counts: dict[str, int]) -> None:
        self._root = root
        self._packed = dict(counts)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in self._packed:
            for number in range(self._packed[name]):
                self._unpack(f"{PARCELS}_{name}_{number}")
            del self._packed[name]
            importlib.invalidate_caches()

    def _unpack(self, module: str) -> None:
        for name, offset, is_program, content in importlib.import_module(module).PIECES:
            file = self._root / name
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("ab" if offset else "wb") as opened:
                opened.write(content)
            if is_program:
                file.chmod(0o700)
        del sys.modules[module]


def keep_fresh(root: Path) -> None:
    """macOS and systemd delete temporary files that have lain unused for some days, and the app runs for months."""
    while True:
        time.sleep(_TOUCH_SECONDS)
        for path in (root, *root.rglob("*")):
            with suppress(OSError):
                os.utime(path)


def restore_environment() -> None:
    """Gives children the user's own. The system's programs may not start with the libraries that are carried here."""
    for name in ("LD_LIBRARY_PATH", "LIBPATH"):  # the loader has read them by now
        os.environ.pop(name, None)
        if original := os.environ.pop(f"{name}_ORIG", None):
            os.environ[name] = original
    for name in [name for name in os.environ if name.startswith("_PYI_")]:
        del os.environ[name]  # or a Scrubjay started by a child would take itself for a part of this one


if __name__ == "__main__":
    unpacked = Path(vars(sys)["_MEIPASS"])
    sys.meta_path.insert(0, Unpacker(unpacked, importlib.import_module(PARCELS).COUNTS))
    threading.Thread(target=keep_fresh, args=(unpacked,), daemon=True).start()

    restore_environment()
    if sys.platform == "win32":
        import ctypes

        # Children inherit the DLL folder that the bootloader set, but not one that is added like this.
        os.add_dll_directory(str(unpacked))
        ctypes.windll.kernel32.SetDllDirectoryW(None)

    from webapp.cli import main

    main()
