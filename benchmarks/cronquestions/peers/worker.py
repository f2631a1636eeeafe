"""What every peer's process does: make the calls that are not saved yet, then time a sample and check it."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

from benchmarks.cronquestions.calls import Call
from benchmarks.cronquestions.data import Fact


class Driver(Protocol):
    # Seconds, rows, file size and peak memory.
    load: dict[str, Any]

    def prepare(self, call: Call) -> Callable[[], Any]:
        """The read that is timed."""

    def facts(self, call: Call, returned: Any) -> Iterable[Fact]:
        """What that read returned, in the lane's terms."""

    def answer(self, calls: list[Call]) -> Iterator[tuple[Call, Iterable[Fact]]]:
        """Each call's rows. Calls may share a read."""


def read_saved(path: Path) -> dict[Call, list[Fact]]:
    saved = {}
    for line in path.read_text(encoding="utf-8").splitlines() if path.exists() else ():
        try:
            call, rows = json.loads(line)
        except ValueError:
            # An interrupted run leaves half a line. That call is made again.
            continue
        saved[Call(*call)] = [Fact(*row) for row in rows]
    return saved


def serve(package: str, open_driver: Callable[[Path, Path], Driver]) -> None:
    """Do the job whose file is the process's argument, and write the result beside it."""
    job_file = Path(sys.argv[1])
    job = json.loads(job_file.read_text(encoding="utf-8"))
    folder = job_file.parent / version(package)
    folder.mkdir(exist_ok=True)
    driver = open_driver(Path(job["facts"]), folder)
    answers = folder / "answers.jsonl"
    reused = read_saved(answers)
    missing = [call for call in (Call(*call) for call in job["calls"]) if call not in reused]
    with answers.open("a", encoding="utf-8", buffering=1) as file:
        file.write("\n")
        for call, rows in driver.answer(missing):
            file.write(json.dumps([call, list(rows)]) + "\n")
    saved = read_saved(answers) if missing else reused
    timed = [_timed(driver, Call(*call), saved) for call in job["timed"]]
    result = {
        "version": version(package),
        "load": driver.load,
        "answers": str(answers),
        "calls_reused": len(job["calls"]) - len(missing),
        "nanoseconds": [nanoseconds for nanoseconds, _ in timed],
        "timed_calls_that_differ": sum(not same for _, same in timed),
    }
    job_file.with_name("result.json").write_text(json.dumps(result), encoding="utf-8")


def _timed(driver: Driver, call: Call, saved: dict[Call, list[Fact]]) -> tuple[int, bool]:
    read = driver.prepare(call)
    started = time.perf_counter_ns()
    returned = read()
    nanoseconds = time.perf_counter_ns() - started
    return nanoseconds, set(driver.facts(call, returned)) == set(saved[call])
