"""What making facts costs: beside embedding the same turns, and in a small and a large store.

    python -m benchmarks.facts.cost DATA

DATA is the folder that holds longmemeval/ and locomo/. Times are CPU time over all threads, so other work on
the machine hardly moves them. The pipeline's cost is that of `remember` with facts, less that of the same
calls without. Each session is one call, to a store in a file.
"""

import argparse
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import count, cycle, islice
from pathlib import Path

import hitherto
from benchmarks.recall import datasets
from benchmarks.recall.report import table
from hitherto.memory.extract import LocalExtractor

COMPARED_TURNS = 400
SMALL_STORE, MEASURED_TURNS = 1000, 1000
# The large store repeats this many turns, which makes their slots far more crowded than new talk would.
DISTINCT_TURNS = 5000
# Stores are filled in large calls, since each call waits for the disk.
SESSIONS_A_CALL = 20

Talk = list[list[dict[str, str]]]

_hours = count()


def _take(sessions: Iterable[list[dict[str, str]]], turns: int) -> Talk:
    taken: Talk = []
    for session in sessions:
        taken.append(session[:turns])
        if (turns := turns - len(session)) <= 0:
            break
    return taken


def _sessions(cases: Iterable[datasets.Case]) -> Iterator[list[dict[str, str]]]:
    return (session.messages for case in cases for session in case.history)


def _remember(db: hitherto.Memory, session: list[dict[str, str]], *, wait: bool = True) -> float:
    hour = next(_hours)
    began = time.process_time()
    at = datetime(2015, 1, 1, tzinfo=UTC) + timedelta(hours=hour)
    receipt = db.remember(session, session=hour, at=at, wait=wait)
    if receipt.refused or receipt.unembedded or receipt.facts.failed:
        raise RuntimeError(f"A session was not stored whole: {receipt.notes or receipt.reasons}")
    return time.process_time() - began


def _per_turn(stores: list[tuple[Path, dict[str, object]]], talk: Talk) -> list[float]:
    """Milliseconds in each store. They take each session in turn, so that noise falls on all alike."""
    with ExitStack() as stack:
        opened = [stack.enter_context(hitherto.open(path, **options)) for path, options in stores]
        for db in opened:
            _remember(db, [{"content": "I started a warm-up last week."}])
        # Who goes first fills the caches of words for the rest, so that changes too.
        spent = [0.0] * len(opened)
        for number, session in enumerate(talk):
            for place in sorted(range(len(opened)), reverse=bool(number % 2)):
                spent[place] += _remember(opened[place], session)
    return [1000 * seconds / sum(map(len, talk)) for seconds in spent]


def _against_embedding(folder: Path, name: str, talk: Talk) -> list[object]:
    ways = [(False, False), ("default", False), (False, "local")]
    stores = [
        (folder / f"{name}{n}.db", {"embedder": way[0], "extractor": way[1]}) for n, way in enumerate(ways)
    ]
    bare, embedded, with_facts = _per_turn(stores, talk)
    embedding, pipeline = embedded - bare, with_facts - bare
    return [name, f"{embedding:.2f}", f"{pipeline:.2f}", f"{pipeline / embedding:.2f}"]


def _filled(path: Path, talk: Talk, turns: int) -> int:
    """Fill a store and count its claims. Only here are the claims of a repeated turn not extracted anew."""
    with hitherto.open(path, embedder=False, extractor=lru_cache(None)(LocalExtractor()), forget="ask") as db:
        sessions = iter(_take(cycle(talk), turns))
        while joined := [message for session in islice(sessions, SESSIONS_A_CALL) for message in session]:
            _remember(db, joined, wait=False)
        return db.process().claims


def _by_size(folder: Path, sessions: Iterator[list[dict[str, str]]], large: int) -> list[list[object]]:
    filling, measured = _take(sessions, DISTINCT_TURNS), _take(sessions, MEASURED_TURNS)
    sizes = (SMALL_STORE, large)
    claims = [_filled(folder / f"{size}.db", filling, size) for size in sizes]
    stores = [(folder / f"{size}.db", {"embedder": False, "forget": "ask"}) for size in sizes]
    bare = (folder / "bare.db", {"embedder": False, "extractor": False})
    small_cost, without, large_cost = _per_turn([stores[0], bare, stores[1]], measured)
    costs = small_cost - without, large_cost - without
    return [
        [f"{size:,}", f"{held:,}", f"{cost:.2f}", f"{cost / costs[0]:.2f}"]
        for size, held, cost in zip(sizes, claims, costs, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--turns", type=int, default=100_000, help="the size of the large store")
    arguments = parser.parse_args()
    assistant = _sessions(datasets.longmemeval(arguments.data / datasets.LONGMEMEVAL_FILE.format("dev")))
    friends = _sessions(datasets.locomo(arguments.data / datasets.LOCOMO_FILE, "dev"))
    with tempfile.TemporaryDirectory() as scratch:
        compared = [
            _against_embedding(Path(scratch), name, _take(sessions, COMPARED_TURNS))
            for name, sessions in (("LongMemEval", assistant), ("LoCoMo", friends))
        ]
        print(
            table(["turns of", "embedding, ms a turn", "pipeline, ms a turn", "ratio"], compared), flush=True
        )
        by_size = _by_size(Path(scratch), assistant, arguments.turns)
        print(table(["turns stored", "claims stored", "pipeline, ms a turn", "ratio"], by_size))


if __name__ == "__main__":
    main()
