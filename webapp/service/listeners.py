"""Hosts the listeners of the workflows that are switched on, and starts the runs that they ask for."""

import logging
import threading
import time
from dataclasses import dataclass

from webapp import clock
from webapp.database import db
from webapp.database.masking import log_unexpected
from webapp.engine import inbox, instances, workflows
from webapp.engine.plan import Plan
from webapp.engine.run import Run
from webapp.errors import Refusal
from webapp.nodes.triggers.listening import Listener, ListeningTrigger, Start
from webapp.service import failures

TICK_SECONDS = 0.5  # how soon an edit, a wake from sleep or a jump of the clock is noticed
RETRY_SECONDS = 30
# A thousand schedules may be due at once. So only a few start together, but a slow run stops counting among them.
CROWD = 16
CROWD_SECONDS = 1

_SHORTEST_TICK = 0.05
_GATHER = 0.01  # runs that end together then cost one tick, and not one each
_log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Post:
    """One trigger on one instance."""

    saved: workflows.Saved
    plan: Plan  # as it was when the listener was made
    node: ListeningTrigger
    instance: str
    listener: Listener
    is_polling: bool = False
    is_closed: bool = False
    last_run: Run | None = None

    @property
    def waiting_run(self) -> Run | None:
        run = self.last_run
        return run if run and run.journal.status == "waiting" else None


class Listeners:
    def __init__(self) -> None:
        self._wake = threading.Event()
        self._posts: dict[tuple[str, str, str], _Post] = {}
        self._workers: dict[threading.Thread, float] = {}  # with when each began
        self._data_version = None
        self._switched_on: object = None
        self._last_tick = 0.0

    def listen(self, stopping: threading.Event) -> None:
        delay = TICK_SECONDS  # the first moments belong to the first requests
        while True:
            if self._wake.wait(delay):
                time.sleep(_GATHER)
            self._wake.clear()
            if stopping.is_set():
                return
            try:
                delay = min(max(self.tick(clock.now()) - clock.now(), _SHORTEST_TICK), TICK_SECONDS)
            except Exception:
                log_unexpected("The triggers could not be checked, and will be again")
                delay = RETRY_SECONDS

    def tick(self, now: float) -> float:
        """Polls the listeners that are due, each on a thread, and gives the time when the next one is."""
        self._follow_workflows()
        if now < self._last_tick:
            for post in self._posts.values():
                post.listener.due = now
        self._last_tick = now
        soonest = min((post.listener.due for post in self._posts.values()), default=now + TICK_SECONDS)
        if soonest <= now:
            self._workers = {worker: began for worker, began in self._workers.items() if worker.is_alive()}
            room = CROWD - sum(time.monotonic() - began < CROWD_SECONDS for began in self._workers.values())
            due = [post for post in self._posts.values() if post.listener.due <= now]
            free = (post for post in due if not post.is_polling and not post.waiting_run)
            for post in sorted(free, key=lambda post: post.listener.due)[: max(room, 0)]:
                post.is_polling = True
                worker = threading.Thread(target=self._serve, args=(post, now), daemon=True)
                self._workers[worker] = time.monotonic()
                worker.start()
        return soonest

    def join(self) -> None:
        """Waits for the polls and runs that were started."""
        for worker in list(self._workers):
            worker.join()

    def close(self) -> None:
        for post in list(self._posts.values()):
            post.is_closed = True

    def _follow_workflows(self) -> None:
        # SQLite changes this number whenever another connection has written, in whichever process.
        (version,) = db.run("PRAGMA data_version").fetchone()
        if version != self._data_version:
            enabled, names = [saved for saved in workflows.every() if saved.enabled], instances.names()
            if (enabled, names) != self._switched_on:
                self._replace_posts(enabled, names)
            self._data_version, self._switched_on = version, (enabled, names)

    def _replace_posts(self, enabled: list[workflows.Saved], names: list[str]) -> None:
        posts = {}
        for saved in enabled:
            for node in _listening(saved.plan):
                for instance in node.instance_names(names):
                    key = saved.id, node.spec.name, instance
                    if post := _kept_or_new(self._posts.get(key), saved, node, instance):
                        posts[key] = post
        for key, post in self._posts.items():
            post.is_closed = posts.get(key) is not post
            if key not in posts and (run := post.waiting_run):
                run.cancel()
        self._posts = posts

    def _serve(self, post: _Post, now: float) -> None:
        try:
            try:
                start = None if post.is_closed else post.listener.poll(now)
                run = post.last_run = _run_for(post, start) if start else None
            finally:
                post.is_polling = False
            if start and run:
                try:
                    failures.watch(run)
                finally:
                    post.last_run = None if post.last_run is run else post.last_run
                    start.ended()
        except Exception as error:
            _log.warning("“%s” will try again: %s", post.plan.name, error, exc_info=not isinstance(error, Refusal))
            post.listener.due = max(post.listener.due, now + RETRY_SECONDS)
        self._wake.set()


def _listening(plan: Plan) -> list[ListeningTrigger]:
    """A fault elsewhere in the workflow silences no trigger: its runs fail, and the owner is told."""
    faulty = {problem.node for problem in plan.errors}
    nodes = (place.node for place in plan.triggers if place.name not in faulty)
    return [node for node in nodes if isinstance(node, ListeningTrigger)]


def _kept_or_new(old: _Post | None, saved: workflows.Saved, node: ListeningTrigger, instance: str) -> _Post | None:
    if old and old.saved == saved:
        return old
    try:
        return _Post(
            saved, saved.plan, node, instance, node.listener(saved, instance), last_run=old.last_run if old else None
        )
    except Refusal as refusal:
        inbox.post("failing", f"“{saved.name}” cannot start by itself", str(refusal), workflow=saved.id, run=None)
        return None


def _run_for(post: _Post, start: Start) -> Run | None:
    name = post.node.spec.name
    try:
        return Run(
            post.plan, start.input, instance=post.instance, trigger=name, source=post.node.type, claim=start.claim
        )
    except Refusal as refusal:  # its instance is gone
        failures.note(post.plan, post.instance, name, str(refusal), None)
        start.ended()
        return None
