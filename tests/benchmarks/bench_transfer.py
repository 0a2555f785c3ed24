"""Export, import, backup and erasing, with 1,000,000 entries"""

import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait

from tests.benchmarks.figures import Figure, median_ms, ms
from tests.support.building import line, node
from webapp.engine import forgetting
from webapp.formats.backup import restore_backup, write_backup
from webapp.formats.store_file import export_entries, import_entries, preview_import
from webapp.memory.browse import Selection

ENTRIES = 1_000_000


def timed(what, work):
    began = time.perf_counter()
    work()
    return Figure(what, f"{time.perf_counter() - began:.1f} s")


def beside_runs(what, work, counter):
    """How long the work takes, and how long it keeps a run that writes waiting."""
    with ThreadPoolExecutor(1) as pool:
        working, waits = pool.submit(timed, what, work), []
        while wait([working], timeout=0.2).not_done:
            waits.append(median_ms(counter.output, 1, warm=False))
    yield working.result()
    yield Figure("… the slowest run meanwhile", ms(max(waits)))


def measure(folder):
    counter = line(node("Count", "data-store", operation="increment", key="n"), name="Counter")
    with (file := folder / "entries.csv").open("w") as opened:
        opened.write("scope,key,value\n")
        opened.writelines(f"shared,key-{number},value number {number}\n" for number in range(ENTRIES))
    yield timed("Preview an import", lambda: preview_import(file))
    yield from beside_runs("Import", lambda: import_entries(file), counter)

    def export(format):
        return sum(map(len, export_entries(Selection(), format)))

    yield timed("Export as JSON", lambda: export("json"))
    (exporting := threading.Thread(target=export, args=("csv",))).start()
    yield Figure("A run during an export", ms(median_ms(counter.output)))
    exporting.join()
    yield timed("Export as CSV", lambda: export("csv"))
    yield timed("Back up", lambda: write_backup(folder / "backup"))
    yield timed("Restore", lambda: restore_backup(folder / "backup"))
    yield timed("Count the runs that quote them", lambda: forgetting.runs_quoting(Selection()))
    yield timed("Erase, with runs and traces", lambda: forgetting.erase(Selection(), with_runs=True))
