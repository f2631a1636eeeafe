"""Where a tool works, and what its caller may do there."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from hitherto.access import Caller, Role
from hitherto.api import Memory
from hitherto.errors import Denied, NotFound

_Found = TypeVar("_Found")


@dataclass(frozen=True)
class Place:
    """`common` is the tenant's common scope, if `own` is another one and the caller may reach both.

    `caller` is set over HTTP. Over stdio, whoever started the process owns the store.
    """

    own: Memory
    scope: str | None = None
    common: Memory | None = None
    caller: Caller | None = None
    # The name that the client gave for itself.
    client: str | None = None

    @property
    def both(self) -> list[Memory]:
        return [self.own] if self.common is None else [self.own, self.common]

    def to_write_in(self, common: bool) -> Memory:
        if not common or self.scope is None:
            return self.own
        if self.common is None:
            raise Denied("This key is pinned to its scope. Leave out `common`.", "forbidden")
        return self.common

    def where_found(self, look: Callable[[Memory], _Found]) -> tuple[Memory, _Found]:
        """The first scope in which `look` finds its thing."""
        try:
            return self.own, look(self.own)
        except NotFound:
            if self.common is None:
                raise
            return self.common, look(self.common)

    def permit(self, tool: str, role: Role, *, writes: bool) -> None:
        if self.caller:
            self.caller.permit(tool, role, {}, writes=writes)


def place_in(db: Memory, scope: str | None) -> Place:
    return Place(db) if scope is None else Place(db.scope(scope), scope, db)
