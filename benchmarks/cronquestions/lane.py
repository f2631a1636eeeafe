"""One run of the lane: load every store, ask it every question, and time its calls."""

import hashlib
import os
import platform
import re
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import apsw

from benchmarks.cronquestions.data import Dataset, read_facts
from benchmarks.cronquestions.driving import Store
from benchmarks.cronquestions.latency import race
from benchmarks.cronquestions.loading import load_apart
from benchmarks.cronquestions.peers.client import run_peer
from benchmarks.cronquestions.scoring import Scorer
from benchmarks.cronquestions.stores.ablations import EndsAsRetractions, OneClock
from benchmarks.cronquestions.stores.control import Control
from benchmarks.cronquestions.stores.floor import Floor
from benchmarks.cronquestions.stores.product import Hitherto
from benchmarks.cronquestions.targets import targets
from benchmarks.cronquestions.tenfold import measure_tenfold

# The floor and the wire store are loaded in turn this often, and each reports its median load.
_LOADS = 3
_READS_OF_THE_LARGEST_PAIR = 21


@dataclass(frozen=True)
class Settings:
    out: Path
    cache: Path
    split: str = "test"
    ablations: bool = True
    tenfold: bool = False
    # The Python of each peer's environment.
    peers: dict[str, Path] = field(default_factory=dict)
    semantica_years: int | None = None


def run(dataset: Dataset, settings: Settings, progress: Callable[[str], None]) -> dict[str, Any]:
    """The report, as JSON holds it. The predictions are saved under `settings.out`."""
    settings.cache.mkdir(parents=True, exist_ok=True)
    # Not the system's folder for temporary files: that is often memory, where a commit costs nothing.
    with tempfile.TemporaryDirectory(dir=settings.cache.resolve()) as scratch, ExitStack() as opened:
        return _Run(dataset, settings, progress, Path(scratch), opened).report()


class _Run:
    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        progress: Callable[[str], None],
        scratch: Path,
        opened: ExitStack,
    ) -> None:
        self._dataset, self._settings, self._progress = dataset, settings, progress
        self._scratch, self._opened = scratch, opened
        self._load_averages: dict[str, float] = {}
        self._digest = hashlib.sha256(dataset.facts.read_bytes()).hexdigest()
        self._begin("the control")
        questions = dataset.questions(settings.split)
        self._control = Control(dataset.facts)
        self._scorer = Scorer(questions, self._control, settings.out)
        self._calls = [call for outcome in self._scorer.control for call in outcome.calls]
        self._results = {"control": self._scorer.score(self._scorer.control)}

    def report(self) -> dict[str, Any]:
        stores = self._load_and_ask()
        self._time(stores)
        report = {"data": self._data(), "environment": _environment(), "stores": self._results}
        if self._settings.ablations:
            self._ablate()
        if self._settings.tenfold:
            self._begin("ten times the facts")
            small = {name: stores[name] for name in ("floor", "wire")}
            report["tenfold"] = measure_tenfold(self._dataset.facts, self._calls, small, self._scratch)
        for name, python in self._settings.peers.items():
            self._begin(name)
            folder = self._settings.cache / self._digest[:16] / name
            years = self._settings.semantica_years if name == "semantica" else None
            self._results[name] = run_peer(name, python, self._dataset.facts, self._scorer, folder, years)
        self._begin("the report")
        return report | {"load_average": self._load_averages, "targets": targets(report)}

    def _begin(self, phase: str) -> None:
        self._load_averages[phase] = os.getloadavg()[0]
        self._progress(phase)

    def _load(self, name: str) -> dict[str, Any]:
        return load_apart(name, self._dataset.facts, self._scratch / f"{name}.db")

    def _ask(self, name: str, kind: Callable[[Path], Any], database: str) -> Store:
        self._begin(f"questions to {name}")
        store = self._opened.enter_context(closing(kind(self._scratch / f"{database}.db")))
        self._results[name] = self._scorer.score(self._scorer.ask(name, store))
        return store

    def _load_and_ask(self) -> dict[str, Store]:
        self._begin("loads")
        loads = {"floor": [], "wire": [], "replay": []}
        for name in ["floor", "wire"] * _LOADS + ["replay"]:
            loads[name].append(self._load(name))
        stores = {}
        for name, made in loads.items():
            stores[name] = self._ask(name, Floor if name == "floor" else Hitherto, name)
            self._results[name]["load"] = sorted(made, key=lambda load: load["seconds"])[len(made) // 2]
        return stores

    def _time(self, stores: dict[str, Store]) -> None:
        self._begin("latency")
        latency = race({name: (store, self._calls) for name, store in stores.items()})
        reads = [self._control.largest_pair()] * _READS_OF_THE_LARGEST_PAIR
        largest = race({name: (store, reads) for name, store in stores.items()}, block=1)
        for name in stores:
            self._results[name] |= {"latency": latency[name], "largest_pair": largest[name]["history"]}

    def _ablate(self) -> None:
        self._ask("one-clock", OneClock, "wire")
        self._begin("the load with retractions")
        load = self._load("retractions")
        self._ask("retractions", EndsAsRetractions, "retractions")
        self._results["retractions"]["load"] = load

    def _data(self) -> dict[str, Any]:
        return self._dataset.about() | {
            "sha256": self._digest,
            "split": self._settings.split,
            "facts": sum(1 for _ in read_facts(self._dataset.facts)),
            "questions": len(self._scorer.control),
            "largest_pair": len(self._control.prepare(self._control.largest_pair())()),
        }


def _environment() -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = model[1] if model else platform.machine()
    return {
        "hitherto": version("hitherto"),
        "Python": platform.python_version(),
        "apsw": apsw.apsw_version(),
        "SQLite": apsw.sqlite_lib_version(),
        "machine": f"{os.cpu_count()} cores of {processor}, {platform.system()}",
    }
