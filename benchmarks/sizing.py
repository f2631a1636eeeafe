"""python -m benchmarks.sizing: the bytes that a fact, a turn and a tenant take on PostgreSQL.

Each is the growth of a store's tables and indexes, after a plain VACUUM. The talk is that of the development
conversations, told over and over. Its vectors are random, and of the default model's size.
"""

import json
import zlib
from functools import partial
from itertools import cycle, groupby, islice
from operator import itemgetter
from pathlib import Path
from statistics import mean

import click
import numpy as np

import hitherto
from benchmarks.scale import generated_fact
from hitherto.api.core import for_tenant
from tests.postgres import FOR_TESTS, Server, Unavailable, schema_of

_FACTS, _PEOPLE, _TENANTS = 100_000, 110, 1000
_DIMENSION, _LONG_TURN = 384, 1000
_TALK = Path(__file__).parent / "facts" / "conversations" / "development"
_SIZES = """
    SELECT sum(pg_table_size(oid))::bigint, sum(pg_indexes_size(oid))::bigint FROM pg_class
    WHERE relnamespace = to_regnamespace(%s) AND relkind = 'r'"""


def _embed(texts):
    # The same for the same text, as the store checks.
    return [np.random.default_rng(zlib.crc32(text.encode())).standard_normal(_DIMENSION) for text in texts]


def _growth(server, fill, **options):
    """Bytes in tables and in indexes, for each of the things that `fill` counts."""
    url = server.url(**options)

    def sizes():
        server.sql("VACUUM")
        return np.array(server.sql(_SIZES, [schema_of(url)])[0])

    with hitherto.open(url, embedder=_embed) as db:
        before = sizes()
        count = fill(db)
    return (sizes() - before) / count


def _facts(db, count):
    return db.add(generated_fact(n, count // 20) for n in range(count)).recorded


def _tenants(db, count):
    return sum(for_tenant(db, f"tenant {n}").add([generated_fact(0, 1)]).recorded for n in range(count))


def _turns(db, people, *, scopes):
    """With `scopes`, each person has one. Else all is in one."""
    stored = 0
    for number, turns in enumerate(people):
        memory = db.scope(f"person {number}") if scopes else db
        for session, told in groupby(turns, itemgetter("session")):
            name = f"{number}.{session}"
            receipt = memory.remember([turn | {"session": name} for turn in told], session=name)
            if receipt.refused:
                raise click.ClickException(f"A turn of session {name} was refused: {receipt.reasons[0]}")
            stored += receipt.recorded
    return stored


def _lengthened(people):
    """The same talk, in turns of the assistant's that are as long as a model's replies."""
    words = cycle(" ".join(turn["content"] for turns in people for turn in turns).split())
    return [
        [turn | {"role": "assistant", "content": " ".join(islice(words, 250))[:_LONG_TURN]} for turn in turns]
        for turns in people
    ]


@click.command()
@click.option(
    "--size", default=1.0, type=click.FloatRange(0.01, 10), help="1 is the size that the docs give."
)
def main(size):
    """Measure bytes for each fact, turn and tenant, on a server that this starts and stops."""
    facts, count, tenants = (round(full * size) for full in (_FACTS, _PEOPLE, _TENANTS))
    talk = [json.loads(file.read_text(encoding="utf-8"))["turns"] for file in sorted(_TALK.glob("*.json"))]
    people = list(islice(cycle(talk), count))
    lengths = [len(turn["content"]) for turns in people for turn in turns]
    short = partial(_turns, people=people, scopes=True)
    long = partial(_turns, people=_lengthened(people), scopes=False)
    lanes = [
        ("a fact", partial(_facts, count=facts), {}),
        ("a tenant with one fact", partial(_tenants, count=tenants), {}),
        (f"a turn of {mean(lengths):.0f} characters, with its facts", short, {}),
        (f"a reply of {_LONG_TURN:,} characters", long, {}),
        ("the same, with an HNSW index", long, {"index_from": len(lengths) // 2}),
    ]
    click.echo("| bytes for | in tables | in indexes | in all |\n|---|---|---|---|")
    try:
        with Server(FOR_TESTS) as server:
            for name, fill, options in lanes:
                tables, indexes = _growth(server, fill, **options)
                click.echo(f"| {name} | {tables:,.0f} | {indexes:,.0f} | {tables + indexes:,.0f} |")
    except Unavailable as reason:
        raise click.ClickException(str(reason)) from None


if __name__ == "__main__":
    main()
