"""One execution of a node, and its only way to memory, the clock, other workflows and the outside."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, Any, TypeVar

from webapp import clock
from webapp.database.masking import mask
from webapp.database.preferences import RAISE_IT
from webapp.engine.lineage import Hold, Item, common_ancestors, hand_back, release_all
from webapp.engine.names import Names
from webapp.engine.node import ERROR_PORT, Trait
from webapp.engine.outside import Outside, Rehearsed
from webapp.engine.plan import Place
from webapp.engine.record import Recorder
from webapp.engine.settings import Setting
from webapp.engine.variables import as_declared
from webapp.errors import Refusal
from webapp.memory.address import locate
from webapp.memory.collection import Claim, Collection
from webapp.values import Object, as_item, quoted

if TYPE_CHECKING:
    from webapp.engine.flow import Flow

T = TypeVar("T")


class Ended(Exception):
    """Ends a workflow early: at a Stop, or at a failure that nothing catches."""

    def __init__(self, message: str, *, failed: bool) -> None:
        super().__init__(message)
        self.failed = failed


class Step:
    def __init__(self, flow: "Flow", place: Place) -> None:
        self.flow = flow
        self.run = flow.run
        self.place = place
        self.record = Recorder(flow.plan.id, place.name, flow.depth)
        self.evaluators: dict[Any, Any] = {}
        self.items: Sequence[Item] = ()  # the batch in hand: all that were waiting, or one in an atomic stretch
        self.index = 0  # of the current item; those before it are done
        self.node = object.__new__(type(place.node))
        vars(self.node).update(vars(place.node), step=self)
        self._arrived: Sequence[Item] = ()
        self._values: list[Object] | None = None
        self._columns: dict[Setting[Any], list[Any]] = {}
        self._opened: list[Hold] = []
        self._failed: set[Item] = set()
        self._script_seconds = 0.0
        self._author = self.run.author(place.name)
        if place.is_referenced:
            flow.given[place.output_name] = []

    # Reading items and settings.

    @property
    def item(self) -> Item:
        return self.items[self.index]

    @property
    def input(self) -> Object:
        return self.items[self.index].value

    @property
    def values(self) -> list[Object]:
        """What expressions know as `items`."""
        if self._values is None:
            self._values = [item.value for item in self._arrived]
        return self._values

    def current(self, setting: Setting[T]) -> T:
        return self.at(self.index, setting)

    def at(self, index: int, setting: Setting[T]) -> T:
        """The setting's value for any item of the step, for a node that works ahead of its current item."""
        return _raised(self.column(setting)[index])

    def column(self, setting: Setting[T]) -> list[T | Refusal]:
        """The setting's value for each item, or the Refusal that says why it has none."""
        if setting not in self._columns:
            self._columns[setting] = self._compute(setting, Names(self, self.items))
        return self._columns[setting]

    def evaluated(self, setting: Setting[T]) -> tuple[Sequence[Item], list[T]]:
        """The items for which the setting has a value, and those values. The other items fail."""
        column: list[Any] = self.column(setting)
        if Refusal not in map(type, column):
            return self.items, column
        items, values = [], []
        for item, value in zip(self.items, column, strict=True):
            if type(value) is Refusal:
                self.fail(item, value)
            else:
                items.append(item)
                values.append(value)
        return items, values

    def evaluate(self, setting: Setting[T], **names: Any) -> T:
        """The setting's value for the current item, afresh, with more names bound, such as `stored`."""
        return _raised(self._compute(setting, Names(self, [self.item], {name: [names[name]] for name in names}))[0])

    def evaluate_over(self, setting: Setting[Any], name: str, values: list[Any]) -> list[Any]:
        """As `column`, for the current item, with `name` bound to each of the values in turn."""
        return self._compute(setting, Names(self, [self.item], {name: values}))

    def _compute(self, setting: Setting[T], names: Names) -> list[T | Refusal]:
        computed = self.node.computed.get(setting)
        if computed is None:
            return [vars(self.node)[setting.attribute]] * names.count
        names.sandbox.seconds_used = self._script_seconds
        column = computed.evaluate(names)
        self._script_seconds = names.sandbox.seconds_used
        if setting.is_ready(column, set(map(type, column))):
            return column
        converted, convert = [], setting.convert
        for value in column:
            try:
                converted.append(setting.refusal(value) if type(value) is Refusal else convert(value))
            except Refusal as refusal:
                converted.append(setting.refusal(refusal))
        return converted

    # Giving items.

    def pass_on(self, port: str | None = None) -> None:
        self.send([self.item], port)

    def give(self, value: Any, port: str | None = None) -> None:
        """A new item that descends from the current one."""
        self.give_each([value], port)

    def give_each(self, values: Sequence[Any], port: str | None = None) -> None:
        ancestors, hold = self.item.ancestors, self.item.hold
        objects = values if set(map(type, values)) == {dict} else map(as_item, values)
        self.send(list(map(Item, objects, repeat(ancestors), repeat(hold))), port)

    def give_merged(self, values: Iterable[Any]) -> None:
        """New items that each descend from all of the step's."""
        whole = self.merged(self.items)
        self.send([self.derived(whole, value) for value in values])

    def merged(self, items: Sequence[Item]) -> Item:
        """An item that descends from all of these."""
        holds = list(dict.fromkeys(item.hold for item in items if item.hold))
        return Item(items[0].value, common_ancestors(items), self._open(Hold(holds)) if holds else None)

    def derived(self, parent: Item, value: Any) -> Item:
        return Item(as_item(value), parent.ancestors, parent.hold)

    def claiming(self, item: Item, *claims: Claim) -> Item:
        """The item, now carrying claims that become memory once all that descends from it has left the workflow."""
        return Item(item.value, item.ancestors, self._open(Hold([item.hold] if item.hold else (), claims)))

    def send(self, items: Sequence[Item], port: str | None = None) -> None:
        if items:
            port = port or self.node.ports[0]
            if self.record.gave(port, items) > (limit := self.run.limits.step_items):
                message = f"It gave more than {limit:,} items, the limit for one step. {RAISE_IT}"
                raise Ended(f"“{self.place.name}” failed: {message}", failed=True)
            self.flow.route(self.place, port, items)

    def cut(self, items: Sequence[Item]) -> None:
        """These were not delivered: what they claimed is handed back, so that they come again."""
        hand_back(items)

    def fail(self, item: Item, cause: Refusal, *, comes_again: bool = False) -> None:
        """Run rule 7: the item leaves by the error port, or fails the run, at once unless it will come again."""
        self.cut([item])
        self._failed.add(item)
        self.record.failed(item.value, str(cause))
        if ERROR_PORT in self.place.wires:
            self.send([self.derived(item, {"error": str(cause), "input": item.value})], ERROR_PORT)
            return
        subject = f" The item was {quoted(mask(item.value))}." if item.value else ""
        message = f"“{self.place.name}” failed: {cause}{subject}"
        if not (self.node.can_fail and (item.hold or comes_again)):
            raise Ended(message, failed=True)
        self.flow.note_failure(message)

    def end(self, message: str, *, failed: bool) -> None:
        """Ends the workflow, with this step's items as its output."""
        self.flow.replace_output(self.items)
        if not failed:
            self._finish_items(len(self.items))
        raise Ended(message, failed=failed)

    # Memory, variables, time and the outside.

    def memory(self, scope: str, collection: str) -> Collection:
        """From here to the next outside action, no other run writes."""
        address = locate(scope, collection, workflow=self.flow.plan.id, instance=self.run.instance)
        return self.run.memory.collection(address)

    def set_variable(self, name: str, value: Any) -> None:
        self.flow.variables[name] = as_declared(self.flow.plan.document, name, value)

    def now(self) -> float:
        return clock.now()

    @cached_property
    def outside(self) -> Outside:
        return Outside(self)

    # How the engine drives it.

    @property
    def progress(self) -> tuple[int, int]:
        """Items done, and in all."""
        return self.index, len(self.items)

    def feed(self, items: Sequence[Item]) -> None:
        """Runs the node over these items. In an atomic stretch it is called once for each."""
        began = time.perf_counter()
        self.resume()
        self.record.took(items)
        self._arrived, self._values, self._columns = items, None, {}
        self.items, self.index = items, 0
        try:
            if self.node.spec.once and len(items) > 1:
                self._take_once()
            self._run_node()
            self._finish_items(len(self.items))
            if Trait.OUTSIDE in self.place.traits and self.run.has_turn:
                self.run.commit()  # what was delivered is remembered at once, and the turn is not kept for later steps
        except BaseException:
            self.flow.stranded += self.items[self.index :]
            self.flow.stranded += [Item({}, None, hold) for hold in self._opened]
            raise
        finally:
            self.record.seconds += time.perf_counter() - began

    def close(self) -> None:
        """Ends its cycles, so that its items and sandbox are freed at once and not when the collector comes by."""
        del self.node.step
        vars(self).pop("outside", None)

    def resume(self) -> None:
        """What memory does from now on is this step's doing."""
        self.run.memory.author, self.run.memory.accesses = self._author, self.record.accesses
        self.run.active_step = self

    def for_each(self, handle: Callable[["Step"], None]) -> None:
        while self.index < len(self.items):
            self.run.check()
            try:
                handle(self)
            except Refusal as refusal:
                self.fail(self.item, refusal)
            except Rehearsed:
                self.pass_on()
            self._finish_items(self.index + 1)

    def _run_node(self) -> None:
        try:
            self.node.run(self)
        except Refusal as refusal:
            for item in self._unfinished():
                self.fail(item, refusal)
        except Rehearsed:
            self.send(list(self._unfinished()))

    def _unfinished(self) -> Iterator[Item]:
        return (item for item in self.items[self.index :] if item not in self._failed)

    def _take_once(self) -> None:
        first, whole = self.items[0], self.merged(self.items)
        self._opened.clear()  # the merged item keeps the count that its hold began with
        self._finish_items(len(self.items))
        self.items, self.index = [Item(first.value, first.ancestors, whole.hold)], 0

    def _open(self, hold: Hold) -> Hold:
        self.run.has_claims = True
        self._opened.append(hold)
        return hold

    def _finish_items(self, until: int) -> None:
        holds = [item.hold for item in self.items[self.index : until] if item.hold] if self.run.has_claims else []
        self.index = until
        if self._opened:
            holds += self._opened
            self._opened = []
        if holds:
            release_all(holds)


def _raised(value: T | Refusal) -> T:
    if isinstance(value, Refusal):
        raise Refusal(str(value))
    return value
