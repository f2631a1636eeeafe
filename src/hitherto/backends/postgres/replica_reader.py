"""Reads of one scope's entries that try a replica first, where that gives the primary's answer."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from hitherto.backends.base import RESERVED, Direction, Found, Profile, Selection
from hitherto.backends.postgres.database import Database
from hitherto.backends.postgres.reader import PostgresLogReader
from hitherto.backends.postgres.replicas import Replicas, Unavailable
from hitherto.model.entry import Entry
from hitherto.model.instant import BEFORE_ALL, END_OF_TIME

_Rows = TypeVar("_Rows")


class ReplicaLogReader(PostgresLogReader):
    """What takes no `as_known` is left to the primary."""

    def __init__(self, database: Database, replicas: Replicas, tenant: str, scope: str) -> None:
        super().__init__(database, tenant, scope)
        self._primary, self._replicas = PostgresLogReader(database, tenant, scope), replicas
        # Keys and legal holds are never read stale.
        self._may_be_stale = database.address.stale and not tenant.startswith(RESERVED)
        # What the primary said last. Callers keep things under both, so no answer may be older.
        self._stamp, self._revision = BEFORE_ALL, -1

    def latest_stamp(self) -> int:
        stamp = self._stamp = self._primary.latest_stamp()
        return stamp

    def profile(self, relation: str) -> Profile:
        profile = self._primary.profile(relation)
        self._revision = profile.revision
        return profile

    def entries(self, entity: str, relation: str, direction: Direction, as_known: int) -> Found:
        return self._find(as_known, lambda log: log.entries(entity, relation, direction, as_known))

    def covering(self, entity: str, relation: str, direction: Direction, as_of: int, as_known: int) -> Found:
        return self._find(as_known, lambda log: log.covering(entity, relation, direction, as_of, as_known))

    def newest(self, entity: str, relation: str, as_of: int, as_known: int, limit: int | None) -> Found:
        return self._find(as_known, lambda log: log.newest(entity, relation, as_of, as_known, limit))

    def pairs_pointing_at(self, entity: str, relation: str, as_of: int | None, as_known: int) -> Found:
        return self._find(as_known, lambda log: log.pairs_pointing_at(entity, relation, as_of, as_known))

    def touching(self, entity: str, as_known: int) -> Found:
        return self._find(as_known, lambda log: log.touching(entity, as_known))

    def page(self, selection: Selection, as_known: int, after: int, limit: int) -> list[tuple[int, Entry]]:
        return self._list(as_known, lambda log: log.page(selection, as_known, after, limit))

    def of_value(self, entity: str, relation: str, value: str, as_known: int) -> list[Entry]:
        return self._list(as_known, lambda log: log.of_value(entity, relation, value, as_known))

    def with_words(self, words: Sequence[str], as_known: int, limit: int) -> list[Entry]:
        return self._list(as_known, lambda log: log.with_words(words, as_known, limit))

    def _find(self, as_known: int, read: Callable[[PostgresLogReader], Found]) -> Found:
        named = as_known < END_OF_TIME
        if (named or self._may_be_stale) and (replica := self._replica(with_own_writes=not named)):
            with suppress(Unavailable):
                stamp, revision, _ = found = read(replica)
                if stamp >= (as_known if named else self._stamp) and revision == self._revision:
                    return found
        self._stamp, self._revision, _ = found = read(self._primary)
        return found

    def _list(self, as_known: int, read: Callable[[PostgresLogReader], _Rows]) -> _Rows:
        if as_known < END_OF_TIME and (replica := self._replica(with_own_writes=False)):
            with suppress(Unavailable):
                if replica.latest_stamp() >= as_known:
                    return read(replica)
        return read(self._primary)

    def _replica(self, *, with_own_writes: bool) -> PostgresLogReader | None:
        replica = self._replicas.choose(self._tenant, with_own_writes=with_own_writes)
        return PostgresLogReader(replica, self._tenant, self._scope) if replica else None
