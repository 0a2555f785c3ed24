"""The real program, in a process of its own."""

import os
import re
import shlex
import signal
import subprocess
import sys
import time
from urllib.parse import urlsplit

import urllib3

from tests.support.building import file_of, node, wired

# Set SCRUBJAY to try the built executable instead of the source.
COMMAND = shlex.split(os.environ.get("SCRUBJAY", "")) or [sys.executable, "-m", "webapp"]


def until(condition, patience=30):
    """Waits for another thread or process, and gives what the condition gave."""
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


class App:
    def __init__(self, folder):
        self.data = folder
        self.environment = {**os.environ, "SCRUBJAY_DATA_DIR": str(folder)}
        self.log = folder.with_name(f"{folder.name}.log")
        self.process = None
        self.port = 0
        self._http = urllib3.PoolManager(retries=False, timeout=60, maxsize=32)

    def start(self):
        with self.log.open("w") as log:
            arguments = [*COMMAND, "serve", "--no-browser", "--port", str(self.port)]
            self.process = subprocess.Popen(
                arguments, env=self.environment, stdout=log, stderr=log, start_new_session=True
            )

        def printed():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(r"(http://127\.0\.0\.1:(\d+))/\?token=(\S+)\n", self.log.read_text())

        self.url, port, self.token = until(printed).groups()
        self.port = int(port)
        self.address = f"{self.url}/?token={self.token}"
        return self

    def kill(self):
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        self._http.clear()

    def restart(self):
        self.kill()
        self.port = 0
        return self.start()

    def command(self, *arguments, input=None):
        arguments = [*COMMAND, *map(str, arguments)]
        return subprocess.run(
            arguments, env=self.environment, input=input or "", capture_output=True, text=True, timeout=120
        )

    def request(self, method, path, **options):
        """Without the token. A whole address from an earlier launch is sent to this one."""
        parts = urlsplit(path)
        target = parts.path + (f"?{parts.query}" if parts.query else "")
        return self._http.request(method, self.url + target, redirect=False, **options)

    def api(self, method, path, body=None):
        content = {"body": body} if isinstance(body, str | bytes) else {"json": body}
        return self.request(method, f"/api/{path}", headers={"Authorization": f"Bearer {self.token}"}, **content)

    def add(self, *nodes, **fields):
        """Imports a workflow, switched on, and gives the API's description of it."""
        reply = self.api("POST", "workflows?enabled=true", file_of(*nodes, **fields))
        assert reply.status == 201, reply.data
        return reply.json()

    def add_line(self, *nodes, **fields):
        return self.add(*wired(node("Start", "manual"), *nodes), **fields)

    def run(self, workflow, input=None, **options):
        reply = self.api("POST", f"workflows/{workflow['id']}/runs", {"input": input, **options})
        assert reply.status == 200, reply.data
        return reply.json()

    def stored(self, query=""):
        return {entry["key"]: entry["value"] for entry in self.api("GET", f"store?{query}").json()["entries"]}
