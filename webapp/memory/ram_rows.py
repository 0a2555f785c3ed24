"""A collection in RAM: the `run` scope by itself, and a dry run's writes laid over real memory."""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from operator import attrgetter

from webapp import clock
from webapp.memory.rows import Author, Change, Entry, Rows


@dataclass
class Growth:
    """What the collections of one owner have added in RAM."""

    entries: int = 0
    bytes: int = 0
    held: list[dict[str, Entry | None]] = field(default_factory=list)  # the entries of each


class RamRows:
    def __init__(self, growth: Growth, beneath: Rows | None = None) -> None:
        self._growth = growth
        self._beneath = beneath
        self._entries: dict[str, Entry | None] = {}  # None hides the entry beneath
        growth.held.append(self._entries)
        self._claims: dict[str, dict[int, str | None]] = {}
        self._numbers = count(1)

    def get(self, key: str) -> Entry | None:
        if key not in self._entries:
            return self._beneath.get(key) if self._beneath else None
        entry = self._entries[key]
        return entry if entry and entry.is_live(clock.now()) else None

    def get_all(self, keys: Sequence[str]) -> Iterable[Entry]:
        real = self._beneath.get_all([key for key in keys if key not in self._entries]) if self._beneath else ()
        return chain(real, filter(None, map(self.get, self._entries.keys() & keys)))

    def scan(self, after: str) -> Iterator[Entry]:
        own = (self.get(key) for key in sorted(key for key in self._entries if key > after))
        real = self._beneath.scan(after) if self._beneath else ()
        uncovered = (entry for entry in real if entry.key not in self._entries)
        return heapq.merge(filter(None, own), uncovered, key=attrgetter("key"))

    def count(self) -> int:
        return sum(1 for _ in self.scan(""))

    def sight(self, keys: Sequence[str], until: float, renewed: float) -> Iterable[str]:
        return [key for key in keys if self.get(key) is None]  # nothing here outlives the run, so none is renewed

    def usage(self) -> tuple[int, int]:
        entries, size = self._beneath.usage() if self._beneath else (0, 0)
        return entries + self._growth.entries, size + self._growth.bytes

    def purge_expired(self) -> None:
        now = clock.now()
        for entries in self._growth.held:
            for key, entry in entries.items():
                if entry and not entry.is_live(now):
                    entries[key] = None
                    self._growth.entries -= 1
                    self._growth.bytes -= entry.size

    def write(self, changes: Sequence[Change], author: Author) -> None:
        for key, before, after in changes:
            self._replace(key, self._entries.get(key, before), after)

    def _replace(self, key: str, before: Entry | None, after: Entry | None) -> None:
        self._entries[key] = after
        self._growth.entries += (after is not None) - (before is not None)
        self._growth.bytes += (after.size if after else 0) - (before.size if before else 0)

    def clear(self, author: Author) -> None:
        for entry in list(self.scan("")):
            self._replace(entry.key, entry, None)
        self._claims.clear()

    def claims(self, key: str | None) -> dict[str, str | None]:
        real = self._beneath.claims(key) if self._beneath else {}
        keys = self._claims if key is None else [key]
        return real | {key: own[max(own)] for key in keys if (own := self._claims.get(key))}

    def add_claim(self, key: str, text: str | None, run: int | None) -> int:
        number = next(self._numbers)
        self._claims.setdefault(key, {})[number] = text
        return number

    def add_claims(self, keys: Sequence[str], text: str, run: int | None) -> Sequence[int]:
        return [self.add_claim(key, text, run) for key in keys]

    def settle_sole(self, keys: Mapping[int, str], expires: float | None, author: Author) -> list[str]:
        stood = {key: text for number, key in keys.items() if (text := self._claims.get(key, {}).pop(number, None))}
        for key, text in stood.items():
            self.write([(key, None, Entry(key, text, expires, clock.now(), author.run))], author)
        return list(stood)

    def drop_claim(self, key: str, number: int) -> bool:
        own = self._claims.get(key, {})
        stood = number in own
        own.pop(number, None)
        return stood

    def void_claims(self, key: str, older_than: int) -> None:
        if own := self._claims.get(key):
            self._claims[key] = {number: text for number, text in own.items() if number >= older_than}
