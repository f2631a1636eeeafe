"""The lane on PostgreSQL, beside the least that the same server can do with the same tables and indexes."""

import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import hitherto
from benchmarks.cronquestions.calls import Call
from benchmarks.cronquestions.data import Dataset
from benchmarks.cronquestions.driving import midyear
from benchmarks.cronquestions.latency import race
from benchmarks.cronquestions.scoring import Scorer
from benchmarks.cronquestions.stores import product
from benchmarks.cronquestions.stores.control import Control
from hitherto.backends.postgres.schema import digest
from hitherto.backends.postgres.session import Session
from hitherto.backends.postgres.terms import term
from tests.postgres import Server, as_superuser, schema_of

_LOADED = ("term", "word", "entry")
_AT = f"""
    SELECT {{far}}, at, until FROM @entry
    WHERE tenant = $1 AND {{near}}_id = {term("$3")} AND relation_id = {term("$4")}
    AND at <= $5 AND (until IS NULL OR $5 < until)"""
_BARE = {"out": _AT.format(near="entity", far="value"), "in": _AT.format(near="value", far="entity")}
_BLOCK_BYTES = 2**20


class _Bare:
    """A prepared query for three columns, with no second clock, no resolution and no pool."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def prepare(self, call: Call) -> Callable[[], Any]:
        keys = ("default", "", digest(call.entity), digest(call.relation), midyear(call.year).micros)
        return partial(self._session.rows, _BARE[call.direction], *keys)


def run(dataset: Dataset, out: Path, split: str, loads: int) -> dict[str, Any]:
    scorer = Scorer(dataset.questions(split), Control(dataset.facts), out)
    table = product.write_importable(dataset.facts, out / "importable.tsv")
    # The server's own defaults, so commits wait for the disk.
    with Server({}) as server:
        ours, bare = [], []
        for _ in range(loads):
            url, began = server.url(pool_size=1), time.perf_counter()
            rows = product.load(table, url, "write")["rows"]
            ours.append(time.perf_counter() - began)
            bare.append(_bare_copy(url, server.url()))
        server.sql("VACUUM ANALYZE")
        [(size,)] = server.sql(
            "SELECT sum(pg_total_relation_size(oid)) FROM pg_class"
            " WHERE relnamespace = to_regnamespace(%s) AND relkind = 'r'",
            [schema_of(url)],
        )
        with closing(product.Hitherto(url)) as store:
            score = scorer.score(scorer.ask("postgres", store))
            calls = [call for outcome in scorer.control for call in outcome.calls if call.kind == "at"]
            latency = race({"ours": (store, calls), "bare": (_Bare(_only_connection(store)), calls)})
    table.unlink()
    return {
        "facts": rows,
        "questions": len(scorer.control),
        "differ": score["differ"],
        "at_us": {name: by_kind["at"]["p50_us"] for name, by_kind in latency.items()},
        "load_seconds": {"ours": sorted(ours)[loads // 2], "bare": sorted(bare)[loads // 2]},
        "bytes_per_fact": round(size / rows),
    }


def markdown(result: dict[str, Any]) -> str:
    at, load = result["at_us"], result["load_seconds"]
    return f"""\
{result["facts"]:,} facts, at {result["bytes_per_fact"]} bytes each with their indexes.

| | hitherto | bare | ratio | target |
|---|---|---|---|---|
| of {result["questions"]:,} predictions, differ from the control | {result["differ"]} | | | 0 |
| median `at` | {at["ours"]:.0f} µs | {at["bare"]:.0f} µs | {at["ours"] / at["bare"]:.2f} | 2 |
| load | {load["ours"]:.1f} s | {load["bare"]:.1f} s | {load["ours"] / load["bare"]:.2f} | 3 |"""


def _only_connection(store: product.Hitherto) -> Session:
    readers = store._db._store.backend._database._readers
    session = readers.take(time.monotonic())
    readers.give_back(session)
    return session


def _bare_copy(loaded: str, empty: str) -> float:
    """The seconds that COPY takes for the same rows, given them ready in the server's binary format."""
    hitherto.open(empty).close()
    with as_superuser(loaded) as connection, connection.cursor() as cursor:
        data = {}
        for table in _LOADED:
            with cursor.copy(f"COPY {schema_of(loaded)}.{table} TO STDOUT (FORMAT binary)") as copy:
                data[table] = b"".join(copy)
        began = time.perf_counter()
        with connection.transaction():
            for table, rows in data.items():
                with cursor.copy(f"COPY {schema_of(empty)}.{table} FROM STDIN (FORMAT binary)") as copy:
                    for start in range(0, len(rows), _BLOCK_BYTES):
                        copy.write(rows[start : start + _BLOCK_BYTES])
        return time.perf_counter() - began
