"""Runs a peer in its own environment, and stands in for it with the rows that it returned."""

import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.cronquestions.calls import Call, spread
from benchmarks.cronquestions.data import Fact, LaneError
from benchmarks.cronquestions.driving import Row, rows_of
from benchmarks.cronquestions.latency import by_kind
from benchmarks.cronquestions.loading import run_module
from benchmarks.cronquestions.peers.worker import read_saved
from benchmarks.cronquestions.scoring import Scorer

# The most calls of each kind that are timed. On the full graph, one call to Semantica takes many seconds.
TIMED = {
    "semantica": {"at": 2, "history": 1, "touch": 1},
    "memvara": {"at": 10_000, "history": 2_000, "touch": 50},
}


class _Saved:
    def __init__(self, answers: Path) -> None:
        self._rows = read_saved(answers)

    def prepare(self, call: Call) -> Callable[[], list[Fact]]:
        return lambda: self._rows[call]

    def rows(self, _: Call, returned: list[Fact]) -> list[Row]:
        return rows_of(returned)


def run_peer(
    name: str, python: Path, facts: Path, scorer: Scorer, folder: Path, years: int | None
) -> dict[str, Any]:
    """`folder` keeps the answers for the next run. `years` limits `at` to the years most asked about."""
    if not python.is_file():
        raise LaneError(f"{python} is not a Python. Name the one in {name}'s environment.")
    asked = Counter(call.year for outcome in scorer.control for call in outcome.calls if call.kind == "at")
    sampled = {year for year, _ in asked.most_common(years)}
    outcomes = [o for o in scorer.control if all(c.year is None or c.year in sampled for c in o.calls)]
    calls = [call for outcome in outcomes for call in outcome.calls]
    timed = [call for kind, count in TIMED[name].items() for call in spread(calls, kind, count)]
    distinct = list(dict.fromkeys(calls))
    result = _work(name, python, folder, {"facts": str(facts), "calls": distinct, "timed": timed})
    score = scorer.score(scorer.ask(name, _Saved(Path(result["answers"])), [o.index for o in outcomes]))
    # Questions are answered from saved rows, so their time is not the peer's.
    del score["question_latency"]
    return score | {
        "version": result["version"],
        "load": result["load"],
        "latency": by_kind(timed, result["nanoseconds"]),
        "sample": {
            "years": sorted(sampled) if len(sampled) < len(asked) else None,
            "distinct_calls": len(distinct),
            "calls_reused": result["calls_reused"],
            "timed_calls_that_differ": result["timed_calls_that_differ"],
        },
    }


def _work(name: str, python: Path, folder: Path, job: dict[str, Any]) -> dict[str, Any]:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
    run_module(python.absolute(), f"{__package__}.{name}_driver", (folder / "job.json").resolve())
    return json.loads((folder / "result.json").read_text(encoding="utf-8"))
