"""What a load costs the process that makes it."""

import re
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def measured() -> Iterator[dict[str, Any]]:
    """A dict that gains the block's seconds and the process's peak memory when the block ends."""
    cost: dict[str, Any] = {}
    wall, cpu = time.perf_counter(), time.process_time()
    yield cost
    cost.update(seconds=time.perf_counter() - wall, cpu_seconds=time.process_time() - cpu, peak_mb=_peak_mb())


def file_mb(database: Path) -> float:
    """With its write-ahead log, if one is left."""
    return sum(file.stat().st_size for file in database.parent.glob(f"{database.name}*")) / 1e6


def _peak_mb() -> float:
    if sys.platform == "linux":
        # Linux's ru_maxrss survives exec, so a child would report its parent's peak.
        return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
