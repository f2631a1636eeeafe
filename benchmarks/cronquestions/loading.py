"""Loads a store in a process of its own, so that the peak memory is the load's."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.cronquestions.cost import file_mb, measured
from benchmarks.cronquestions.data import LaneError
from benchmarks.cronquestions.stores import ablations, floor, product

_LOADERS = {
    "floor": floor.load,
    "wire": partial(product.load, clock="write"),
    "replay": partial(product.load, clock="replay"),
    "retractions": ablations.load_with_retractions,
}


def run_module(python: Path | str, module: str, *arguments: Path | str) -> str:
    """Run a module of the lane, in any environment, and return what it printed."""
    checkout = Path(__file__).parents[2]
    done = subprocess.run([python, "-m", module, *arguments], cwd=checkout, capture_output=True, text=True)
    if done.returncode:
        raise LaneError(f"{module} failed under {python}:\n{done.stderr}")
    return done.stdout


def load_apart(store: str, facts: Path, database: Path) -> dict[str, Any]:
    for earlier in database.parent.glob(f"{database.name}*"):
        earlier.unlink()
    return json.loads(run_module(sys.executable, __name__, store, facts, database))


def _load(store: str, facts: Path, database: Path) -> dict[str, Any]:
    if store in ("wire", "replay"):
        facts = product.write_importable(facts, database.with_name("importable.tsv"))
    with measured() as cost:
        counts = _LOADERS[store](facts, database)
    return cost | counts | {"file_mb": file_mb(database)}


if __name__ == "__main__":
    print(json.dumps(_load(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))))
