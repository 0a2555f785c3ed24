"""What a collection needs from the place that keeps it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol

import msgspec

from webapp.values import from_json


class Entry(msgspec.Struct, gc=False):
    key: str
    text: str  # the value, as JSON
    expires: float | None
    modified: float
    run: int | None

    @property
    def value(self) -> Any:
        return from_json(self.text)

    @property
    def size(self) -> int:
        return len(self.key.encode()) + len(self.text.encode())

    def is_live(self, now: float) -> bool:
        return self.expires is None or self.expires > now


Change = tuple[str, Entry | None, Entry | None]  # a key, with its entry before and after


class Author(msgspec.Struct, gc=False, frozen=True):
    run: int | None  # None for a change made by hand
    node: str


class Rows(Protocol):
    """One collection's entries and claims. Readers give live entries only."""

    def get(self, key: str) -> Entry | None: ...

    def get_all(self, keys: Sequence[str]) -> Iterable[Entry]: ...

    def scan(self, after: str) -> Iterator[Entry]:
        """In code-point order of key."""

    def count(self) -> int: ...

    def sight(self, keys: Sequence[str], until: float, renewed: float) -> Iterable[str]:
        """The keys with no entry. Entries that expire before `until` now expire at `renewed`."""

    def usage(self) -> tuple[int, int]:
        """Entries and bytes of the collection's owner, expired ones among them."""

    def purge_expired(self) -> None: ...

    def write(self, changes: Sequence[Change], author: Author) -> None:
        """Each of another key."""

    def clear(self, author: Author) -> None: ...

    def claims(self, key: str | None) -> dict[str, str | None]:
        """The newest claimed JSON of one key or all; None where the claim is to delete."""

    def add_claim(self, key: str, text: str | None, run: int | None) -> int: ...

    def add_claims(self, keys: Sequence[str], text: str, run: int | None) -> Sequence[int]: ...

    def settle_sole(self, keys: Mapping[int, str], expires: float | None, author: Author) -> list[str]:
        """Makes entries of those claims, by number, that still stand, and gives their keys, which had no live entry."""

    def drop_claim(self, key: str, number: int) -> bool:
        """Whether it still stood."""

    def void_claims(self, key: str, older_than: int) -> None: ...
