"""QuickJS, fenced in by time and memory. It has no files, network or host to reach."""

import re
import time
from collections.abc import Callable, Container
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import _quickjs

from webapp.database.preferences import RAISE_IT, Preferences
from webapp.errors import Refusal
from webapp.values import MIB, to_json

# Each is loaded only by a run that uses one of its names.
DATE_HELPERS = ("today", "formatDate", "parseDate", "addTime")
COMPARISONS = ("isEmpty", "contains", "startsWith", "isMore", "isAtLeast", "isLess", "isAtMost")

_STACK_BYTES = 512 * 1024
_AS_SHAPES = bytes.maketrans(b"123456789:[]}", b"000000000,,,,")  # a digit becomes 0, and a number's neighbour a comma


@lru_cache(2048)  # each edit in the editor makes the whole plan anew
def compile_script(source: str) -> bytes:
    """Bytecode that any sandbox can load. Nothing is run."""
    context = _quickjs.Context()
    context.set_max_stack_size(_STACK_BYTES)
    try:
        bytecode: bytes = context.compile(source)
    except (_quickjs.JSException, ValueError) as error:
        message, _, stack = str(error).partition("\n")
        raise Refusal(explain(message, stack, source)) from None
    return bytecode


def explain(message: str, stack: str, source: str) -> str:
    """A JavaScript error as a sentence, with its line if the script has several."""
    # The wrapper around a script adds a last line.
    lines = source.count("\n")
    place = re.search(r"<input>:(\d+)", stack)
    where = f" (line {min(int(place[1]), lines)})" if place and lines > 1 else ""
    if re.search("cannot convert .*bigint|bigint .*not", message, re.IGNORECASE):
        return f"{message}{where}. Integers past 2^53 are BigInt: calculate with BigInt on both sides, as in id + 1n."
    if unknown := re.fullmatch(r"ReferenceError: '?(\w+)'? is not defined", message):
        return f"{message}{where}. If it is a field of the item, write input.{unknown[1]}."
    return f"{message.rstrip('.')}{where}."


@cache
def _library(name: str) -> bytes:
    return compile_script(Path(__file__).with_name(name).read_text("utf-8"))


class Sandbox:
    """One workflow's JavaScript for one run, on one thread. Nothing in it outlives the run."""

    def __init__(self, limits: Preferences, timezone: str | None) -> None:
        self.seconds_used = 0.0  # in the present step
        self._limits = limits
        self._timezone = timezone
        self._context: Any = None
        self._make_evaluator: Any = None
        self._has_dates = False

    def load(self, bytecode: bytes, names: Container[str]) -> Any:
        """An evaluator for a compiled function that reads these names, to be given to `call`."""
        if self._context is None:
            self._context = _quickjs.Context()
            self._context.set_max_stack_size(_STACK_BYTES)
            self._context.set_memory_limit(self._limits.script_mib * MIB)
            self._make_evaluator = self._context.eval_bytecode(_library("prelude.js"))
        if not self._has_dates and any(name in names for name in DATE_HELPERS):
            from webapp.expressions.timezones import offset_table, zone_named

            offsets = offset_table(zone_named(self._timezone))
            self._limited(lambda: self._context.eval_bytecode(_library("dates.js"))(offsets))
            self._has_dates = True
        if any(name in names for name in COMPARISONS):
            self._limited(lambda: self._context.eval_bytecode(_library("comparisons.js")))
        return self._limited(lambda: self._make_evaluator(self._context.eval_bytecode(bytecode)))

    def call(self, evaluator: Any, data: Any) -> str:
        text = to_json(data)
        # Reading them exactly takes twice as long, so long fractions and IDs in text must not look like one.
        shapes = text.encode().translate(_AS_SHAPES, delete=b"+-")
        has_big_numbers = b"," + b"0" * 16 in shapes or b"0e00," in shapes
        reply: str = self._limited(lambda: evaluator(text, has_big_numbers))
        return reply

    def out_of_memory(self) -> Refusal:
        return Refusal(f"JavaScript needed more than its limit of {self._limits.script_mib} MiB of memory. {RAISE_IT}")

    def _limited(self, work: Callable[[], Any]) -> Any:
        limit, began = self._limits.script_seconds, time.thread_time()
        too_slow = f"JavaScript ran past its limit of {limit} s in one step. Look for an endless loop. {RAISE_IT}"
        if self.seconds_used >= limit:
            raise Refusal(too_slow)
        self._context.set_time_limit(limit - self.seconds_used)
        try:
            return work()
        except _quickjs.JSException as error:
            message = str(error).partition("\n")[0]
            if "interrupted" in message:
                self.seconds_used = limit
                raise Refusal(too_slow) from None
            # With no memory left for an error object, QuickJS throws null.
            raise (
                self.out_of_memory() if "out of memory" in message or message == "null" else Refusal(message)
            ) from None
        finally:
            self.seconds_used += time.thread_time() - began
