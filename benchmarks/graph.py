"""Shows that `neighbors` and `path` cost in proportion to the edges that they visit, not to the graph.

Three seeded graphs differ only in size, each ten times the last. On each, the same kinds of call are timed in
CPU time and divided by the rows that the store fetched for them, which are counted at the back end.
"""

import argparse
import random
import sys
import tempfile
import time
from pathlib import Path

import hitherto
from hitherto.api.core import store_of

FULL_EDGES = 328_000
EDGES_PER_ENTITY = 2.6
AS_OF = 2000
# How much more a row may cost on the largest graph than on the smallest.
MOST_GROWTH = 2.0


def edges(count, entities):
    """Values are drawn with a skew, so that there are hubs. About two thirds of the edges hold at AS_OF."""
    rng = random.Random(count)
    for _ in range(count):
        at = rng.randrange(1950, 2010)
        yield {
            "entity": f"e{rng.randrange(entities)}",
            "relation": f"r{rng.randrange(20)}",
            "value": f"e{int(entities * rng.random() ** 2)}",
            "names": True,
            "at": at,
            "until": rng.choice([None, None, None, at + 15]),
        }


class Counting:
    """A log reader that counts the rows that it hands out."""

    def __init__(self, log):
        self._log, self.rows = log, 0

    def touching(self, *arguments):
        found = self._log.touching(*arguments)
        self.rows += len(found[2])
        return found

    def __getattr__(self, name):
        return getattr(self._log, name)


CALLS = {
    "neighbors, depth 2": lambda db, start, _: db.neighbors(start, depth=2, as_of=AS_OF),
    "path": lambda db, start, end: db.path(start, end, as_of=AS_OF),
}


def measure(count, calls, folder):
    """For each kind of call, the mean rows fetched and the mean microseconds, at the best of three passes."""
    entities = int(count / EDGES_PER_ENTITY)
    rng = random.Random(0)
    ends = [(f"e{rng.randrange(entities)}", f"e{rng.randrange(entities)}") for _ in range(calls)]
    with hitherto.open(folder / f"{count}.db") as db:
        db.add(edges(count, entities))
        log = store_of(db).log = Counting(store_of(db).log)
        for name, call in CALLS.items():
            passes = []
            for _ in range(3):
                log.rows, began = 0, time.process_time()
                for start, end in ends:
                    call(db, start, end)
                passes.append(time.process_time() - began)
            yield name, log.rows / calls, min(passes) * 1e6 / calls


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=FULL_EDGES, help="edges in the largest graph")
    parser.add_argument("--calls", type=int, default=200, help="calls of each kind on each graph")
    options = parser.parse_args(arguments)
    print("| call | edges in the graph | rows visited | ms a call | µs a row | against the smallest |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        results = [
            (name, count, rows, micros)
            for count in (options.edges // 100, options.edges // 10, options.edges)
            for name, rows, micros in measure(count, options.calls, Path(folder))
        ]
    smallest, worst = {}, 0.0
    for name, count, rows, micros in sorted(results):
        growth = micros / rows / smallest.setdefault(name, micros / rows)
        worst = max(worst, growth)
        print(
            f"| {name} | {count:,} | {rows:,.0f} | {micros / 1000:.2f} | {micros / rows:.1f} | {growth:.2f} |"
        )
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
