"""Files: a CSV of five columns"""

import tracemalloc
from functools import partial
from itertools import count

from tests.benchmarks.figures import Figure, median_ms, ms
from tests.support.building import line, node
from webapp.values import MIB

_numbers = count()


def measure(folder):
    spans, peaks, appends = {}, {}, {}
    for size in (10, 10_000, 100_000):
        source = folder / f"{size}.csv"
        rows = (f'{n:08},Customer {n},"Köln, DE",{n % 977}.50,2024-03-01\n' for n in range(size))
        source.write_text("id,name,city,amount,date\n" + "".join(rows), encoding="utf-8")
        read = node("Read", "read-file", path=str(source))
        copy = line(read, node("Write", "write-file", path=str(folder / "copy.csv"), mode="replace"))
        yield Figure(f"Read {size:,} rows", ms(median_ms(line(read).output, 3)))
        yield Figure(f"Read and write {size:,} rows", ms(median_ms(copy.output, 3)))

        guarded = partial(_first_guarded_run, read, folder)
        spans[size], peaks[size] = median_ms(guarded, 3), _peak_mib(guarded)
        yield Figure(
            f"Read, Remove Duplicates, write {size:,} new rows", f"{ms(spans[size])}, {peaks[size]:,.1f} MiB at most"
        )
        appends[size] = median_ms(partial(line(node("Write", "write-file", path=str(source))).output, {"id": 1}))
        yield Figure(f"Append a row to {size:,}", ms(appends[size]))

    for what, figures, most in (("time", spans, 15), ("memory", peaks, 12), ("time to append a row", appends, 2)):
        growth = figures[100_000] / figures[10_000]
        yield Figure(f"From 10,000 rows to 100,000: {what}", f"{growth:.1f}×", f"at most {most}×", growth <= most)


def _first_guarded_run(read, folder):
    write = node("Write", "write-file", path=str(folder / f"new-{next(_numbers)}.csv"))
    line(read, node("New", "remove-duplicates", key="input.id"), write).output()


def _peak_mib(work):
    """Of Python's own allocations."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / MIB
    finally:
        tracemalloc.stop()
