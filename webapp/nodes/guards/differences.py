"""How two values differ, at a cost that grows only with their size."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from webapp.values import Object


def subtract(current: Any, previous: Any) -> int | float:
    """As the numbers are written, so that 19.99 less 19.89 is 0.1."""
    from fractions import Fraction

    exact = Fraction(str(current)) - Fraction(str(previous))
    return int(exact) if exact.denominator == 1 or abs(exact) > 2**53 else float(exact)


def lines_of(text: str, ignored: Sequence[str]) -> list[str]:
    return [line for line in text.splitlines() if not any(part in line for part in ignored)]


def compare_lines(previous: list[str], current: list[str]) -> Object:
    added, removed = _without(current, previous), _without(previous, current)
    if not added and not removed:  # the same lines in another order
        moved = [(old, new) for old, new in zip(previous, current, strict=True) if old != new]
        added, removed = [new for _, new in moved], [old for old, _ in moved]
    return {"added": added, "removed": removed}


def _without(lines: list[str], others: list[str]) -> list[str]:
    spare, kept = Counter(others), []
    for line in lines:
        spare[line] -= 1
        if spare[line] < 0:
            kept.append(line)
    return kept
