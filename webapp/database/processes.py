"""Which processes are using the data folder. Each holds a file lock, which the system frees however it dies."""

import os
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from webapp.database import folder
from webapp.errors import Refusal

if TYPE_CHECKING:
    from filelock import BaseFileLock


class App(msgspec.Struct):
    """The app that was last launched on this folder."""

    process: str = ""
    port: int = 0


_guard = threading.RLock()
_own: "tuple[str, BaseFileLock] | None" = None
_session = ""


def file_lock(name: str) -> "BaseFileLock":
    from filelock import FileLock

    return FileLock(folder.path("locks", name), thread_local=False)


def try_to_lock(lock: "BaseFileLock") -> bool:
    try:
        lock.acquire(blocking=False)
    except TimeoutError:
        return False
    except OSError as error:
        raise Refusal(f"{lock.lock_file} cannot be written: {error.strerror}.") from None
    return True


def own() -> str:
    """This process's ID."""
    global _own
    with _guard:
        if _own is None:
            process = os.urandom(8).hex()
            lock = file_lock(f"process-{process}")
            try_to_lock(lock)  # nobody else knows its name yet
            _own = process, lock
        return _own[0]


def is_alive(process: str) -> bool:
    if _own and process == _own[0]:
        return True
    path = folder.path("locks", f"process-{process}")
    if not path.exists():
        return False
    lock = file_lock(path.name)
    if not try_to_lock(lock):
        return True
    lock.release()
    path.unlink(missing_ok=True)
    return False


def sweep() -> None:
    """Removes the lock files of processes that are gone."""
    for path in folder.path("locks").glob("process-*"):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > 60:  # a newer one may be just about to be locked
                is_alive(path.name.removeprefix("process-"))


def last_app() -> App:
    try:
        return msgspec.json.decode(folder.path("app.json").read_bytes(), type=App)
    except (FileNotFoundError, msgspec.DecodeError):
        return App()


def become_app(port: int) -> None:
    global _session
    _session = own()
    folder.write_private("app.json", msgspec.json.encode(App(_session, port)))


def session() -> str:
    """What `session` entries belong to: the running app, or else this process."""
    global _session
    if not _session:
        app = last_app().process
        _session = app if is_alive(app) else own()
    return _session


def leave() -> None:
    global _own, _session
    with _guard:
        if _own:
            _own[1].release()
            folder.path("locks", f"process-{_own[0]}").unlink(missing_ok=True)
        _own, _session = None, ""
