"""What admins did, kept outside the tenant so that erasing it leaves the record. It holds no argument."""

import secrets
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

from hitherto.access.keys import Key
from hitherto.errors import Error, StoreError
from hitherto.model.instant import Instant
from hitherto.model.row import text_or_none
from hitherto.store import listing, writing
from hitherto.store.handle import RESERVED, Store, moment


@dataclass(frozen=True)
class Audited:
    """`known` is the stamp of the write, for an act that was recorded when it was done."""

    at: Instant
    action: str
    by: str
    key: str | None
    known: Instant | None

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"at": str(self.at), "known": text_or_none(self.known)}


@dataclass(frozen=True)
class Trail:
    records: list[Audited]
    cursor: str | None

    def to_json(self) -> dict[str, Any]:
        records = [record.to_json() for record in self.records]
        return {"records": records, "truncated": self.cursor is not None, "cursor": self.cursor}


class Audit:
    def __init__(self, store: Store) -> None:
        self._store = store.through(store.backend, RESERVED + "audit")

    def record(self, tenant: str, key: Key | None, action: str, known: int | None = None) -> None:
        row = {
            "entity": _subject(tenant),
            "relation": action,
            "value": key.id if key else "-",
            "source": key.name if key else "owner",
            "at": Instant(self._store.clock()),
            # The second word keeps two equal acts of one instant from being one row.
            "evidence": f"{'-' if known is None else Instant(known)} {secrets.token_hex(8)}",
        }
        try:
            recorded = writing.write(self._store, [row]).recorded
        except Error:
            recorded = 0
        if not recorded:
            outcome = "Nothing was done." if known is None else "The write itself was made."
            raise StoreError(f"This act could not be entered in the audit. {outcome}", "not_audited")

    def trail(self, tenant: str, limit: int | None = None, cursor: str | None = None) -> Trail:
        page = listing.listing(
            self._store, listing.by_keys(_subject(tenant), None, None), None, limit, cursor
        )
        records = []
        for row in page:
            stamp = (row.evidence or "-").split()[0]
            known = None if stamp == "-" else moment(stamp, "known")
            records.append(
                Audited(row.known, row.relation, row.source, None if row.value == "-" else row.value, known)
            )
        return Trail(records, page.cursor)


def _subject(tenant: str) -> str:
    # An entity is folded and a tenant's name is not, so two tenants could otherwise share a trail.
    return blake2b(tenant.encode(), digest_size=16).hexdigest()
