"""The queue of turns and the decision records on PostgreSQL."""

from collections.abc import Iterable, Sequence

from hitherto.backends.decisions import Job, Record
from hitherto.backends.postgres import queries
from hitherto.backends.postgres.database import Database
from hitherto.backends.postgres.tenant import IN_SCOPE, LockedScope, Read
from hitherto.backends.rows import pack_keys, record_of_row, unpack_keys
from hitherto.model.entry import Entry

_OURS = "tenant = $1 AND scope = $2"
_JOB = "turn, claims, attempts, error"
_RECORDS = "SELECT id, turn, said, known, keys, filed, body FROM @decision WHERE tenant = $1"
_OF_TURNS = f"turn = ANY($3) AND {IN_SCOPE}"
_KEY = f"SELECT id FROM @decision_key WHERE {_OURS} AND key = k.key AND (said, turn)"
_NEAR = f"""
    SELECT id FROM unnest($3::bigint[]) k(key), LATERAL (
        ({_KEY} <= ($4, $5) ORDER BY said DESC, turn DESC, id DESC LIMIT $6)
        UNION ALL ({_KEY} > ($4, $5) ORDER BY said, turn, id LIMIT $6)) near"""
_ROWS_OF_TURNS = f"""
    SELECT d.turn, {queries.ENTRY}
    FROM (SELECT turn, place, address FROM @decision WHERE tenant = $1 AND {_OF_TURNS}) d,
    LATERAL ({queries.select(f"address = d.address AND {IN_SCOPE} OFFSET 0", "*")}) e
    ORDER BY d.turn, d.place, e.position"""
_NOT_LEASED = -(2**62)
_RELEASE = f"""
    UPDATE @job SET leased_until = {_NOT_LEASED}, attempts = $4, error = $5 WHERE {_OURS} AND turn = $3"""
_UNINDEX = f"DELETE FROM @decision_key WHERE {_OURS} AND key = ANY($3) AND (said, turn, id) = ($4, $5, $6)"


def _storable(text: str | None) -> str | None:
    """An error's text comes from anywhere, and PostgreSQL's text can't hold NUL."""
    return text and text.replace("\0", "\ufffd")


class _Records:
    def __init__(self, read: Read) -> None:
        self._read = read

    def _records(self, where: str, *parameters: object) -> list[Record]:
        return list(map(record_of_row, self._read(f"{_RECORDS} AND {where}", *parameters)))

    def get(self, ids: Sequence[str]) -> list[Record]:
        # A caller may ask for any text, and no id has one that can't be sent.
        sendable = [each for each in ids if each.isprintable()]
        return self._records("scope = $2 AND id = ANY($3) ORDER BY id", sendable) if sendable else []

    def of_turns(self, turns: Sequence[int]) -> list[Record]:
        return self._records(f"{_OF_TURNS} ORDER BY turn, place", list(turns)) if turns else []


class PostgresDecisionReader(_Records):
    def __init__(self, database: Database, tenant: str, scope: str) -> None:
        super().__init__(lambda sql, *more: database.read(sql, tenant, scope, *more))

    def jobs(self, after: int, limit: int) -> list[Job]:
        sql = f"SELECT {_JOB} FROM @job WHERE {_OURS} AND turn > $3 ORDER BY turn LIMIT $4"
        return list(map(Job._make, self._read(sql, after, limit)))

    def jobs_for(self, turns: Sequence[int]) -> list[Job]:
        sql = f"SELECT {_JOB} FROM @job WHERE {_OURS} AND turn = ANY($3) ORDER BY turn"
        return list(map(Job._make, self._read(sql, list(turns))))

    def backlog(self) -> tuple[int, int]:
        [(waiting, failed)] = self._read(f"SELECT count(*), count(error) FROM @job WHERE {_OURS}")
        return waiting, failed

    def under(self, key: int) -> list[Record]:
        ids = f"ARRAY(SELECT id FROM @decision_key WHERE {_OURS} AND key = $3)"
        return self._records(f"scope = $2 AND id = ANY({ids}) ORDER BY id", key)

    def page(self, after: str, limit: int) -> list[Record]:
        return self._records("scope = $2 AND id > $3 ORDER BY id LIMIT $4", after, limit)

    def rows_of_turns(self, turns: Sequence[int]) -> list[tuple[int, Entry]]:
        return [(row[0], row[1:]) for row in self._read(_ROWS_OF_TURNS, list(turns))]


class PostgresDecisionWriter(_Records):
    def __init__(self, scope: LockedScope) -> None:
        super().__init__(scope.rows)
        self._scope = scope

    def enqueue(self, jobs: Iterable[Job], leased_until: int) -> int:
        return self._scope.run_each(
            "INSERT INTO @job VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING",
            [(leased_until, job.turn, job.claims, job.attempts, _storable(job.error)) for job in jobs],
        )

    def lease(self, after: int, limit: int, *, now: int, until: int, attempts_below: int) -> list[Job]:
        free = f"""SELECT turn FROM @job WHERE {_OURS} AND turn > $3 AND leased_until <= $5 AND attempts < $7
                   ORDER BY turn LIMIT $4"""
        sql = (
            f"UPDATE @job SET leased_until = $6 WHERE {_OURS} AND turn = ANY(ARRAY({free})) RETURNING {_JOB}"
        )
        return sorted(map(Job._make, self._read(sql, after, limit, now, until, attempts_below)))

    def release(self, jobs: Iterable[Job]) -> None:
        self._scope.run_each(_RELEASE, [(job.turn, job.attempts, _storable(job.error)) for job in jobs])

    def finish(self, turn: int) -> bool:
        return self._scope.run(f"DELETE FROM @job WHERE {_OURS} AND turn = $3", turn) > 0

    def near(self, keys: Iterable[int], said: int, turn: int, limit: int) -> set[str]:
        return {id_ for (id_,) in self._read(_NEAR, list(keys), said, turn, limit)}

    def put(self, record: Record) -> None:
        id_, turn, said, known, keys, row, body = record
        scope = self._scope
        address = queries.short_address(row, queries.scope_salt(scope.name)) if row else None
        changing = (id_, known, pack_keys(keys), row, address, body)
        if stored := self._read(f"SELECT keys FROM @decision WHERE {_OURS} AND id = $3", id_):
            columns = "(known, keys, filed, address, body) = ($4, $5, $6, $7, $8)"
            scope.run(f"UPDATE @decision SET {columns} WHERE {_OURS} AND id = $3", *changing)
        else:
            sql = "INSERT INTO @decision VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)"
            scope.run(sql, *changing, turn, said, scope.tenant.take("records"))
        before = unpack_keys(stored[0][0] if stored else b"")
        self._unindex(before - keys, said, turn, id_)
        if new := keys - before:
            sql = "INSERT INTO @decision_key SELECT $1, $2, unnest($3::bigint[]), $4, $5, $6"
            scope.run(sql, list(new), said, turn, id_)

    def remove(self, id: str) -> None:
        sql = f"DELETE FROM @decision WHERE {_OURS} AND id = $3 RETURNING keys, said, turn"
        for keys, said, turn in self._read(sql, id):
            self._unindex(unpack_keys(keys), said, turn, id)

    def _unindex(self, keys: frozenset[int], said: int, turn: int, id_: str) -> None:
        if keys:
            self._scope.run(_UNINDEX, list(keys), said, turn, id_)
