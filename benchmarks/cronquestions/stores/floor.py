"""The floor: the same facts in bare SQLite, stored the way that hitherto stores them.

Terms are interned and indexed for full-text search, a fact is one row with two covering indexes, and a
commit survives a power cut. There is no admission, content address, second clock to check or resolution.
"""

import itertools
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import apsw

from benchmarks.cronquestions.calls import Call
from benchmarks.cronquestions.data import read_facts
from benchmarks.cronquestions.driving import Row, midyear
from hitherto.model.calendar import micros_of
from hitherto.model.instant import UNKNOWN, Instant, Precision, period_around

_SETTINGS = """
pragma journal_mode = wal; pragma synchronous = full;
pragma cache_size = -65536; pragma mmap_size = 4294967296
"""
_SCHEMA = """
create table terms (id integer primary key, text text not null unique);
create virtual table words using fts5(text, content=terms, content_rowid=id);
create table facts (
    tenant integer not null, scope integer not null,
    entity integer not null, relation integer not null, value integer not null,
    at integer not null, until integer, known integer not null, line integer not null
);
create index outward on facts (tenant, scope, entity, relation, at, value, until, known);
create index inward on facts (tenant, scope, value, relation, at, entity, until, known);
"""
_BATCH = 10_000

_TERM = "(select id from terms where text = ?{})"
_PAIR = f"""
select name.text, at, until from facts join terms name on name.id = {{far}}
where tenant = 1 and scope = 1 and {{near}} = {_TERM.format(1)} and relation = {_TERM.format(2)}
"""
_HISTORY = {"out": _PAIR.format(near="entity", far="value"), "in": _PAIR.format(near="value", far="entity")}
_AT = {way: sql + "and at <= ?3 and (until is null or ?3 < until)" for way, sql in _HISTORY.items()}
_TOUCH = f"""
select ?1, link.text, name.text, at, until
from facts join terms link on link.id = relation join terms name on name.id = value
where tenant = 1 and scope = 1 and entity = {_TERM.format(1)}
union all
select name.text, link.text, ?1, at, until
from facts join terms link on link.id = relation join terms name on name.id = entity
where tenant = 1 and scope = 1 and value = {_TERM.format(1)} and entity != value
"""


def _connect(database: Path) -> apsw.Connection:
    connection = apsw.Connection(str(database))
    connection.execute(_SETTINGS).fetchall()
    return connection


def load(facts: Path, database: Path) -> dict[str, int]:
    connection = _connect(database)
    terms: dict[str, int] = {}
    rows = _interned(facts, terms)
    with connection:
        connection.execute(_SCHEMA)
        while batch := list(itertools.islice(rows, _BATCH)):
            connection.executemany("insert into facts values (1, 1, ?, ?, ?, ?, ?, ?, ?)", batch)
        connection.executemany("insert into terms (text, id) values (?, ?)", terms.items())
        connection.execute("insert into words (words) values ('rebuild')")
    count = connection.execute("select max(rowid) from facts").get
    connection.close()
    return {"rows": count}


def _interned(facts: Path, terms: dict[str, int]) -> Iterator[tuple]:
    known, start_of, intern = time.time_ns() // 1000, cache(micros_of), terms.setdefault
    for line, fact in enumerate(read_facts(facts), 1):
        if not fact.inverted:
            yield (
                intern(fact.entity, len(terms)),
                intern(fact.relation, len(terms)),
                intern(fact.value, len(terms)),
                UNKNOWN if fact.start is None else start_of(fact.start),
                None if fact.end is None else start_of(fact.end + 1),
                known,
                line,
            )


class Floor:
    def __init__(self, database: Path) -> None:
        self._connection = _connect(database)
        self._cursor = self._connection.cursor()

    def close(self) -> None:
        self._connection.close()

    def prepare(self, call: Call) -> Callable[[], list[tuple]]:
        if call.kind == "touch":
            return partial(self._fetch, _TOUCH, (call.entity,))
        if call.kind == "history":
            return partial(self._fetch, _HISTORY[call.direction], (call.entity, call.relation))
        return partial(
            self._fetch, _AT[call.direction], (call.entity, call.relation, midyear(call.year).micros)
        )

    def rows(self, call: Call, returned: list[tuple]) -> list[Row]:
        if call.kind == "touch":
            return [Row(*names, *_bounds(at, until)) for *names, at, until in returned]
        if call.direction == "out":
            return [
                Row(call.entity, call.relation, name, *_bounds(at, until)) for name, at, until in returned
            ]
        return [Row(name, call.relation, call.entity, *_bounds(at, until)) for name, at, until in returned]

    def _fetch(self, sql: str, parameters: tuple) -> list[tuple]:
        return self._cursor.execute(sql, parameters).fetchall()


@cache
def _bounds(at: int, until: int | None) -> tuple[Instant, Instant | None, Instant | None]:
    start = Instant(at, Precision.YEAR)
    if until is None:
        return start, None, None
    return start, Instant(until, Precision.YEAR), period_around(until - 1, Precision.YEAR)
