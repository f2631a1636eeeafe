"""A tenant's legal holds, its retention periods, and the key of its masked turns' ids.

They are kept apart from its facts, in a reserved tenant, so that they take none of its stamps and no export
or erasure of it meets them.
"""

import json
import secrets
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from hitherto import limits
from hitherto.backends.base import Selection
from hitherto.errors import InvalidInput, NotFound, shown
from hitherto.model.entry import VALUE, address
from hitherto.model.instant import END_OF_TIME, Instant
from hitherto.model.keys import fold, within
from hitherto.store.admission import Admission
from hitherto.store.handle import COMMON_SCOPE, LATEST, RESERVED, Store, exact_name
from hitherto.store.turn_fields import read_session

POLICY_TENANT = RESERVED + "policy"
_HOLD, _RETENTION, _KEY = "hold", "retention", "key"
_ENTITY = "policy"
_ACT = "change holds or retention"


@dataclass(frozen=True)
class Hold:
    """With no `scope` it covers the tenant. An `entity` or a `session` narrows it to that."""

    name: str
    scope: str | None
    entity: str | None
    session: str | None
    since: str


@dataclass(frozen=True)
class Policy:
    """The holds that bear on a view, and the days for which turns are kept, by scope. "" is the default."""

    holds: list[Hold]
    retention: dict[str, int]

    def holds_on(self, scope: str) -> list[Hold]:
        return [hold for hold in self.holds if hold.scope in (None, scope)]

    def days_for(self, scope: str) -> int | None:
        return self.retention.get(scope, self.retention.get(COMMON_SCOPE))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def policy_of(store: Store) -> Policy:
    """From the common scope, the whole tenant's."""
    holds, retention = [], {}
    for _, (kind, scope, name, settings) in _stored(store):
        if store.scope in (COMMON_SCOPE, scope) or scope == COMMON_SCOPE:
            if kind == _HOLD:
                holds.append(Hold(name, scope or None, *settings))
            elif kind == _RETENTION:
                retention[scope] = settings
    return Policy(holds, retention)


def hold(store: Store, name: str, entity: str | None, session: str | int | None) -> None:
    store.needs_admin(_ACT)
    name = exact_name(name, "hold")
    if entity is not None and session is not None:
        raise InvalidInput("A hold is on an entity or on a session. Set one for each.", "bad_hold")
    if entity is not None and not (entity := within(fold(entity, "entity"), limits.ENTITY_BYTES, "entity")):
        raise InvalidInput("The entity to hold is blank. Name it, or leave it out.", "bad_hold")
    narrowed = [entity, None if session is None else read_session(session)]
    kept = _put(store, _HOLD, name, [*narrowed, str(Instant(store.clock()))], replace=False)
    if kept is not None and kept[:2] != narrowed:
        raise InvalidInput(f"The hold {shown(name)} covers something else. Give another name.", "hold_exists")
    # An erasure that read the holds before this one has ended by the time that the lock is free.
    with store.write():
        pass


def lift(store: Store, name: str) -> None:
    store.needs_admin(_ACT)
    if _put(store, _HOLD, exact_name(name, "hold"), None) is None:
        raise NotFound(
            f"No hold named {shown(name)} was set here. A hold is lifted in the scope that set it; "
            "db.policy() or `hitherto policy` lists them.",
            "no_such_hold",
        )


def retain(store: Store, days: int | None) -> None:
    if days is not None and (type(days) is not int or not 1 <= days <= limits.RETENTION_DAYS):
        raise InvalidInput(
            f"days must be a whole number from 1 to {limits.RETENTION_DAYS:,}, not {shown(days)}.",
            "bad_limit",
        )
    store.needs_admin(_ACT)
    _put(store, _RETENTION, "", days)


def drop_policy(store: Store, scope: str | None) -> None:
    """Remove what was set in a scope that is gone, or with None in the tenant."""
    if not any(scope in (None, setting[1]) for _, setting in _stored(store)):
        return
    with store.backend.transaction(POLICY_TENANT) as transaction:
        eraser = transaction.eraser(store.tenant)
        if scope is None:
            eraser.drop_scope()
        else:
            eraser.change_entries([(place, None) for place, setting in _stored(store) if setting[1] == scope])
        transaction.commit(transaction.latest_stamp)


def identity_key(store: Store) -> bytes | None:
    entries = store.backend.log(POLICY_TENANT, store.tenant).entries(_ENTITY, _KEY, "out", LATEST)[2]
    return next((bytes.fromhex(json.loads(entry[VALUE])[3]) for entry in entries), None)


def make_identity_key(store: Store) -> bytes:
    """The first that is made is the tenant's."""
    new = secrets.token_hex(16)
    return bytes.fromhex(_put(store.in_scope(COMMON_SCOPE), _KEY, "", new, replace=False) or new)


def _stored(store: Store) -> Iterator[tuple[int, list[Any]]]:
    """Each setting's position, with its kind, scope, name and content."""
    log, after = store.backend.log(POLICY_TENANT, store.tenant), 0
    while page := log.page(Selection(), LATEST, after, 1000):
        yield from ((position, json.loads(entry[VALUE])) for position, entry in page)
        after = page[-1][0]


def _put(store: Store, kind: str, name: str, content: Any, *, replace: bool = True) -> Any:
    """Store a setting of this scope, or remove it if `content` is None. Gives what was stored before."""
    key = [kind, store.scope, name]
    with store.backend.transaction(POLICY_TENANT) as transaction:
        position, before = next(((at, old[3]) for at, old in _stored(store) if old[:3] == key), (0, None))
        if before == content or (before is not None and not replace):
            return before
        stamp = max(store.clock(), transaction.latest_stamp + 1)
        if before is not None:
            transaction.eraser(store.tenant).change_entries([(position, None)])
        if content is not None:
            value = json.dumps([*key, content], ensure_ascii=False)
            row = {"entity": _ENTITY, "relation": kind, "value": value}
            entry, _ = Admission(lambda: END_OF_TIME, source="policy").admit(row, stamp)
            transaction.log(store.tenant).append([(0, address(entry), entry)])
        transaction.commit(stamp)
    return before
