"""Where an item came from, and which claims wait for it to be delivered."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import msgspec

from webapp.memory.collection import Claim
from webapp.values import Object

Ancestors = dict[str, Object]  # by name under `outputs`; only of nodes that an expression refers to


class Hold:
    """Counts what descends from an item and is still in the workflow. At zero, its claims become memory."""

    __slots__ = ("claims", "count", "has_failed", "parents")

    def __init__(self, parents: Sequence["Hold"], claims: Sequence[Claim] = ()) -> None:
        self.parents = parents
        self.claims = claims
        self.count = 1  # for the step that made it
        self.has_failed = False
        for parent in self.parents:
            parent.count += 1

    def release(self) -> None:
        release_all([self])

    def fail(self) -> None:
        """Hands back its claims and its ancestors', so that their items come again."""
        pending = [self]
        while pending:
            hold = pending.pop()
            if not hold.has_failed:
                hold.has_failed = True
                for claim in hold.claims:
                    claim.collection.hand_back(claim)
                pending += hold.parents


class Item(msgspec.Struct, gc=False, eq=False):
    """Its value is shared with other items, so it is never changed in place."""

    value: Object
    ancestors: Ancestors | None = None
    hold: Hold | None = None


def common_ancestors(items: Sequence[Item]) -> Ancestors | None:
    first = items[0].ancestors or {}
    return {
        name: value
        for name, value in first.items()
        if all(item.ancestors and item.ancestors.get(name) is value for item in items)
    } or None


def release_all(holds: Sequence[Hold]) -> None:
    """Claims that come due together are settled together, which is far quicker for many."""
    pending, due = list(reversed(holds)), defaultdict(list)
    while pending:
        hold = pending.pop()
        hold.count -= 1
        if hold.count == 0 and not hold.has_failed:
            for claim in hold.claims:
                due[claim.collection].append(claim)
            pending += reversed(hold.parents)
    for collection, claims in due.items():
        collection.settle_all(claims)


def hand_back(items: Iterable[Item]) -> None:
    for item in items:
        if item.hold:
            item.hold.fail()
