"""From a request's headers to its caller.

A store with no keys is open to this machine only. A web page that a person visits can also send requests
to loopback, under its own origin or under a name that it points there, so both headers are checked.
"""

import ipaddress
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

from hitherto import limits
from hitherto.access.audit import Audit
from hitherto.access.caller import Caller
from hitherto.access.guard import ERASE, GuardedBackend, Rights, out_of_reach
from hitherto.access.keys import Key, Keys
from hitherto.access.rates import Rate
from hitherto.api import Memory
from hitherto.api.core import for_tenant, seen_through, store_of, written_by
from hitherto.errors import Denied, InvalidInput, shown

_TENANTS_KEPT, _VIEWS_KEPT = 256, 256


@lru_cache(maxsize=256)
def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Gate:
    """`db` gives the store, the models, and the tenant of a caller who names none. Threads may share it.

    `origins` are the pages, other than the server's own, from which a browser may call.
    """

    def __init__(self, db: Memory, *, origins: Iterable[str] = (), rate: float = limits.KEY_RATE) -> None:
        self._db, self._store = db, store_of(db)
        self.keys, self.audit = Keys(self._store), Audit(self._store)
        # Called with the tenant and scope in which a caller has left turns to be worked on.
        self.on_turns: Callable[[str, str], None] = lambda tenant, scope: None
        self._origins = {origin.rstrip("/").lower() for origin in origins}
        self._key_rate, self._stranger_rate = Rate(rate), Rate(limits.STRANGER_RATE)
        self._tenant = lru_cache(_TENANTS_KEPT)(self._open_tenant)
        self._view = lru_cache(_VIEWS_KEPT)(self._open_view)

    def admit(self, headers: Mapping[str, str], peer: str) -> Caller:
        """`headers` has names in lower case, and `peer` is the sender's address. It reads the store."""
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        needs_key, key = self.keys.check(secret.strip() if scheme.lower() == "bearer" else None)
        if needs_key and key is None:
            self._stranger_rate.spend(peer)
            problem = "This key is unknown or was revoked." if secret else "This server needs a key."
            raise Denied(f"{problem} Send one as `Authorization: Bearer KEY`.", "unauthorized")
        host, origin = headers.get("host", ""), headers.get("origin")
        if key is None and not (is_loopback(peer) and _is_local_name(host)):
            raise Denied(
                "The store has no keys, so it answers only on localhost. `hitherto key create` makes one.",
                "forbidden",
            )
        if origin is not None and not self._is_allowed(origin.lower(), host.lower()):
            raise Denied(f"Pages of {shown(origin)} may not call this server. See --origin.", "forbidden")
        tenant = _name_in(headers, "x-tenant") or _name_in(headers, "x-org-id")
        scope = _name_in(headers, "x-scope")
        if key is None:
            tenant = tenant or self._store.tenant
        else:
            self._key_rate.spend(key.id)
            tenant, scope = _place_of(key, tenant, scope)
        db = self._view(key, tenant)
        return Caller(db if scope is None else db.scope(scope), key, tenant, scope, self.audit)

    def for_the_queue(self, tenant: str) -> Memory:
        """The view in which the server makes facts of turns. What callers say there has no admin's rights."""
        if not self.keys.required:
            return self._view(None, tenant)
        return self._guarded(None, Rights(tenant, writes=True, acts=[ERASE]), keyed=True)

    def _is_allowed(self, origin: str, host: str) -> bool:
        return origin in self._origins or origin in (f"http://{host}", f"https://{host}")

    def _open_tenant(self, tenant: str, keyed: bool) -> Memory:
        # Erasure is for admins, so a request to forget that comes in a turn waits until one confirms it.
        return for_tenant(self._db, tenant, forget="ask" if keyed else None)

    def _open_view(self, key: Key | None, tenant: str) -> Memory:
        if key is None:
            return self._guarded(None, Rights(tenant, writes=True, acts=None), keyed=False)
        rights = Rights(tenant, key.role != "read", None if key.role == "admin" else (), key.scope)
        return written_by(self._guarded(key, rights, keyed=True), key.name)

    def _guarded(self, key: Key | None, rights: Rights, *, keyed: bool) -> Memory:
        guard: Any = GuardedBackend(
            self._store.backend,
            rights,
            self._store.clock,
            on_act=partial(self.audit.record, rights.tenant, key),
            on_turns=lambda scope: self.on_turns(rights.tenant, scope),
        )
        return seen_through(self._tenant(rights.tenant, keyed), guard)


def _place_of(key: Key, tenant: str | None, scope: str | None) -> tuple[str, str | None]:
    if tenant is None:
        tenant = "default" if "default" in key.tenants else key.tenants[0]
    if tenant not in key.tenants:
        raise Denied(f"This key does not reach the tenant {shown(tenant)}.", "forbidden")
    if key.scope is not None and scope not in (None, key.scope):
        raise out_of_reach(scope or "")
    return tenant, key.scope or scope


def _name_in(headers: Mapping[str, str], header: str) -> str | None:
    """A name in UTF-8, as it is or percent-encoded."""
    if (given := headers.get(header)) is None:
        return None
    try:
        name = unquote_to_bytes(given.encode("latin-1")).decode()
    except UnicodeError:
        name = ""
    if not name:
        raise InvalidInput(
            f"{header.title()} must be a name in UTF-8, which may be percent-encoded.", "bad_name"
        )
    return name


@lru_cache(maxsize=256)
def _is_local_name(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False
