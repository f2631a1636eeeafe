"""A back end as one caller may use it.

Rights are checked here, on what is really written, and not on each route's arguments. So a declaration is
an admin's act whether it comes by `add`, an import, a snapshot, a document or a correction, and an
operation that is added later is covered too. A refusal undoes the whole write.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Final

from hitherto.backends.base import Backend, LogWriter, Transaction
from hitherto.backends.decisions import DecisionWriter, Job
from hitherto.errors import Denied, shown
from hitherto.model.calendar import SECOND
from hitherto.model.entry import ENTITY, KNOWN, PROVENANCE, RELATION, Act, Entry, act_of, unpack_provenance
from hitherto.store.handle import RESERVED
from hitherto.store.policy import POLICY_TENANT

SCHEMA: Final = "change the schema or rules"
ERASE: Final = "erase"
BACKDATE: Final = "backdate knowledge"

SCHEMA_PREFIXES: Final = ("relation:", "rule:")
# A stamp is never before the clock, unless the clock was set back while the write began.
_CLOCK_STEP = 2 * SECOND


@dataclass(frozen=True)
class Rights:
    tenant: str
    writes: bool
    # The admins' acts that it may do. None allows all.
    acts: Collection[str] | None = ()
    scope: str | None = None


class GuardedBackend:
    """`on_act` gets each admin's act with its write's stamp, and `on_turns` each scope where turns wait."""

    def __init__(
        self,
        backend: Backend,
        rights: Rights,
        clock: Callable[[], int],
        on_act: Callable[[str, int | None], None],
        on_turns: Callable[[str], None],
    ) -> None:
        self._backend, self._rights, self._clock = backend, rights, clock
        self._on_act, self._on_turns = on_act, on_turns

    def __getattr__(self, name: str) -> Any:
        return getattr(self._backend, name)

    def log(self, tenant: str, scope: str) -> Any:
        # A view of a scope is made from one of the common scope, so that one is refused only when read.
        return self._backend.log(tenant, scope) if self._reaches(tenant, scope) else _Closed(scope)

    def turns(self, tenant: str, scope: str) -> Any:
        self.check_reach(tenant, scope)
        return self._backend.turns(tenant, scope)

    def decisions(self, tenant: str, scope: str) -> Any:
        self.check_reach(tenant, scope)
        return self._backend.decisions(tenant, scope)

    def scopes(self, tenant: str) -> list[str]:
        return [scope for scope in self._backend.scopes(tenant) if self._reaches(tenant, scope)]

    def tenants(self) -> list[str]:
        return [self._rights.tenant]

    @contextmanager
    def transaction(self, tenant: str) -> Iterator[Any]:
        if not self._rights.writes:
            raise Denied("This key may only read. Use one with the write role.", "forbidden")
        if tenant == POLICY_TENANT:
            # No caller can name it, and the store writes there only for those who govern or do erasures.
            self.check_act(ERASE)
            with self._backend.transaction(tenant) as own:
                yield own
            return
        if tenant != self._rights.tenant:
            raise Denied(f"This key is not working in the tenant {shown(tenant)}.", "forbidden")
        earliest = self._clock() - _CLOCK_STEP
        with self._backend.transaction(tenant) as inner:
            watched = _Transaction(inner, self, tenant, earliest)
            yield watched
        if watched.stamp is not None:
            for scope in watched.scopes_with_turns:
                self._on_turns(scope)
            for act in watched.acts:
                self._on_act(act, watched.stamp)

    def needs_admin(self, action: str) -> None:
        self.check_act(action)
        self._on_act(action, None)

    def check_act(self, action: str) -> None:
        if self._rights.acts is not None and action not in self._rights.acts:
            raise Denied(f"Only a key with the admin role may {action}. Nothing was written.", "forbidden")

    def check_reach(self, tenant: str, scope: str) -> None:
        if not self._reaches(tenant, scope):
            raise out_of_reach(scope)

    def _reaches(self, tenant: str, scope: str) -> bool:
        rights = self._rights
        if tenant == POLICY_TENANT:
            return scope == rights.tenant
        # No caller can name a reserved scope, so the store itself is asking for that.
        return tenant == rights.tenant and (rights.scope in (None, scope) or scope.startswith(RESERVED))


def out_of_reach(scope: str) -> Denied:
    return Denied(f"This key does not reach {f'the scope {shown(scope)}' if scope else 'that'}.", "forbidden")


class _Closed:
    def __init__(self, scope: str) -> None:
        self._scope = scope

    def __getattr__(self, name: str) -> Any:
        raise out_of_reach(self._scope)


class _Transaction:
    def __init__(self, inner: Transaction, guard: GuardedBackend, tenant: str, earliest: int) -> None:
        self._inner, self._guard, self._tenant, self.earliest = inner, guard, tenant, earliest
        self.acts: dict[str, None] = {}
        self.scopes_with_turns: set[str] = set()
        self.stamp: int | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)

    def does(self, act: str) -> None:
        self._guard.check_act(act)
        self.acts[act] = None

    def log(self, scope: str) -> "_LogWriter":
        self._guard.check_reach(self._tenant, scope)
        return _LogWriter(self._inner.log(scope), self)

    def turns(self, scope: str) -> Any:
        self._guard.check_reach(self._tenant, scope)
        self.scopes_with_turns.add(scope)
        return self._inner.turns(scope)

    def decisions(self, scope: str) -> Any:
        self._guard.check_reach(self._tenant, scope)
        return _DecisionWriter(self._inner.decisions(scope), self, scope)

    def eraser(self, scope: str) -> Any:
        self._guard.check_reach(self._tenant, scope)
        self.does(ERASE)
        return self._inner.eraser(scope)

    def drop_tenant(self) -> None:
        self.does(ERASE)
        self._inner.drop_tenant()

    def commit(self, stamp: int) -> None:
        self._inner.commit(stamp)
        self.stamp = stamp


class _DecisionWriter:
    def __init__(self, inner: DecisionWriter, transaction: _Transaction, scope: str) -> None:
        self._inner, self._transaction, self._scope = inner, transaction, scope

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)

    def enqueue(self, jobs: Iterable[Job], leased_until: int) -> int:
        if leased_until > self._transaction.earliest:
            # The caller sees to these. A worker that joined in could take a request to forget from its reply.
            self._transaction.scopes_with_turns.discard(self._scope)
        return self._inner.enqueue(jobs, leased_until)


class _LogWriter:
    def __init__(self, inner: LogWriter, transaction: _Transaction) -> None:
        self._inner, self._transaction = inner, transaction

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)

    def append(self, batch: Sequence[tuple[int, bytes, Entry]]) -> None:
        transaction = self._transaction
        for _, _, entry in batch:
            if entry[ENTITY].startswith(SCHEMA_PREFIXES) and not _is_the_stores_own(entry):
                transaction.does(SCHEMA)
            if entry[KNOWN] < transaction.earliest:
                transaction.does(BACKDATE)
        self._inner.append(batch)


def _is_the_stores_own(entry: Entry) -> bool:
    """Remembering declares the slots that it fills. A key's rows and its turns' facts have a `by`."""
    source, by, _ = unpack_provenance(entry[PROVENANCE])
    return (entry[RELATION], source, by) == ("cardinality", "pipeline", "") and act_of(entry) <= Act.REFILE
