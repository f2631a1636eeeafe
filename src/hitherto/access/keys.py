"""API keys, kept as rows of a reserved tenant, so that every server on a store shares them.

Invariants: only a hash of a secret is stored; a revocation is seen by the next request to any server; a
store that ever had a key needs one for ever, so revoking the last does not open it.
"""

import hashlib
import hmac
import json
import re
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, get_args

from hitherto import limits
from hitherto.errors import InvalidInput, NotFound, shown
from hitherto.model.instant import BEFORE_ALL, Instant
from hitherto.model.keys import fold, within
from hitherto.model.row import Row, text_or_none
from hitherto.store import listing, writing
from hitherto.store.handle import RESERVED, Store, exact_name

Role: TypeAlias = Literal["read", "write", "admin"]
# Each role may do all that those before it may.
ROLES: tuple[Role, ...] = get_args(Role)

_SECRET = re.compile(r"hk_([0-9a-f]{12})_[0-9a-f]{48}")


@dataclass(frozen=True)
class Key:
    """`name` is the `by` of what it writes. With a `scope`, it reaches no other."""

    id: str
    name: str
    role: Role
    tenants: tuple[str, ...]
    scope: str | None
    created: Instant = field(hash=False)
    revoked: Instant | None = field(hash=False)

    def to_json(self) -> dict[str, Any]:
        times = {"created": str(self.created), "revoked": text_or_none(self.revoked)}
        return vars(self) | times | {"tenants": list(self.tenants)}


class Keys:
    def __init__(self, store: Store) -> None:
        self._store = store.through(store.backend, RESERVED + "keys")
        # The stamp at which they were read, and the keys in use, each with its hash.
        self._read: tuple[int, dict[str, tuple[Key, str]]] = BEFORE_ALL, {}

    def create(
        self, name: str, role: Role, tenants: Sequence[str], scope: str | None = None
    ) -> tuple[Key, str]:
        """Make a key. Its secret is given this once."""
        name = within(fold(name, "name"), limits.NAME_BYTES, "The key's name")
        if not name or role not in ROLES or not tenants or isinstance(tenants, str):
            raise InvalidInput(
                f"A key needs a name, a list of tenants and a role ({', '.join(ROLES)}).", "bad_option"
            )
        if role == "admin" and scope is not None:
            raise InvalidInput(
                "An admin key acts on a whole tenant. Leave out the scope, or give the write role.",
                "bad_option",
            )
        id_ = secrets.token_hex(6)
        secret = f"hk_{id_}_{secrets.token_hex(24)}"
        fields = [("name", name), ("role", role), ("hash", _hash(secret))]
        fields += [("tenant", json.dumps(exact_name(each, "tenant"))) for each in dict.fromkeys(tenants)]
        fields += [] if scope is None else [("scope", json.dumps(exact_name(scope, "scope")))]
        self._write(id_, fields)
        return self.get(id_), secret

    def revoke(self, id_: str) -> Key:
        """Give the key's id, or the secret itself."""
        key = self.get(secret[1] if (secret := _SECRET.fullmatch(id_)) else id_)
        if not key.revoked:
            self._write(key.id, [("revoked", "true")])
        return self.get(key.id)

    def get(self, id_: str) -> Key:
        if rows := self._rows(id_):
            return _key_of(rows)
        raise NotFound(f"No key has the id {shown(id_, 15)}. `hitherto key list` shows them.", "no_such_key")

    def all(self) -> list[Key]:
        by_id: dict[str, list[Row]] = {}
        for row in self._rows(None):
            by_id.setdefault(row.entity, []).append(row)
        return list(map(_key_of, by_id.values()))

    def check(self, secret: str | None) -> tuple[bool, Key | None]:
        """Whether the store needs a key, and the one that has this secret, unless it was revoked."""
        stamp = self._store.log.latest_stamp()
        read = self._read
        if read[0] != stamp:
            self._read = read = stamp, {}
        parts = _SECRET.fullmatch(secret or "")
        if parts is None:
            return stamp != BEFORE_ALL, None
        found = read[1].get(parts[1])
        if found is None and (rows := self._rows(parts[1])):
            hashed = next(row.value for row in rows if row.relation == "hash")
            found = read[1][parts[1]] = _key_of(rows), hashed
        valid = found and not found[0].revoked and hmac.compare_digest(found[1], _hash(parts[0]))
        return stamp != BEFORE_ALL, found[0] if found and valid else None

    @property
    def required(self) -> bool:
        return self.check(None)[0]

    def _rows(self, id_: str | None) -> list[Row]:
        return list(listing.listing(self._store, listing.by_keys(id_, None, None), None, None, None))

    def _write(self, id_: str, fields: Iterable[tuple[str, str]]) -> None:
        def refuse(reason: Any, _row: object) -> None:
            raise InvalidInput(reason.message, reason.code)

        rows = [{"entity": id_, "relation": name, "value": value} for name, value in fields]
        writing.write(self._store, rows, on_refused=refuse)


def _hash(secret: str) -> str:
    # A secret is 192 random bits, so a slow hash would add nothing but time to each request.
    return hashlib.sha256(secret.encode()).hexdigest()


def _key_of(rows: list[Row]) -> Key:
    fields: dict[str, Any] = {row.relation: row.value for row in rows}
    return Key(
        id=rows[0].entity,
        name=fields["name"],
        role=fields["role"],
        tenants=tuple(json.loads(row.value) for row in rows if row.relation == "tenant"),
        scope=json.loads(fields.get("scope", "null")),
        created=rows[0].known,
        revoked=next((row.known for row in rows if row.relation == "revoked"), None),
    )
