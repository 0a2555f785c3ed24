"""The app and a command are killed at random moments, under load from webhooks, a schedule and the command line."""

import random
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import urllib3

from tests.proofs.harness import IS_LONG, assert_sound, sized
from tests.support.building import graph, node, stored, wired
from tests.support.process import COMMAND, until
from webapp.database import db, preferences
from webapp.engine import retention
from webapp.service.webhooks import webhook_url

KILLS = sized(5, 1_000)
BATCH = 20


class Lane:
    """Orders that come by one way. Each is offered until it is known to have been dealt with."""

    def __init__(self, name, site, trigger):
        self.done, self.times = 0, Counter()
        site.routes[f"/{name}/deliver"] = lambda call: self.times.update([call.json["id"]]) or {}
        site.routes[f"/{name}"] = lambda call: self.offer()
        fetch = node("Fetch", "http", url=f"{site.url}/{name}")
        new = node("New", "remove-duplicates", key="input.id")
        deliver = node("Deliver", "http", method="POST", url=f"{site.url}/{name}/deliver", body="{{ input }}")
        self.workflow = graph(*wired(trigger, fetch, new, deliver), enabled=True)

    def offer(self):
        # From a little before the first that has not arrived, so that what was delivered is offered again too.
        self.done = next(id for id in count(self.done) if id not in self.times)
        return [{"id": id} for id in range(max(self.done - BATCH, 0), self.done + BATCH)]


def test_nothing_acknowledged_is_lost_and_nothing_is_stuck(program, site, data):
    chance, numbers, acknowledged = random.Random(8), count(), set()
    preferences.update({"scope_entries": 10**9})
    lanes = hooked, _, commanded = [
        Lane("webhook", site, node("Start", "webhook")),
        Lane("schedule", site, node("Start", "schedule", every=1)),
        Lane("command", site, node("Start", "manual")),
    ]
    write = node("Write", "data-store", operation="set", collection="written", key="{{ input.body }}", value=1)
    total = node("Total", "data-store", operation="increment", key="total")
    writer = graph(*wired(node("Start", "webhook"), write, total), enabled=True, overlap=True)

    def call_until(killed, workflow):
        while not killed.is_set():
            number = str(next(numbers))
            try:
                reply = program.request("POST", webhook_url("", workflow.plan), body=number)
            except urllib3.exceptions.HTTPError:
                continue
            assert reply.status == 200, reply.data
            if workflow is writer:
                acknowledged.add(number)

    for _ in range(KILLS):
        program.restart()
        site.calls.clear()
        killed, before = threading.Event(), len(acknowledged)
        arguments = [*COMMAND, "run", commanded.workflow.id]
        with (
            ThreadPoolExecutor() as pool,
            subprocess.Popen(arguments, env=program.environment, stdout=subprocess.DEVNULL) as command,
        ):
            callers = [pool.submit(call_until, killed, workflow) for workflow in (writer, writer, hooked.workflow)]
            try:
                until(lambda before=before: len(acknowledged) > before)
                for victim in chance.sample([command, program], 2):
                    time.sleep(chance.uniform(0, 0.9))
                    victim.kill()
            finally:
                killed.set()
        assert [caller.result() for caller in callers] and command.returncode in (0, -9)
        assert "Traceback" not in program.log.read_text()
        entries = db.run("SELECT entries FROM collection WHERE name = 'written'").fetchone()[0]
        assert stored(key="total") == {"total": entries}, "an atomic stretch was kept in part"

    assert_sound(data)
    assert acknowledged <= stored(collection="written").keys(), "an acknowledged write was lost"
    for lane in lanes:
        assert lane.times or not IS_LONG, "a lane carried no load"
        done = lane.offer() and lane.done
        lane.workflow.output()
        times = lane.times
        assert sorted(times) == list(range(done + BATCH)), "an item was lost"
        assert times.total() - len(times) <= KILLS, "a kill repeated more than the item in flight"
    retention.recover()
    assert not db.run("SELECT id FROM claim UNION SELECT id FROM run WHERE status = 'running'").fetchall()
