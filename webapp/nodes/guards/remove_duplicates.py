from collections.abc import Sequence
from functools import cached_property
from itertools import compress, count, islice

from webapp.durations import UNITS
from webapp.engine.lineage import Item
from webapp.engine.node import MemoryUse
from webapp.engine.record import SAMPLE_ITEMS
from webapp.engine.settings import Choice, Flag, Number
from webapp.engine.step import Step
from webapp.errors import Refusal
from webapp.memory.collection import with_slack
from webapp.nodes.guards import first_runs
from webapp.nodes.guards.base import Guard
from webapp.nodes.guards.keys import AnyKey, stored_key
from webapp.values import as_text

_ACROSS_RUNS = {"across": ["runs"]}


class RemoveDuplicates(Guard):
    type = "remove-duplicates"
    title = "Remove Duplicates"
    rank = 1
    icon = "copy-x"
    keywords = "repeats dedupe unique once seen"
    question = "Is it new?"
    hint = "Let each item through once. It is remembered only when it has been delivered."
    gives = "Its input, at `new` or `seen`."
    ports = ("new", "seen")

    key = AnyKey(
        "Key",
        "What makes two items the same: a field, or several as in [input.shop, input.id].",
        required=True,
        placeholder="input.id",
    )
    loose = Flag("Ignore upper case and spaces at the ends", "For keys that people type, such as mail addresses.")
    across = Choice("Compare with", {"runs": "Earlier runs too", "input": "Only the items that arrive together"})
    first_run = Choice(
        "On the first run",
        {"pass": "Let everything through", "skip": "Only remember what is there"},
        when=_ACROSS_RUNS,
    )
    first_run_group = AnyKey(
        "A first run for each",
        "With the feed here, one that you add later does not send all its old entries.",
        key="group",
        when=_ACROSS_RUNS | {"first_run": ["skip"]},
        placeholder="input.feed",
    )
    keep_days = Number(
        "Days to remember",
        "Counted from when the key was last seen.",
        default=365,
        least=0.000001,
        most=365_000,
        when=_ACROSS_RUNS,
        more=True,
    )

    def summary(self) -> str:
        return f"By {as_text(self.typed('key'))}" if self.has("key") else ""

    def memory_use(self) -> MemoryUse | None:
        return super().memory_use() if self.across == "runs" else None

    def run(self, step: Step) -> None:
        if self.across == "input":
            self._sift_input(step)
        elif RemoveDuplicates.collection in self.computed or RemoveDuplicates.keep_days in self.computed:
            step.for_each(lambda step: self._sift(step, [step.item], [self.key], [self.first_run_group or ""]))
        else:
            self._sift(step, *self._keyed(step))

    def idle(self, step: Step) -> None:
        if self.first_run == "skip" and self.fixed("collection"):
            if feeds := self._empty_groups(step):
                first_runs.among(self.open(step), feeds, step.run.id)
            else:
                first_runs.note_empty(self.open(step))

    def _empty_groups(self, step: Step) -> list[str]:
        """An empty feed has had its first run too, or its first entry would be taken for an old one."""
        group = self.computed.get(RemoveDuplicates.first_run_group)
        is_by_feed = group is not None and group.paths == {("input", "feed")}
        return list(map(RemoveDuplicates.first_run_group.convert, step.flow.empty_feeds)) if is_by_feed else []

    @cached_property
    def _met(self) -> set[str]:
        """By this step, which an atomic stretch feeds one item at a time."""
        return set()

    def _as_compared(self, keys: Sequence[str]) -> Sequence[str]:
        return [stored_key(key.strip().casefold() or " ") for key in keys] if self.loose else keys

    def _sift_input(self, step: Step) -> None:
        new: list[Item] = []
        seen: list[Item] = []
        items, keys = step.evaluated(RemoveDuplicates.key)
        for item, key in zip(items, self._as_compared(keys), strict=True):
            (seen if key in self._met else new).append(item)
            self._met.add(key)
        if seen:
            step.record.note("The items at “seen” have the same key as one that arrived before them.")
        step.send(new, "new")
        step.send(seen, "seen")

    def _sift(self, step: Step, items: Sequence[Item], keys: Sequence[str], groups: Sequence[str]) -> None:
        collection, ttl, keys = self.open(step), self.keep_days * UNITS["day"], self._as_compared(keys)
        starting: set[str] = set()
        if self.first_run == "skip":
            starting = first_runs.among(collection, [*groups, *self._empty_groups(step)], step.run.id)
        unseen, lifetime = set(collection.unseen(keys, ttl)), with_slack(ttl)
        new: dict[str, Item] = {}
        skipped: list[str] = []
        is_seen = [True] * len(items)
        for index in compress(count(), map(unseen.__contains__, keys)):
            unseen.remove(key := keys[index])  # so that a later item with this key is seen
            if groups[index] in starting:
                skipped.append(key)
            else:
                new[key], is_seen[index] = items[index], False
        collection.settle_all(collection.claim_unseen(skipped, True, lifetime))
        claims = collection.claim_unseen(list(new), True, lifetime)
        sample = islice(compress(zip(items, groups, keys, strict=True), is_seen), SAMPLE_ITEMS)
        self.explain(step, collection, *((item, _why_seen(group in starting), key) for item, group, key in sample))
        step.send(list(map(step.claiming, new.values(), claims)), "new")
        step.send(list(compress(items, is_seen)), "seen")

    def _keyed(self, step: Step) -> tuple[Sequence[Item], Sequence[str], Sequence[str]]:
        """The items that have a key and a group, with those. The other items fail."""
        if not self.has("group"):
            keyed = step.evaluated(RemoveDuplicates.key)
            return *keyed, [""] * len(keyed[0])
        items, keys, groups = [], [], []
        columns = step.column(RemoveDuplicates.key), step.column(RemoveDuplicates.first_run_group)
        for item, key, group in zip(step.items, *columns, strict=True):
            if isinstance(key, Refusal) or isinstance(group, Refusal):
                step.fail(item, key if isinstance(key, Refusal) else group)
            else:
                items.append(item)
                keys.append(key)
                groups.append(group)
        return items, keys, groups


def _why_seen(is_first_run: bool) -> str:
    return "It was there on the first run." if is_first_run else "An item with this key came before."
