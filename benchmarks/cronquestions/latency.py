"""Times calls. Stores take turns in short blocks, so that a busy spell of the machine falls on all alike."""

import gc
import time
from collections.abc import Sequence

from benchmarks.cronquestions.calls import KINDS, Call
from benchmarks.cronquestions.driving import Store
from benchmarks.statistics import percentile

Latency = dict[str, float]


def summary(nanoseconds: Sequence[int]) -> Latency:
    p50, p99 = (percentile(nanoseconds, percent) / 1000 for percent in (50, 99))
    return {"calls": len(nanoseconds), "p50_us": p50, "p99_us": p99}


def by_kind(calls: Sequence[Call], nanoseconds: Sequence[int]) -> dict[str, Latency]:
    taken = {kind: [] for kind in KINDS}
    for call, duration in zip(calls, nanoseconds, strict=True):
        taken[call.kind].append(duration)
    return {kind: summary(durations) for kind, durations in taken.items() if durations}


def race(entrants: dict[str, tuple[Store, list[Call]]], block: int = 100) -> dict[str, dict[str, Latency]]:
    """Every entrant has equally many calls."""
    taken: dict[str, list[int]] = {name: [] for name in entrants}
    order = list(entrants)
    # The collector stays on, but must not walk the control's dictionaries in another store's time.
    gc.freeze()
    try:
        for first in range(0, len(entrants[order[0]][1]), block):
            for name in order:
                store, calls = entrants[name]
                taken[name] += [_time(store, call) for call in calls[first : first + block]]
            order.append(order.pop(0))
    finally:
        gc.unfreeze()
    return {name: by_kind(calls, taken[name]) for name, (_, calls) in entrants.items()}


def _time(store: Store, call: Call) -> int:
    read = store.prepare(call)
    started = time.perf_counter_ns()
    returned = read()
    nanoseconds = time.perf_counter_ns() - started
    # Held until here, so that freeing the rows is not timed.
    del returned
    return nanoseconds
