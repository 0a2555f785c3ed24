"""One writer's view of the store: a run's, or that of a person making a change by hand."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from webapp.database import db, preferences
from webapp.database.preferences import Preferences
from webapp.memory.address import Address
from webapp.memory.collection import MAX_ACCESSES, Collection
from webapp.memory.disk_rows import DiskRows
from webapp.memory.ram_rows import Growth, RamRows
from webapp.memory.rows import Author, Entry, Rows

Kind = Literal["read", "changed", "cleared"]


class Access(NamedTuple):
    kind: Kind
    address: Address
    key: str
    before: Entry | None
    after: Entry | None


class Memory:
    def __init__(
        self, author: Author, limits: Preferences, take_turn: Callable[[], None], *, dry: bool = False
    ) -> None:
        """`take_turn` is called before anything on disk is touched. A dry view never calls it, and keeps nothing."""
        self.author = author
        self.limits = limits
        self.accesses: list[Access] = []  # the first few since its user last replaced the list
        self.reserved: Counter[tuple[str, ...]] = Counter()  # new entries that claims will need, by owner
        self.collections: dict[Address, Collection] = {}
        self._take_turn = take_turn
        self._dry = dry
        self._on_disk: list[DiskRows] = []
        self._growth: defaultdict[tuple[str, ...], Growth] = defaultdict(Growth)

    def collection(self, address: Address) -> Collection:
        self.enter(address)
        if address not in self.collections:
            self.collections[address] = Collection(self, address, self._rows(address))
        return self.collections[address]

    def enter(self, address: Address) -> None:
        if address.scope != "run" and not self._dry:
            self._take_turn()

    def turn_ended(self) -> None:
        for rows in self._on_disk:
            rows.forget_id()
        for collection in self.collections.values():
            collection.turn_ended()

    def close(self) -> None:
        """Lets go of its run, and of the `run` scope."""
        del self._take_turn
        self.collections.clear()
        self._growth.clear()

    def observe(self, kind: Kind, address: Address, key: str, before: Entry | None, after: Entry | None) -> None:
        # Reads must not crowd out the changes that follow them.
        if len(self.accesses) < (MAX_ACCESSES if kind == "read" else 2 * MAX_ACCESSES):
            self.accesses.append(Access(kind, address, key, before, after))

    def _rows(self, address: Address) -> Rows:
        if address.scope == "run":
            return RamRows(self._growth[address[:3]])
        disk = DiskRows(address)
        self._on_disk.append(disk)
        return RamRows(self._growth[address[:3]], disk) if self._dry else disk


@contextmanager
def by_hand(reason: str) -> Iterator[Memory]:
    """One transaction, whose changes show in the history as made by `reason`."""
    with db.writing():
        yield Memory(Author(None, reason), preferences.current(), lambda: None)


def look_at(address: Address) -> Rows:
    """For reading only. It waits for no one."""
    return DiskRows(address)
