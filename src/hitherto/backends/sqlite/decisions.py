"""The queue of turns and the decision records on SQLite."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import apsw

from hitherto.backends.decisions import Job, Record
from hitherto.backends.rows import pack_keys, record_of_row, unpack_keys
from hitherto.backends.sqlite import queries
from hitherto.backends.sqlite.database import Database
from hitherto.model.entry import Entry

_NAMED_SCOPE = "(SELECT id FROM scope WHERE tenant = (SELECT id FROM tenant WHERE name = ?1) AND name = ?2)"
_JOBS = "SELECT turn, claims, attempts, error FROM job"
_RECORDS = "SELECT id, turn, said, known, keys, row, body FROM decision"
_LISTED = "IN (SELECT value FROM json_each(?3))"
_KEY = "FROM decision_key WHERE scope = ?1 AND key = ?2 AND (said, turn)"
_NEAR = f"""
    SELECT * FROM (SELECT id {_KEY} <= (?3, ?4) ORDER BY said DESC, turn DESC LIMIT ?5 + 0)
    UNION ALL SELECT * FROM (SELECT id {_KEY} > (?3, ?4) ORDER BY said, turn LIMIT ?5 + 0)"""
_ROWS_OF_TURNS = queries.select(
    "decision d CROSS JOIN entry e INDEXED BY entry_address ON e.address = d.address AND e.scope = d.scope",
    f"+d.scope = {_NAMED_SCOPE} AND d.turn {_LISTED}",
    before="d.turn,",
)


class _Records:
    """`read` puts two parameters of its own first, from which the SQL `scope` gives the scope's id."""

    def __init__(self, read: Callable[..., Iterable[Any]], scope: str) -> None:
        self._read, self._scope_sql = read, scope

    def _records(self, where: str, *parameters: object) -> list[Record]:
        return list(map(record_of_row, self._read(f"{_RECORDS} WHERE {where}", *parameters)))

    def get(self, ids: Sequence[str]) -> list[Record]:
        return self._records(f"scope = {self._scope_sql} AND id {_LISTED}", json.dumps(ids))

    def of_turns(self, turns: Sequence[int]) -> list[Record]:
        return self._records(f"+scope = {self._scope_sql} AND turn {_LISTED}", json.dumps(turns))


class SqliteDecisionReader(_Records):
    def __init__(self, database: Database, tenant: str, scope: str) -> None:
        super().__init__(lambda sql, *more: database.read(sql, (tenant, scope, *more)), _NAMED_SCOPE)

    def jobs(self, after: int, limit: int) -> list[Job]:
        sql = f"{_JOBS} WHERE scope = {_NAMED_SCOPE} AND turn > ?3 ORDER BY turn LIMIT ?4"
        return list(map(Job._make, self._read(sql, after, limit)))

    def jobs_for(self, turns: Sequence[int]) -> list[Job]:
        sql = f"{_JOBS} WHERE +scope = {_NAMED_SCOPE} AND turn {_LISTED} ORDER BY turn"
        return list(map(Job._make, self._read(sql, json.dumps(turns))))

    def backlog(self) -> tuple[int, int]:
        [(waiting, failed)] = self._read(
            f"SELECT count(*), count(error) FROM job WHERE scope = {_NAMED_SCOPE}"
        )
        return waiting, failed

    def under(self, key: int) -> list[Record]:
        ids = f"SELECT id FROM decision_key WHERE scope = {_NAMED_SCOPE} AND key = ?3"
        return self._records(f"scope = {_NAMED_SCOPE} AND id IN ({ids})", key)

    def page(self, after: str, limit: int) -> list[Record]:
        return self._records(f"scope = {_NAMED_SCOPE} AND id > ?3 ORDER BY id LIMIT ?4", after, limit)

    def rows_of_turns(self, turns: Sequence[int]) -> list[tuple[int, Entry]]:
        return [(row[0], row[1:]) for row in self._read(_ROWS_OF_TURNS, json.dumps(turns))]


class SqliteDecisionWriter(_Records):
    def __init__(self, connection: apsw.Connection, scope: int) -> None:
        super().__init__(lambda sql, *more: connection.execute(sql, (scope, None, *more)), "?1")
        self._connection, self._scope = connection, scope

    def enqueue(self, jobs: Iterable[Job], leased_until: int) -> int:
        before = self._connection.total_changes()
        self._connection.executemany(
            "INSERT OR IGNORE INTO job (scope, leased_until, turn, claims, attempts, error)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            [(self._scope, leased_until, *job) for job in jobs],
        )
        return self._connection.total_changes() - before

    def lease(self, after: int, limit: int, *, now: int, until: int, attempts_below: int) -> list[Job]:
        rows = self._connection.execute(
            """UPDATE job SET leased_until = ?5 WHERE turn IN (
                   SELECT turn FROM job
                   WHERE scope = ?1 AND turn > ?2 AND leased_until <= ?4 AND attempts < ?6
                   ORDER BY turn LIMIT ?3)
               RETURNING turn, claims, attempts, error""",
            (self._scope, after, limit, now, until, attempts_below),
        )
        return sorted(map(Job._make, rows))

    def release(self, jobs: Iterable[Job]) -> None:
        self._connection.executemany(
            f"UPDATE job SET leased_until = {-(2**62)}, attempts = ?2, error = ?3 WHERE turn = ?1",
            [(job.turn, job.attempts, job.error) for job in jobs],
        )

    def finish(self, turn: int) -> bool:
        self._connection.execute("DELETE FROM job WHERE turn = ?", (turn,))
        return self._connection.changes() > 0

    def near(self, keys: Iterable[int], said: int, turn: int, limit: int) -> set[str]:
        rows = self._connection.executemany(_NEAR, [(self._scope, key, said, turn, limit) for key in keys])
        return {id_ for (id_,) in rows}

    def put(self, record: Record) -> None:
        id_, turn, said, known, keys, row, body = record
        self._index(id_, said, turn, keys)
        address = row and int.from_bytes(row[:8], signed=True)
        self._connection.execute(
            "INSERT INTO decision VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)"
            " ON CONFLICT DO UPDATE SET known = ?5, keys = ?6, row = ?7, address = ?8, body = ?9",
            (self._scope, id_, turn, said, known, pack_keys(keys), row, address, body),
        )

    def remove(self, id: str) -> None:
        for record in self.get([id]):
            self._index(id, record.said, record.turn, frozenset())
            self._connection.execute("DELETE FROM decision WHERE scope = ? AND id = ?", (self._scope, id))

    def _index(self, id_: str, said: int, turn: int, keys: frozenset[int]) -> None:
        execute, place = self._connection.executemany, (said, turn, id_)
        stored = self._connection.execute(
            "SELECT keys FROM decision WHERE scope = ? AND id = ?", (self._scope, id_)
        )
        before = unpack_keys(stored.get or b"")
        if gone := before - keys:
            execute(
                "DELETE FROM decision_key WHERE (scope, key, said, turn, id) = (?, ?, ?, ?, ?)",
                [(self._scope, key, *place) for key in gone],
            )
        if new := keys - before:
            execute(
                "INSERT INTO decision_key VALUES (?, ?, ?, ?, ?)", [(self._scope, key, *place) for key in new]
            )
