"""Turns, their vectors and their embedders on PostgreSQL."""

from collections.abc import Sequence
from typing import Any

from hitherto.backends.postgres import vector_index
from hitherto.backends.postgres.database import Database
from hitherto.backends.postgres.schema import digest
from hitherto.backends.postgres.tenant import IN_SCOPE, LockedScope, LockedTenant
from hitherto.backends.rows import TURN_COLUMNS, row_of_turn, turn_of_row
from hitherto.backends.turns import IndexRow, StoredModel, StoredTurn, TurnState, VectorIndex
from hitherto.model.instant import BEFORE_ALL
from hitherto.model.turn import Turn
from hitherto.text.packing import Packed

_TURN_TYPES = (
    *("text", "text", "int8", *["bytea"] * 6, *["text"] * 4, *["int8"] * 4),
    *("bool", "text", "float8", "text", "text"),
)
_VECTOR_TYPES = ("text", "int8", "text", "int8", "bytea")
_MODELS = "SELECT id, active, name, named, probe FROM @embedder WHERE tenant = $1 ORDER BY id"
_VECTORS = "FROM @vector WHERE tenant = $1 AND scope = $2 AND embedder = $3"
_STATE = """
    SELECT stamp,
        (SELECT coalesce(max(number), 0) FROM @turn WHERE tenant = $1 AND scope = $2),
        model,
        (SELECT coalesce(max(turn), 0) FROM @vector WHERE tenant = $1 AND embedder = model AND scope = $2),
        coalesce((SELECT erasures FROM @scope WHERE tenant = $1 AND scope = $2), 0)
    FROM (SELECT coalesce(max(id), 0) AS model FROM @embedder WHERE tenant = $1 AND active) m, @tenant
    WHERE tenant = $1"""
_WITH_IDS = f"id_key = ANY($3) AND {IN_SCOPE}"
_OF_SESSION = f"session_key = $3 AND {IN_SCOPE}"


def key_in(scope: str, name: str) -> bytes:
    """The key of a turn's id or of a session."""
    return digest(f"{scope}\0{name}")


def _id_keys(scope: str, ids: Sequence[str]) -> list[bytes]:
    return [key_in(scope, each.lower()) for each in ids]


class PostgresTurnReader:
    def __init__(self, database: Database, tenant: str, scope: str) -> None:
        self._database, self._tenant, self._scope = database, tenant, scope

    def _read(self, sql: str, *parameters: object) -> list[Any]:
        return self._database.read(sql, self._tenant, self._scope, *parameters)

    def _turns(self, where: str, *parameters: object) -> list[StoredTurn]:
        sql = f"SELECT number, passages, {TURN_COLUMNS} FROM @turn WHERE tenant = $1 AND {where}"
        return [StoredTurn(row[0], row[1], turn_of_row(row[2:])) for row in self._read(sql, *parameters)]

    def state(self) -> TurnState:
        rows = self._read(_STATE)
        return TurnState._make(rows[0]) if rows else TurnState(BEFORE_ALL, 0, 0, 0)

    def index_rows(self, after: int, limit: int) -> list[IndexRow]:
        rows = self._read(
            "SELECT number, session, role, speaker, at, utc_offset, known, metadata, passages, terms, counts"
            " FROM @turn WHERE tenant = $1 AND scope = $2 AND number > $3 ORDER BY number LIMIT $4",
            after,
            limit,
        )
        return list(map(IndexRow._make, rows))

    def page(self, after: int, limit: int, session: str | None = None) -> list[StoredTurn]:
        if session is None:
            return self._turns("scope = $2 AND number > $3 ORDER BY number LIMIT $4", after, limit)
        where = f"{_OF_SESSION} AND number > $4 ORDER BY number LIMIT $5"
        return self._turns(where, key_in(self._scope, session), after, limit)

    def numbered(self, numbers: Sequence[int]) -> list[StoredTurn]:
        return self._turns("scope = $2 AND number = ANY($3) ORDER BY number", list(numbers))

    def before(self, session: str, number: int, limit: int) -> list[StoredTurn]:
        where = f"{_OF_SESSION} AND number < $4 ORDER BY number DESC LIMIT $5"
        return self._turns(where, key_in(self._scope, session), number, limit)[::-1]

    def with_ids(self, ids: Sequence[str]) -> list[StoredTurn]:
        return self._turns(f"{_WITH_IDS} ORDER BY number", _id_keys(self._scope, ids))

    def count(self, after: int) -> int:
        [(count,)] = self._read(
            "SELECT count(*) FROM @turn WHERE tenant = $1 AND scope = $2 AND number > $3", after
        )
        return int(count)

    def vectors(self, model: int, after: int, limit: int) -> list[tuple[int, bytes]]:
        return self._read(
            f"SELECT turn, data {_VECTORS} AND turn > $4 ORDER BY turn LIMIT $5", model, after, limit
        )

    def last_embedded(self, model: int) -> int:
        [(last,)] = self._read(f"SELECT max(turn) {_VECTORS}", model)
        return last or 0

    def vector_index(self, model: int) -> VectorIndex | None:
        return vector_index.find(self._database, self._tenant, self._scope, model)

    def models(self) -> list[StoredModel]:
        return list(map(StoredModel._make, self._database.read(_MODELS, self._tenant)))


class PostgresTurnWriter:
    def __init__(self, scope: LockedScope, index_from: int) -> None:
        self._scope, self._index_from = scope, index_from

    def _turns(self, where: str, *parameters: object) -> list[Turn]:
        sql = f"SELECT {TURN_COLUMNS} FROM @turn WHERE tenant = $1 AND {where}"
        return list(map(turn_of_row, self._scope.rows(sql, *parameters)))

    def find(self, ids: Sequence[str]) -> list[Turn]:
        found = {turn.id: turn for turn in self._turns(_WITH_IDS, _id_keys(self._scope.name, ids))}
        return [found[each] for each in ids if each in found]

    def last_of_session(self, session: str, limit: int) -> list[Turn]:
        where = f"{_OF_SESSION} ORDER BY number DESC LIMIT $4"
        return self._turns(where, key_in(self._scope.name, session), limit)[::-1]

    def append(self, turns: Sequence[tuple[Turn, Packed]]) -> None:
        scope = self._scope
        rows = [
            (
                *scope.key,
                number,
                key_in(scope.name, turn.id),
                key_in(scope.name, turn.session),
                *packed,
                *row_of_turn(turn),
            )
            for number, (turn, packed) in enumerate(turns, scope.tenant.take("turns", len(turns)))
        ]
        scope.session.insert("turn", _TURN_TYPES, rows)

    def numbers(self, ids: Sequence[str]) -> dict[str, int]:
        sql = f"SELECT encode(id, 'hex'), number FROM @turn WHERE tenant = $1 AND {_WITH_IDS}"
        found = dict(self._scope.rows(sql, _id_keys(self._scope.name, ids)))
        return {each: found[each] for each in ids if each in found}

    def add_vectors(self, model: int, vectors: Sequence[tuple[int, bytes]]) -> None:
        scope, data = self._scope, dict(vectors)
        lacking = scope.rows(
            f"""SELECT number FROM @turn WHERE tenant = $1 AND scope = $2 AND number = ANY($4)
                    AND EXISTS (SELECT 1 FROM @embedder WHERE tenant = $1 AND id = $3)
                EXCEPT SELECT turn {_VECTORS} AND turn = ANY($4) ORDER BY 1""",
            model,
            list(data),
        )
        rows = [(scope.tenant.name, model, scope.name, number, data[number]) for (number,) in lacking]
        scope.session.insert("vector", _VECTOR_TYPES, rows)
        vector_index.add(scope, model, [row[3:] for row in rows], from_turns=self._index_from)


class PostgresModelWriter:
    def __init__(self, tenant: LockedTenant) -> None:
        self._tenant, self._session = tenant, tenant.session

    def models(self) -> list[StoredModel]:
        return list(map(StoredModel._make, self._session.rows(_MODELS, self._tenant.name)))

    def add(self, name: str, named: bool, probe: bytes) -> int:
        model = self._tenant.take("embedders")
        self._session.run(
            "INSERT INTO @embedder VALUES ($1, $2, false, $3, $4, $5)",
            self._tenant.name,
            model,
            name,
            named,
            probe,
        )
        return model

    def activate(self, model: int) -> None:
        self._session.run(
            "UPDATE @embedder SET active = (id = $2) WHERE tenant = $1", self._tenant.name, model
        )

    def remove(self, model: int) -> None:
        vector_index.drop(self._tenant, model=model)
        self._session.run("DELETE FROM @vector WHERE tenant = $1 AND embedder = $2", self._tenant.name, model)
        self._session.run("DELETE FROM @embedder WHERE tenant = $1 AND id = $2", self._tenant.name, model)
