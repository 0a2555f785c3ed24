"""A benchmark is a module `bench_NAME` whose `measure(folder)` yields figures. `folder / "data"` is already open."""

import statistics
import time
from typing import NamedTuple


class Figure(NamedTuple):
    what: str
    measured: str
    target: str = ""
    met: bool = True


def median_ms(work, times=7, warm=True):
    """After one call that is not counted, unless the caller has made that."""
    if warm:
        work()
    spans = []
    for _ in range(times):
        began = time.perf_counter()
        work()
        spans.append((time.perf_counter() - began) * 1000)
    return statistics.median(spans)


def ms(value):
    return f"{value:,.0f} ms" if value >= 10 else f"{value:.2g} ms"
