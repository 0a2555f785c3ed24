"""Keeps secrets out of exports and backups without losing data: each leaves as a placeholder, and is put back later."""

import hmac
import re
from collections.abc import Callable
from urllib.parse import quote

from webapp.database import vault
from webapp.database.masking import MASK
from webapp.database.spellings import spellings_in, spellings_of
from webapp.values import from_json, to_json

_ENCODED = ":encoded"  # a name cannot tell which encoding it was, so only the signature opens these
_PLACEHOLDER = re.compile(rf"{MASK}\((?P<label>[\w.%~@-]+(?:{_ENCODED})?):(?P<signature>[0-9a-f]{{16}})\)")
_AS_NUMBER = f"{MASK}number"  # before a placeholder, where the secret was a JSON number and not text
_JSON_SCALAR = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[-+.\deE]+')
_WHOLE_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)")


class Seal:
    """A placeholder names the secret, and is signed with this data folder's key."""

    def __init__(self, *, trust_names: bool = False) -> None:
        """Only a placeholder made here is opened, so that a file cannot ask for a secret, unless `trust_names`."""
        kept = vault.read() if vault.exists() else vault.Vault()
        self._secrets = spellings_in(kept)
        self._placeholders: dict[str, str] = {}
        self._by_signature: dict[str, str] = {}
        self._by_label: dict[str, str] = {}
        self.unopened: set[str] = set()  # names of the secrets that could not be put back
        for instance, secrets in kept.secrets.items():
            for name, secret in secrets.items():
                label = f"{name}@{quote(instance, safe='')}".removesuffix("@")
                if trust_names:
                    self._by_label[label] = secret
                for spelling in spellings_of(secret):
                    signature = hmac.new(kept.webhook_key.encode(), f"seal {spelling}".encode(), "sha256").hexdigest()
                    self._by_signature[signature[:16]] = spelling
                    form = "" if spelling == secret else _ENCODED
                    self._placeholders[spelling] = f"{MASK}({label}{form}:{signature[:16]})"

    @property
    def has_secrets(self) -> bool:
        return self._secrets is not None

    def close(self, text: str) -> str:
        return self._secrets.replaced(text, self._placeholders.__getitem__) if self._secrets else text

    def open(self, text: str) -> str:
        return _PLACEHOLDER.sub(self._spelling, text) if MASK in text else text

    def close_json(self, text: str) -> str:
        """Gives valid JSON, whatever a secret looks like."""
        return _each_scalar(text, self._close_scalar) if self._secrets and self._secrets.are_in(text) else text

    def open_json(self, text: str) -> str:
        return _each_scalar(text, self._open_scalar) if MASK in text else text

    def _close_scalar(self, scalar: str) -> str:
        if scalar.startswith('"'):
            return to_json(self.close(from_json(scalar)))
        if scalar in self._placeholders and _WHOLE_NUMBER.fullmatch(scalar):
            return to_json(_AS_NUMBER + self._placeholders[scalar])
        return scalar

    def _open_scalar(self, scalar: str) -> str:
        if MASK not in scalar:
            return scalar
        opened = self.open(from_json(scalar))
        number = opened.removeprefix(_AS_NUMBER)
        return number if number != opened and _WHOLE_NUMBER.fullmatch(number) else to_json(opened)

    def _spelling(self, match: re.Match[str]) -> str:
        spelling = self._by_signature.get(match["signature"]) or self._by_label.get(match["label"])
        if spelling is None:
            self.unopened.add(re.split("[@:]", match["label"])[0])
        return spelling or match[0]


def is_sealed(text: str) -> bool:
    return MASK in text and _PLACEHOLDER.search(text) is not None


def _each_scalar(text: str, change: Callable[[str], str]) -> str:
    return _JSON_SCALAR.sub(lambda match: change(match[0]), text)
