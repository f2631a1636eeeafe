"""python -m benchmarks.scale: whether PostgreSQL's reads stay quick, and its vector index good, at size.

A store and one of a tenth of its size are read in turns, on a server that this starts and stops.
"""

import random
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from statistics import median

import click
import numpy as np

import hitherto
from benchmarks.recall.cache import FOLDER
from hitherto import backends
from hitherto.api.core import store_of
from hitherto.retrieval.indexed_vectors import NEAREST
from hitherto.retrieval.signals import WEIGHTS
from hitherto.store import reading, writing
from hitherto.store.handle import Store
from tests.postgres import Server, Unavailable

_FACTS, _TENANTS, _TURNS = 3_000_000, 10_000, 100_000
_FACTS_OF_AN_ENTITY, _FACTS_OF_A_TENANT = 20, 40
_WRITE_ROWS = 100_000
_READS, _BLOCK = 4000, 100
_QUERIES, _DIMENSION = 100, 384
# Loading is not what is measured here.
_SETTINGS = {"fsync": "off", "shared_buffers": "1GB", "max_wal_size": "4GB"}


def generated_fact(n: int, entities: int) -> dict[str, object]:
    entity, nth = divmod(n, _FACTS_OF_AN_ENTITY)
    start = 1950 + 10 * (nth // 4)
    value = f"entity {n * 7919 % entities}"
    return {
        "entity": f"entity {entity}",
        "relation": f"relation {nth % 4}",
        "value": value,
        "names": True,
        "at": start,
        "until": start + 15,
    }


def _reads(backend: backends.Backend, tenants: int, facts: int) -> Iterator[Callable[[], object]]:
    """Fill a store, with `facts` in each tenant, and give reads that are spread over all of it."""
    entities = max(1, facts // _FACTS_OF_AN_ENTITY)
    stores = [Store(backend, f"tenant {n}") for n in range(tenants)]
    for store in stores:
        for first in range(0, facts, _WRITE_ROWS):
            rows = (generated_fact(n, entities) for n in range(first, min(first + _WRITE_ROWS, facts)))
            writing.write(store, rows, keep_ids=False)
    rng = random.Random(0)
    for _ in range(_READS):
        pair = f"entity {rng.randrange(entities)}", f"relation {rng.randrange(4)}"
        yield partial(
            reading.resolve, rng.choice(stores), *pair, "out", f"{rng.randrange(1950, 2000)}-07-01", None
        )


def _compare(server: Server, label: str, small: tuple[int, int], large: tuple[int, int]) -> str:
    with (
        closing(backends.connect(server.url(), create=True)) as one,
        closing(backends.connect(server.url(), create=True)) as other,
    ):
        reads = [list(_reads(one, *small)), list(_reads(other, *large))]
        server.sql("VACUUM ANALYZE")
        # Once untimed, so that each tenant's handle knows its relations, as in a server that is running.
        if not all(read().values for each in reads for read in each):
            raise click.ClickException("A read found nothing, so its time would mean nothing.")
        taken: list[list[float]] = [[], []]
        for first in range(0, _READS, _BLOCK):
            for each, times in zip(reads, taken, strict=True):
                times += map(_seconds, each[first : first + _BLOCK])
    tenth, whole = (median(times) * 1e6 for times in taken)
    ratio = f"{whole / tenth:.2f} times that at a tenth ({whole:.0f} and {tenth:.0f} µs)"
    return f"| median read at {label} | {ratio} | 1.5 |"


def _seconds(act: Callable[[], object]) -> float:
    began = time.perf_counter()
    act()
    return time.perf_counter() - began


def _vectors(count: int) -> tuple[str, np.ndarray]:
    """Real ones if the recall benchmark has cached enough. Else clusters that overlap, in 48 dimensions."""
    rng = np.random.default_rng(0)
    if (FOLDER / "vectors.db").exists():
        with closing(sqlite3.connect(FOLDER / "vectors.db", timeout=60)) as cache:
            sql = "select vector from vectors where length(vector) = ? limit ?"
            real = [vector for (vector,) in cache.execute(sql, (4 * _DIMENSION, count))]
        if len(real) == count:
            return "real", rng.permutation(np.frombuffer(b"".join(real), "<f4").reshape(count, -1))
    topics = rng.standard_normal((max(1, count // 100), 48))
    latent = topics[rng.integers(len(topics), size=count)] + rng.standard_normal((count, 48))
    made = latent @ rng.standard_normal((48, _DIMENSION)) + 2 * rng.standard_normal((count, _DIMENSION))
    return "generated", (made / np.linalg.norm(made, axis=1, keepdims=True)).astype(np.float32)


def _index_quality(server: Server, turns: int) -> str:
    kind, vectors = _vectors(turns + _QUERIES)

    def embed(texts: Sequence[str]) -> np.ndarray:
        return vectors[[int(text[1:]) if text[1:].isdigit() else 0 for text in texts]]

    # Nine tenths are indexed at once, and the rest one write after another.
    with hitherto.open(server.url(index_from=turns * 9 // 10), embedder=embed, extractor=False) as db:
        for first in range(0, turns, 1000):
            db.remember([f"t{n}" for n in range(first, min(first + 1000, turns))], session=first, at="2020")
        reader = store_of(db).backend.turns("default", "")
        index, stored = reader.vector_index(reader.state().model), vectors[:turns].astype("f2").astype("f4")
        if index is None:
            raise click.ClickException("The server has no pgvector.")
        by_index = by_recall = 0
        for n in range(turns, turns + _QUERIES):
            cosines = stored @ vectors[n]
            # By value, since real vectors have twins.
            tenth = np.partition(cosines, -10)[-10] - 1e-4
            by_index += sum(
                cosines[number - 1] >= tenth for number in index.nearest(vectors[n].tolist(), NEAREST)[:10]
            )
            weights = dict.fromkeys(WEIGHTS, 0.0) | {"dense": 1.0}
            by_recall += sum(
                cosines[int(hit.text[1:])] >= tenth for hit in db.recall(f"q{n}", weights=weights).hits
            )
    shares = f"{by_index / _QUERIES / 10:.1%}; through `recall`, {by_recall / _QUERIES / 10:.1%}"
    return (
        f"| of the exact top 10 among {turns:,} turns, found by the index ({kind} vectors) | {shares} | 95% |"
    )


@click.command()
@click.option(
    "--size", default=1.0, type=click.FloatRange(0.005, 10), help="1 is the size that the docs give."
)
@click.option("--only", type=click.Choice(["facts", "tenants", "turns"]), help="Run one of the three parts.")
def main(size: float, only: str | None) -> None:
    """Measure PostgreSQL at 3 million facts, at 10,000 tenants, and at 100,000 turns in one scope."""
    facts, tenants, turns = (round(full * size) for full in (_FACTS, _TENANTS, _TURNS))
    each = _FACTS_OF_A_TENANT
    parts = {
        "facts": lambda server: _compare(server, f"{facts:,} facts", (1, facts // 10), (1, facts)),
        "tenants": lambda server: _compare(
            server, f"{tenants:,} tenants", (tenants // 10, each), (tenants, each)
        ),
        "turns": lambda server: _index_quality(server, turns),
    }
    click.echo("| | measured | target |\n|---|---|---|")
    try:
        with Server(_SETTINGS) as server:
            for name in [only] if only else parts:
                click.echo(parts[name](server))
    except Unavailable as reason:
        raise click.ClickException(str(reason)) from None


if __name__ == "__main__":
    main()
