"""Someone whom the gate has let in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hitherto.access.audit import Audit
from hitherto.access.guard import BACKDATE, out_of_reach
from hitherto.access.keys import ROLES, Key, Role
from hitherto.access.offered import role_for
from hitherto.api import Memory
from hitherto.errors import Denied
from hitherto.operations.table import Operation, Reply


@dataclass(frozen=True)
class Caller:
    """`db` is its tenant and scope. It signs writes with the key's name, and refuses what the role may not.

    With no `key` the store has none, and the caller is its owner on this machine, who may do anything.
    """

    db: Memory
    key: Key | None
    tenant: str
    scope: str | None
    _audit: Audit = field(repr=False)

    @property
    def role(self) -> Role:
        return self.key.role if self.key else "admin"

    @property
    def by(self) -> str:
        return self.key.name if self.key else ""

    def may(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def require(self, role: Role, to: str = "do this") -> None:
        if not self.may(role):
            raise Denied(f"Only a key with the {role} role may {to}; this one's is {self.role}.", "forbidden")

    def audit(self, action: str) -> None:
        """Record an act before it is done. Name the act only: the trail must hold no one's data."""
        self._audit.record(self.tenant, self.key, action)

    def permit(self, name: str, role: Role, arguments: Mapping[str, Any], *, writes: bool) -> None:
        """Refuse a call that is beyond this caller, and audit one that needs an admin."""
        self.require(role, f"call {name}")
        if writes and (
            arguments.get("known") is not None
            or arguments.get("replay")
            or arguments.get("clock") == "replay"
        ):
            self.require("admin", BACKDATE)
        if self.key and self.key.scope is not None:
            self._check_scopes(arguments)
        if role == "admin" and writes and not arguments.get("dry_run"):
            self.audit(f"call {name}")

    def run(self, operation: Operation, arguments: Mapping[str, Any]) -> Reply:
        self.permit(operation.name, role_for(operation), arguments, writes=operation.writes)
        return operation.run(self.db, **arguments)

    def _check_scopes(self, arguments: Mapping[str, Any]) -> None:
        # Recall reads an index that all of a tenant's callers share, so the back end's guard can't see this.
        for named in filter(lambda given: given is not None, map(arguments.get, ("scope", "scopes"))):
            for scope in named if isinstance(named, list | tuple) else [named]:
                if scope != self.scope:
                    raise out_of_reach(str(scope))
