"""Ten times the facts: ten copies of the graph under different names, so that each call has the same rows."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.cronquestions.calls import Call
from benchmarks.cronquestions.data import Fact, LaneError, read_facts, write_facts
from benchmarks.cronquestions.driving import Store
from benchmarks.cronquestions.latency import race
from benchmarks.cronquestions.loading import load_apart
from benchmarks.cronquestions.stores.floor import Floor
from benchmarks.cronquestions.stores.product import Hitherto

_COPIES = 10
_LOADS_ON_EACH_SIDE = 2


def measure_tenfold(facts: Path, calls: list[Call], small: dict[str, Store], scratch: Path) -> dict[str, Any]:
    """`small` has the floor and the wire store at their first size, to be timed beside the large ones."""
    asked = [call for call in calls if call.kind == "at"]
    if not asked:
        raise LaneError("No question asks about a year, so --tenfold has nothing to time. Leave it out.")
    larger = scratch / "tenfold.txt"
    write_facts(larger, _copies(list(read_facts(facts))))
    loads = {name: _loads(name, facts, larger, scratch) for name in small}
    spread = [call._replace(entity=_name(call.entity, place % _COPIES)) for place, call in enumerate(asked)]
    with (
        closing(Floor(scratch / "tenfold-floor.db")) as floor,
        closing(Hitherto(scratch / "tenfold-wire.db")) as wire,
    ):
        large = {"floor": floor, "wire": wire}
        for name, store in large.items():
            if _values_found(store, spread) != _values_found(small[name], asked):
                raise LaneError(f"With ten times the facts, the {name} store gives other answers.")
        timed = race(
            {name: (store, asked) for name, store in small.items()}
            | {f"large {name}": (store, spread) for name, store in large.items()}
        )
    return {
        name: loads[name] | {"at": timed[f"large {name}"]["at"], "at_before": timed[name]["at"]}
        for name in small
    }


def _loads(store: str, facts: Path, larger: Path, scratch: Path) -> dict[str, Any]:
    """The large load stands between loads of the first size, since a machine's speed drifts."""
    around = [load_apart(store, facts, scratch / "around.db") for _ in range(_LOADS_ON_EACH_SIDE)]
    load = load_apart(store, larger, scratch / f"tenfold-{store}.db")
    around += [load_apart(store, facts, scratch / "around.db") for _ in range(_LOADS_ON_EACH_SIDE)]
    before = {cost: median(each[cost] for each in around) for cost in ("seconds", "peak_mb")}
    return {"load": load, "load_before": before}


def _copies(graph: list[Fact]) -> Iterator[Fact]:
    """Each copy starts elsewhere, or a row would always land on the page that its twin has just loaded."""
    for row in range(len(graph)):
        for copy in range(_COPIES):
            fact = graph[(row + copy * len(graph) // _COPIES) % len(graph)]
            yield fact._replace(entity=_name(fact.entity, copy), value=_name(fact.value, copy))


def _name(name: str, copy: int) -> str:
    return f"{name}{copy}"


def _values_found(store: Store, calls: list[Call]) -> list[int]:
    return [len(store.rows(call, store.prepare(call)())) for call in calls]
