"""How fast each caller may ask."""

import threading
import time

from hitherto.errors import Denied

_CALLERS_KEPT = 100_000


class Rate:
    """A bucket for each caller, which holds one second's requests. A rate of 0 is no limit."""

    def __init__(self, per_second: float) -> None:
        self._per_second = per_second
        self._buckets: dict[str, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def spend(self, caller: str) -> None:
        if not (rate := self._per_second):
            return
        with self._lock:
            now, size = time.monotonic(), max(rate, 1)
            left, then = self._buckets.pop(caller, (size, now))
            left = min(size, left + (now - then) * rate)
            self._buckets[caller] = left - (left >= 1), now
            if len(self._buckets) > _CALLERS_KEPT:
                del self._buckets[next(iter(self._buckets))]
        if left < 1:
            raise Denied(f"Over {rate:,g} requests a second. Wait, and try again.", "too_many_requests")
