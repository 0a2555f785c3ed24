"""A real PostgreSQL server in a temporary folder, on a free loopback port."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from tests.support.needs import need

PASSWORD = "p@ss/w0rd?x"


@contextmanager
def postgres_server():
    """Gives its address, without a database."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    programs = Path(need(initdb, "PostgreSQL")).parent
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:

        def call(program, *arguments):
            owner = {"user": "postgres", "group": "postgres", "extra_groups": []} if is_root else {}
            subprocess.run([programs / program, "-D", "db", *arguments], cwd=folder, check=True, **owner)

        Path(folder, "password").write_text(PASSWORD)
        if is_root:
            for path in (folder, Path(folder, "password")):
                shutil.chown(path, "postgres")
        call("initdb", "--no-sync", "--no-locale", "-EUTF8", "-Ascram-sha-256", "-Uowner", "--pwfile=password")
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        options = f"-F -h 127.0.0.1 -p {port} -c unix_socket_directories= -c TimeZone=Asia/Kolkata -c DateStyle=German"
        call("pg_ctl", "start", "-l", "log", "-o", options)
        try:
            yield f"postgresql://owner:{quote(PASSWORD, safe='')}@127.0.0.1:{port}"
        finally:
            call("pg_ctl", "stop", "-m", "immediate")
