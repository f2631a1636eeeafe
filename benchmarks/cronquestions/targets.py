"""What the store must show on the full-size graph, and whether a run shows it."""

from collections.abc import Iterator
from typing import Any

from benchmarks.cronquestions.peers.client import TIMED

Target = dict[str, Any]


def targets(report: dict[str, Any]) -> list[Target]:
    """A target whose part of the lane did not run is listed as not measured."""
    stores = report["stores"]
    return [*_answers(stores), *_costs(stores), _against_peers(stores), *_growth(report)]


def _target(figure: str, measured: float | None, sense: str, bound: float, unit: str = " times") -> Target:
    holds = None if measured is None else measured <= bound if sense == "at most" else measured >= bound
    return {
        "figure": figure,
        "measured": measured,
        "sense": sense,
        "bound": bound,
        "unit": unit,
        "holds": holds,
    }


def _median_at(store: dict[str, Any]) -> float | None:
    return store["latency"].get("at", {}).get("p50_us")


def _ratio(above: float | None, below: float | None) -> float | None:
    return None if above is None or below is None else above / below


def _answers(stores: dict[str, Any]) -> Iterator[Target]:
    differ = stores["wire"]["differ"] + stores["replay"]["differ"]
    yield _target("predictions that differ from the control, both clocks", differ, "at most", 0, "")
    joins = stores["wire"]["hits_at_1"].get("time_join", {}).get("percent")
    yield _target("Hits@1 on time joins", joins, "at least", 99, "%")


def _costs(stores: dict[str, Any]) -> Iterator[Target]:
    wire, floor = stores["wire"], stores["floor"]
    yield _target("median `at` / bare SQLite", _ratio(_median_at(wire), _median_at(floor)), "at most", 3)
    largest = wire["largest_pair"]["p50_us"] / floor["largest_pair"]["p50_us"]
    yield _target("`history` of the largest pair / bare SQLite", largest, "at most", 4)
    yield _target("load / bare SQLite", wire["load"]["seconds"] / floor["load"]["seconds"], "at most", 2)
    yield _target("file", wire["load"]["file_mb"], "at most", 85, " MB")


def _against_peers(stores: dict[str, Any]) -> Target:
    medians = [_median_at(stores[name]) for name in TIMED if name in stores]
    fastest = min(filter(None, medians), default=None)
    return _target(
        "median `at`, fastest peer / hitherto", _ratio(fastest, _median_at(stores["wire"])), "at least", 2
    )


def _growth(report: dict[str, Any]) -> Iterator[Target]:
    at = seconds = memory = None
    if "tenfold" in report:
        large = report["tenfold"]["wire"]
        at = large["at"]["p50_us"] / large["at_before"]["p50_us"]
        seconds, memory = (
            large["load"][cost] / large["load_before"][cost] for cost in ("seconds", "peak_mb")
        )
    yield _target("ten times the facts: median `at`", at, "at most", 1.5)
    yield _target("ten times the facts: load", seconds, "at most", 13)
    yield _target("ten times the facts: peak memory of the load", memory, "at most", 1.5)
