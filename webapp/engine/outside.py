"""The one way out of a run. Committing first, retries, pauses, dry runs and Cancel are each written here, once."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, TypeVar

from webapp import clock
from webapp.engine import inbox
from webapp.engine.node import OutsideNode
from webapp.errors import Cancelled, Refusal, Transient
from webapp.values import Object

if TYPE_CHECKING:
    from webapp.engine.step import Step

T = TypeVar("T")

READ_RETRIES = 2
FIRST_BACK_OFF = 0.5
LONGEST_WAIT = 300  # a service that asks for more has failed, as far as this run goes
MAX_TIMEOUTS = 5
READS_AT_ONCE = 12


class Rehearsed(Exception):
    """A dry run met an action. It is recorded, and the item passes on as it came."""


class Outside:
    """Work is a function that runs on another thread, so it must not touch the step: read settings before."""

    def __init__(self, step: "Step") -> None:
        self._step = step
        self._run = step.run
        self._timeouts: Counter[str] = Counter()  # in a row, by host
        self._last_item: int | None = None

    def read(self, work: Callable[[], T], *, host: str = "") -> T:
        """Work that changes nothing out there, so a dry run does it too. It raises Transient to be tried again."""
        return self._one(work, host, READ_RETRIES)

    def act(self, work: Callable[[], T], *, would: Object, host: str = "") -> T:
        """Work that changes something. `would` says what, for a dry run to show."""
        self._rehearse(would)
        return self._one(work, host, 0)

    def read_all(self, works: Sequence[tuple[Callable[[], T], str]]) -> list[T | Refusal]:
        """Reads, each with its host, several at a time unless the node pauses between items."""
        return self._perform(works, READ_RETRIES)

    def wait(self, seconds: float) -> None:
        self._run.commit()
        clock.sleep(seconds, self._run.check)

    def tell_owner(self, title: str, message: str) -> None:
        """Posts to the inbox, in the transaction that also remembers the item, so that no kill can repeat it."""
        self._rehearse({"to": "inbox", "title": title, "message": message})
        self._begin_item()
        self._run.take_turn()
        inbox.post("message", title, message, workflow=self._run.plan.id, run=self._run.id)

    def reply(self, answer: Object) -> bool:
        """Gives the webhook's caller `{status, headers, body}`. False if nobody is waiting for one."""
        self._rehearse(answer)
        self._run.commit()
        send, self._run.reply = self._run.reply, None
        if send:
            send(answer, self._step.flow.has_more_to_do())
        return send is not None

    def shared(self, name: str, open: Callable[[], AbstractContextManager[T]]) -> T:
        """Something that stays open until the run ends, such as a connection or a page."""
        return self._run.resource(name, open)

    def _rehearse(self, would: Object) -> None:
        if self._run.dry:
            self._step.record.rehearsed(would)
            raise Rehearsed

    def _option(self, name: str) -> Any:
        return getattr(self._step.node, name) if isinstance(self._step.node, OutsideNode) else None

    def _begin_item(self) -> None:
        self._run.commit()
        if self._last_item not in (None, self._step.index) and (pause := self._option("pause")):
            self.wait(pause)
        self._last_item = self._step.index

    def _one(self, work: Callable[[], T], host: str, retries: int) -> T:
        result = self._perform([(work, host)], retries)[0]
        if isinstance(result, Refusal):
            raise result
        return result

    def _perform(self, works: Sequence[tuple[Callable[[], T], str]], usual_retries: int) -> list[T | Refusal]:
        """Waits for other threads, so that Cancel need not wait for a slow server."""
        retries, pause = self._option("retries"), self._option("pause")
        retries = usual_retries if retries is None else retries
        self._begin_item()
        pending = deque(enumerate(works))
        results: list[Any] = [None] * len(works)
        crashes: list[BaseException] = []

        def work_through() -> None:
            try:
                while not crashes:
                    try:
                        index, (work, host) = pending.popleft()
                    except IndexError:
                        return
                    if index and pause:
                        clock.sleep(pause, self._check)
                    results[index] = self._with_retries(work, host, retries)
            except BaseException as crash:
                crashes.append(crash)

        count = 1 if pause else min(len(works), READS_AT_ONCE)
        threads = [threading.Thread(target=work_through, daemon=True) for _ in range(count)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(clock.POLL_SECONDS)
            while thread.is_alive():
                self._check()
                thread.join(clock.POLL_SECONDS)
        if crashes:
            raise crashes[0]
        return results

    def _with_retries(self, work: Callable[[], T], host: str, retries: int) -> T | Refusal:
        attempt = 0
        while True:
            self._check()
            if host and self._timeouts[host] >= MAX_TIMEOUTS:
                return Refusal(f"{host} timed out {MAX_TIMEOUTS} times in a row, so this was not tried.")
            try:
                result = work()
            except Transient as fault:
                self._timeouts[host] = self._timeouts[host] + 1 if fault.timed_out else 0
                delay = min(FIRST_BACK_OFF * 2**attempt, 30) if fault.retry_after is None else fault.retry_after
                if attempt == retries or delay > LONGEST_WAIT or self._timeouts[host] >= MAX_TIMEOUTS:
                    return fault
                attempt += 1
                clock.sleep(delay, self._check)
            except Refusal as refusal:
                self._timeouts[host] = 0
                return refusal
            else:
                self._timeouts[host] = 0
                return result

    def _check(self) -> None:
        if self._run.is_cancelled:
            raise Cancelled
