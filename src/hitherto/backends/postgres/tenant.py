"""A tenant's row during a write: its lock, its clock, and the numbers that it gives out.

The row is locked until the commit is visible, so stamps and numbers follow commit order within the tenant.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from hitherto.backends.postgres.session import Session
from hitherto.model.instant import BEFORE_ALL

# Runs SQL in which $1 is the tenant and $2 the scope, and gives the rows.
Read: TypeAlias = Callable[..., list[Any]]

# The scope as a check on rows that were found another way: the planner can't take it for a key.
IN_SCOPE = "scope IS NOT DISTINCT FROM $2"

_COUNTERS = ("positions", "terms", "turns", "records", "embedders", "revisions")
_LOCK = f"SELECT stamp, {', '.join(_COUNTERS)} FROM @tenant WHERE tenant = $1 FOR UPDATE"
_CREATE = f"INSERT INTO @tenant VALUES ($1, {BEFORE_ALL}, 0, 0, 0, 0, 0, 0) ON CONFLICT DO NOTHING"
_SAVE = f"UPDATE @tenant SET (stamp, {', '.join(_COUNTERS)}) = ($2, $3, $4, $5, $6, $7, $8) WHERE tenant = $1"


class LockedTenant:
    def __init__(self, session: Session, name: str) -> None:
        self.session, self.name = session, name
        floor = 0
        while not (rows := session.rows(_LOCK, name)):
            session.run(_CREATE, name)
            # Read after the insert, which has waited for any drop of a tenant of this name.
            floor = session.value("SELECT floor FROM @store")
        self.stamp: int = rows[0][0]
        self.last: dict[str, int] = dict(zip(_COUNTERS, rows[0][1:], strict=True))
        for counter in ("turns", "embedders", "revisions"):
            self.last[counter] = max(self.last[counter], floor)
        self._scopes: dict[str, LockedScope] = {}

    def take(self, counter: str, count: int = 1) -> int:
        """The first of `count` numbers that the tenant has never used."""
        self.last[counter] += count
        return self.last[counter] - count + 1

    def scope(self, name: str) -> "LockedScope":
        """It is made if it is new."""
        if name not in self._scopes:
            key = (self.name, name)
            if not self.session.rows("SELECT 1 FROM @scope WHERE tenant = $1 AND scope = $2", *key):
                self.session.run("INSERT INTO @scope VALUES ($1, $2, $3, $3)", *key, self.take("revisions"))
            self._scopes[name] = LockedScope(self, name)
        return self._scopes[name]

    def forget_scope(self, name: str) -> None:
        self._scopes.pop(name, None)

    def save(self, stamp: int) -> None:
        self.session.run(_SAVE, self.name, stamp, *self.last.values())


class LockedScope:
    """One scope inside a transaction. In its SQL, $1 is the tenant and $2 the scope."""

    def __init__(self, tenant: LockedTenant, name: str) -> None:
        self.tenant, self.name = tenant, name
        self.session = tenant.session
        self.key = (tenant.name, name)

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        return self.session.rows(sql, *self.key, *parameters)

    def run(self, sql: str, *parameters: object) -> int:
        return self.session.run(sql, *self.key, *parameters)

    def run_each(self, sql: str, rows: Sequence[Sequence[object]]) -> int:
        return self.session.run_each(sql, [(*self.key, *row) for row in rows])

    def revise(self) -> None:
        """Make stale what readers know of the scope's relations."""
        self.run(
            "UPDATE @scope SET revision = $3 WHERE tenant = $1 AND scope = $2", self.tenant.take("revisions")
        )
