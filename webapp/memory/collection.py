"""The operations on one collection, and the limits that they respect."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from webapp import clock
from webapp.database.preferences import RAISE_IT
from webapp.errors import Refusal
from webapp.memory.address import SCOPES, Address, as_key
from webapp.memory.rows import Author, Entry, Rows
from webapp.values import MIB, UNDEFINED, describe_size, from_json, is_number, quoted, to_stored

if TYPE_CHECKING:
    from webapp.memory.store import Memory


MAX_ACCESSES = 50  # that a step shows

_FEW = 50


class Claim(msgspec.Struct):
    """A write that waits until its item has been delivered, and meanwhile keeps other runs off the key."""

    collection: "Collection"
    number: int
    key: str
    text: str | None  # None deletes the entry
    ttl: float | None
    author: Author
    is_new: bool
    is_sole: bool = False  # its key had no claim either, so while it stands there is nothing for it to replace


class Collection:
    """Get one from `Memory.collection`, and use it only until the next outside action."""

    def __init__(self, memory: "Memory", address: Address, rows: Rows) -> None:
        self.address = address
        self._memory = memory
        self._rows = rows
        self._written: list[str] | None = None

    def written(self) -> list[str]:
        """A list that gains each key written from now on. It is a new list once it may have missed any."""
        if self._written is None:
            self._written = []
        return self._written

    def turn_ended(self) -> None:
        self._written = None

    def get(self, key: str) -> Entry | None:
        entry = self._rows.get(as_key(key))
        self._memory.observe("read", self.address, key, entry, entry)
        return entry

    def entries(self, after: str = "") -> Iterator[Entry]:
        """The live entries past a key, in code-point order of key, fetched as they are asked for."""
        return self._rows.scan(after)

    def count(self) -> int:
        return self._rows.count()

    def set(self, key: str, value: Any, ttl: float | None = None) -> Entry:
        return self.put(key, value, _expiry(ttl))

    def put(self, key: str, value: Any, expires: float | None) -> Entry:
        """As `set`, with an absolute expiry."""
        return self._store(key, self._rows.get(as_key(key)), value, expires)

    def get_all(self, keys: Sequence[str]) -> dict[str, Entry]:
        return {entry.key: entry for entry in self._rows.get_all(keys)}

    def put_all(self, replacements: Sequence[tuple[Entry | None, Entry]]) -> None:
        """Each new entry with the one that `get_all` has just given for its key. All or none, and in no run's view."""
        changes = [(after.key, before, after) for before, after in replacements]
        for key, _, after in changes:
            self._check_size(key, after.text)
        new_entries = sum(before is None for before, _ in replacements)
        growth = sum(after.size - (before.size if before else 0) for before, after in replacements)
        self._make_room_for(None, new_entries, growth)
        for key in self.claimed_keys().intersection(key for key, _, _ in changes):
            self._rows.void_claims(key, older_than=sys.maxsize)
        self._rows.write(changes, self._memory.author)
        self._written = None

    def edit(self, key: str, value: Any) -> Entry:
        """Changes the value and keeps a live entry's expiry."""
        before = self._rows.get(as_key(key))
        return self._store(key, before, value, before.expires if before else None)

    def increment(self, key: str, by: float, ttl: float | None = None) -> int | float:
        """The new total. The TTL is for a new entry: a live one keeps its expiry."""
        before = self._rows.get(as_key(key))
        present = before.value if before else 0
        if not is_number(present):
            raise Refusal(f"The key {quoted(key)} holds {quoted(present)}, which is not a number to add to.")
        total = _add(present, by)
        self._store(key, before, total, before.expires if before else _expiry(ttl))
        return total

    def delete(self, key: str) -> bool:
        before = self._rows.get(as_key(key))
        self._write(key, before, None, self._memory.author)
        return before is not None

    def clear(self) -> int:
        cleared = self._rows.count()
        self._rows.clear(self._memory.author)
        self._written = None
        self._memory.observe("cleared", self.address, "", None, None)
        return cleared

    def unseen(self, keys: Sequence[str], ttl: float) -> "frozenset[str]":
        """Those of these keys, which hold no NUL, with neither entry nor claim. The others live `ttl` from now."""
        now = clock.now()
        absent = frozenset(self._rows.sight(keys, now + ttl, now + with_slack(ttl)))
        if len(absent) > _FEW:
            return absent.difference(self._rows.claims(None))
        # Reading all claims for each of a Sub Flow's calls would take quadratic time.
        return frozenset(key for key in absent if not self._rows.claims(key))

    def latest(self, key: str) -> Any:
        """The newest claimed value, else the entry's, else UNDEFINED."""
        if claimed := self._rows.claims(as_key(key)):
            return UNDEFINED if (text := claimed[key]) is None else from_json(text)
        entry = self.get(key)
        return entry.value if entry else UNDEFINED

    def claimed_keys(self) -> "frozenset[str]":
        return frozenset(self._rows.claims(None))

    def claim(self, key: str, value: Any, ttl: float | None = None) -> Claim:
        """Refused now if the value would not fit, since after the delivery it would be too late."""
        before, after = self._rows.get(as_key(key)), self._entry(key, value, None)
        self._make_room(before, after)
        self._memory.reserved[self.address[:3]] += before is None
        return self._claim(key, after.text, ttl, is_new=before is None)

    def claim_unseen(self, keys: Sequence[str], value: Any, ttl: float) -> list[Claim]:
        """As `claim`, all or none, for distinct keys that `unseen` has just given."""
        if not keys:
            return []
        author, last = self._memory.author, self._entry(keys[-1], value, None)
        size = len("".join(keys).encode()) + len(keys) * len(last.text.encode())
        self._make_room_for(last.key, len(keys), size)
        self._memory.reserved[self.address[:3]] += len(keys)
        numbers = self._rows.add_claims(keys, last.text, author.run)
        return [
            Claim(self, number, key, last.text, ttl, author, True, True)
            for number, key in zip(numbers, keys, strict=True)
        ]

    def claim_deletion(self, key: str) -> Claim:
        return self._claim(key, None, None, is_new=False)

    def _claim(self, key: str, text: str | None, ttl: float | None, *, is_new: bool) -> Claim:
        author = self._memory.author
        return Claim(self, self._rows.add_claim(key, text, author.run), key, text, ttl, author, is_new)

    def settle(self, claim: Claim) -> None:
        """Makes the claim memory, unless something newer was written meanwhile."""
        if self.hand_back(claim):
            key, text, author = claim.key, claim.text, claim.author
            after = None if text is None else Entry(key, text, _expiry(claim.ttl), clock.now(), author.run)
            self._write(key, self._rows.get(key), after, author, claim.number)

    def settle_all(self, claims: Sequence[Claim]) -> None:
        """Sole claims that are alike go in bulk."""
        alike: defaultdict[tuple[str, float | None, Author], dict[int, str]] = defaultdict(dict)
        for claim in claims:
            if claim.is_sole and claim.text:
                alike[claim.text, claim.ttl, claim.author][claim.number] = claim.key
            else:
                self.settle(claim)
        for (text, ttl, author), keys in alike.items():
            self._memory.enter(self.address)
            self._memory.reserved[self.address[:3]] -= len(keys)
            stood = self._rows.settle_sole(keys, expires := _expiry(ttl), author)
            if self._written is not None:
                self._written += stood
            for key in stood[:MAX_ACCESSES]:
                after = Entry(key, text, expires, clock.now(), author.run)
                self._memory.observe("changed", self.address, key, None, after)

    def hand_back(self, claim: Claim) -> bool:
        self._memory.enter(self.address)
        self._memory.reserved[self.address[:3]] -= claim.is_new
        return self._rows.drop_claim(claim.key, claim.number)

    def _store(self, key: str, before: Entry | None, value: Any, expires: float | None) -> Entry:
        after = self._entry(key, value, expires)
        self._make_room(before, after)
        self._write(key, before, after, self._memory.author)
        return after

    def _write(self, key: str, before: Entry | None, after: Entry | None, by: Author, claim: int = sys.maxsize) -> None:
        self._rows.void_claims(key, older_than=claim)
        if before or after:
            self._rows.write([(key, before, after)], by)
            if self._written is not None:
                self._written.append(key)
            self._memory.observe("changed", self.address, key, before, after)

    def _entry(self, key: str, value: Any, expires: float | None) -> Entry:
        self._check_size(key, text := to_stored(value))
        return Entry(key, text, expires, clock.now(), self._memory.author.run)

    def _check_size(self, key: str, text: str) -> None:
        limit = self._memory.limits.value_mib
        if len(text) * 4 > limit * MIB and (size := len(text.encode())) > limit * MIB:
            raise Refusal(f"The value for {quoted(key)} is {describe_size(size)}; the limit is {limit} MiB. {RAISE_IT}")

    def _make_room(self, before: Entry | None, after: Entry) -> None:
        self._make_room_for(after.key, int(before is None), after.size - (before.size if before else 0))

    def _make_room_for(self, key: str | None, new_entries: int, growth: int) -> None:
        if (growth > 0 or new_entries) and self._limit_passed(new_entries, growth):
            self._rows.purge_expired()
            if limit := self._limit_passed(new_entries, growth):
                scope = SCOPES.get(self.address.scope, self.address.scope)
                fault = (
                    f"is at its limit of {limit}, so {quoted(key)} was not stored"
                    if key
                    else f"would pass its limit of {limit}"
                )
                raise Refusal(
                    f"The scope “{scope}” {fault}. "
                    f"Free some space under Settings → Preferences → Data store. {RAISE_IT}"
                )

    def _limit_passed(self, new_entries: int, growth: int) -> str:
        limits = self._memory.limits
        entries, size = self._rows.usage()
        if new_entries and entries + self._memory.reserved[self.address[:3]] + new_entries > limits.scope_entries:
            return f"{limits.scope_entries:,} entries"
        return describe_size(limits.scope_mib * MIB) if size + growth > limits.scope_mib * MIB else ""


def with_slack(ttl: float) -> float:
    """A little longer than `ttl`, so that a key seen on every run need not be rewritten on every run."""
    return ttl + min(ttl / 100, 3_600)


def _expiry(ttl: float | None) -> float | None:
    return None if ttl is None else clock.now() + ttl


def _add(present: int | float, by: int | float) -> int | float:
    present, by = (int(number) if number == int(number) and abs(number) < 2**53 else number for number in (present, by))
    if isinstance(present, int) != isinstance(by, int) and abs(present if isinstance(present, int) else by) > 2**53:
        raise Refusal(f"Adding {by} to {present} would round a big integer.")
    return present + by
