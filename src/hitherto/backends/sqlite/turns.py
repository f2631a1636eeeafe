"""Turns, their vectors and their embedders on SQLite."""

import json
from collections.abc import Sequence
from typing import Any

import apsw

from hitherto.backends.rows import TURN_COLUMNS, row_of_turn, turn_of_row
from hitherto.backends.sqlite.database import Database
from hitherto.backends.turns import IndexRow, StoredModel, StoredTurn, TurnState
from hitherto.model.instant import BEFORE_ALL
from hitherto.model.turn import Turn
from hitherto.text.packing import Packed

_TENANT = "(SELECT id FROM tenant WHERE name = ?1)"
_SCOPE = f"(SELECT id FROM scope WHERE tenant = {_TENANT} AND name = ?2)"
_MODELS = "SELECT id, active, name, named, probe FROM embedder WHERE tenant = {}"
_STATE = """
    SELECT tenant.stamp,
        (SELECT coalesce(max(number), 0) FROM turn WHERE scope = scope.id),
        coalesce(embedder.id, 0),
        (SELECT coalesce(max(turn), 0) FROM vector WHERE embedder = embedder.id AND scope = scope.id),
        coalesce(scope.erasures, 0)
    FROM tenant
    LEFT JOIN scope ON scope.tenant = tenant.id AND scope.name = ?2
    LEFT JOIN embedder ON embedder.tenant = tenant.id AND embedder.active
    WHERE tenant.name = ?1"""


def _model(row: Sequence[Any]) -> StoredModel:
    id_, active, name, named, probe = row
    return StoredModel(id_, bool(active), name, bool(named), probe)


class SqliteTurnReader:
    def __init__(self, database: Database, tenant: str, scope: str) -> None:
        self._database = database
        self._names = (tenant, scope)

    def _read(self, sql: str, *parameters: object) -> list[Any]:
        return self._database.read(sql, (*self._names, *parameters))

    def _turns(self, where: str, *parameters: object) -> list[StoredTurn]:
        rows = self._read(f"SELECT number, passages, {TURN_COLUMNS} FROM turn WHERE {where}", *parameters)
        return [StoredTurn(row[0], row[1], turn_of_row(row[2:])) for row in rows]

    def state(self) -> TurnState:
        rows = self._read(_STATE)
        return TurnState._make(rows[0]) if rows else TurnState(BEFORE_ALL, 0, 0, 0)

    def index_rows(self, after: int, limit: int) -> list[IndexRow]:
        rows = self._read(
            "SELECT number, session, role, speaker, at, utc_offset, known, metadata, passages, terms, counts"
            f" FROM turn WHERE scope = {_SCOPE} AND number > ?3 ORDER BY number LIMIT ?4",
            after,
            limit,
        )
        return list(map(IndexRow._make, rows))

    def page(self, after: int, limit: int, session: str | None = None) -> list[StoredTurn]:
        rest = f"scope = {_SCOPE} AND number > ?3 ORDER BY number LIMIT ?4"
        if session is None:
            return self._turns(rest, after, limit)
        return self._turns(f"session = ?5 AND {rest}", after, limit, session)

    def numbered(self, numbers: Sequence[int]) -> list[StoredTurn]:
        # The plus keeps the planner from walking the scope's index instead.
        where = f"+scope = {_SCOPE} AND number IN (SELECT value FROM json_each(?3))"
        return self._turns(where, json.dumps(numbers))

    def before(self, session: str, number: int, limit: int) -> list[StoredTurn]:
        where = f"scope = {_SCOPE} AND session = ?3 AND number < ?4 ORDER BY number DESC LIMIT ?5 + 0"
        return self._turns(where, session, number, limit)[::-1]

    def with_ids(self, ids: Sequence[str]) -> list[StoredTurn]:
        return self._turns(
            f"scope = {_SCOPE} AND id IN (SELECT unhex(value) FROM json_each(?3))", json.dumps(ids)
        )

    def count(self, after: int) -> int:
        return int(
            self._read(f"SELECT count(*) FROM turn WHERE scope = {_SCOPE} AND number > ?3", after)[0][0]
        )

    def vectors(self, model: int, after: int, limit: int) -> list[tuple[int, bytes]]:
        where = f"embedder = ?3 AND scope = {_SCOPE} AND turn > ?4"
        return self._read(
            f"SELECT turn, data FROM vector WHERE {where} ORDER BY turn LIMIT ?5", model, after, limit
        )

    def last_embedded(self, model: int) -> int:
        [(last,)] = self._read(
            f"SELECT max(turn) FROM vector WHERE embedder = ?3 AND scope = {_SCOPE}", model
        )
        return last or 0

    def vector_index(self, model: int) -> None:
        return None

    def models(self) -> list[StoredModel]:
        return list(map(_model, self._database.read(_MODELS.format(_TENANT), self._names[:1])))


class SqliteTurnWriter:
    def __init__(self, connection: apsw.Connection, scope: int) -> None:
        self._connection = connection
        self._scope = scope

    def find(self, ids: Sequence[str]) -> list[Turn]:
        rows = self._connection.executemany(
            f"SELECT {TURN_COLUMNS} FROM turn WHERE scope = ? AND id = ?",
            [(self._scope, bytes.fromhex(each)) for each in ids],
        )
        return list(map(turn_of_row, rows))

    def last_of_session(self, session: str, limit: int) -> list[Turn]:
        rows = self._connection.execute(
            f"SELECT {TURN_COLUMNS} FROM turn WHERE scope = ? AND session = ? ORDER BY number DESC LIMIT ?",
            (self._scope, session, limit),
        )
        return list(map(turn_of_row, rows))[::-1]

    def append(self, turns: Sequence[tuple[Turn, Packed]]) -> None:
        self._connection.executemany(
            f"INSERT INTO turn (scope, passages, terms, counts, {TURN_COLUMNS})"
            f" VALUES ({', '.join('?' * 18)})",
            [(self._scope, *packed, *row_of_turn(turn)) for turn, packed in turns],
        )

    def numbers(self, ids: Sequence[str]) -> dict[str, int]:
        rows = self._connection.executemany(
            "SELECT ?2, number FROM turn WHERE scope = ?1 AND id = unhex(?2)",
            [(self._scope, each) for each in ids],
        )
        return dict(rows)

    def add_vectors(self, model: int, vectors: Sequence[tuple[int, bytes]]) -> None:
        self._connection.executemany(
            "INSERT OR IGNORE INTO vector SELECT embedder.id, turn.scope, turn.number, ?3"
            " FROM embedder, turn WHERE embedder.id = ?1 AND turn.number = ?2",
            [(model, number, data) for number, data in vectors],
        )


class SqliteModelWriter:
    def __init__(self, connection: apsw.Connection, tenant: int) -> None:
        self._connection = connection
        self._tenant = tenant

    def models(self) -> list[StoredModel]:
        return list(map(_model, self._connection.execute(_MODELS.format("?"), (self._tenant,))))

    def add(self, name: str, named: bool, probe: bytes) -> int:
        self._connection.execute(
            "INSERT INTO embedder (tenant, active, name, named, probe) VALUES (?, 0, ?, ?, ?)",
            (self._tenant, name, named, probe),
        )
        return self._connection.last_insert_rowid()

    def activate(self, model: int) -> None:
        self._connection.execute(
            "UPDATE embedder SET active = (id = ?) WHERE tenant = ?", (model, self._tenant)
        )

    def remove(self, model: int) -> None:
        self._connection.execute("DELETE FROM vector WHERE embedder = ?", (model,))
        self._connection.execute("DELETE FROM embedder WHERE id = ?", (model,))
