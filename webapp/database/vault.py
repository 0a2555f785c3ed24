"""The access token and the user's secrets, in an owner-only file apart from the database and its backups."""

import base64
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import msgspec

from webapp.database import folder, processes
from webapp.errors import NotFound, Refusal

FILE = "secrets.json"
GENERAL = ""  # in place of an instance's name, for the secrets of every instance


def _random_token() -> str:
    return base64.urlsafe_b64encode(os.urandom(24)).decode()


class Vault(msgspec.Struct, eq=False):
    token: str = msgspec.field(default_factory=_random_token)
    webhook_key: str = msgspec.field(default_factory=_random_token)
    secrets: dict[str, dict[str, str]] = {}  # by instance, then by name

    def secrets_for(self, instance: str) -> dict[str, str]:
        return self.secrets.get(GENERAL, {}) | self.secrets.get(instance, {})


def exists() -> bool:
    return folder.path(FILE).exists()


def create() -> None:
    if not exists():
        with _editing():
            pass


def read() -> Vault:
    """The same object until the file changes. Another process's change shows within a millisecond."""
    return _load(*_version(folder.path(FILE), time.perf_counter_ns() // 1_000_000))


@lru_cache(1)
def _version(path: Path, millisecond: int) -> tuple[object, ...]:
    """A short run asks six times, and that many looks at the disk would be a twentieth of it."""
    status = path.stat()
    return path, status.st_ino, status.st_mtime_ns, status.st_size


@lru_cache(1)
def _load(*version: object) -> Vault:
    return _decode()


def _decode() -> Vault:
    try:
        return msgspec.json.decode(folder.path(FILE).read_bytes(), type=Vault)
    except msgspec.DecodeError as error:
        raise Refusal(
            f"{folder.path(FILE)} is damaged ({error}). Mend it, or delete it to start without secrets."
        ) from None


@contextmanager
def _editing() -> Iterator[Vault]:
    with processes.file_lock("vault"):
        vault = _decode() if exists() else Vault()
        yield vault
        folder.write_private(FILE, msgspec.json.encode(vault))
        _version.cache_clear()
        _load.cache_clear()


def no_secret(name: str) -> Refusal:
    return Refusal(f"There is no secret named {name}. Add it under Settings → Secrets.")


def set_secret(name: str, value: str, instance: str = GENERAL) -> None:
    if not re.fullmatch(r"[\w.-]{1,100}", name):
        raise Refusal(f"“{name}” cannot name a secret. Use up to 100 letters, digits, dots, dashes and underscores.")
    if not value:
        raise Refusal(f"The secret {name} needs a value.")
    with _editing() as vault:
        vault.secrets.setdefault(instance, {})[name] = value


def delete_secret(name: str, instance: str = GENERAL) -> None:
    with _editing() as vault:
        if vault.secrets.get(instance, {}).pop(name, None) is None:
            raise NotFound(f"There is no secret named “{name}”.")


def delete_secrets_of(instance: str) -> None:
    with _editing() as vault:
        vault.secrets.pop(instance, None)


def reset_token() -> str:
    with _editing() as vault:
        vault.token = _random_token()
    return vault.token
