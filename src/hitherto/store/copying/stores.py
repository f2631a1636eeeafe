"""Copies every tenant, and checks the result."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from hitherto.backends.base import Backend
from hitherto.errors import StoreError, shown
from hitherto.store.copying.tenants import TenantCopy
from hitherto.store.handle import RESERVED


@dataclass(frozen=True)
class Copied:
    """What was read back from the target and found equal. `written` counts what this run had to add.

    `complete` is false if the source changed meanwhile. Another run then copies the rest.
    """

    tenants: int
    rows: int
    turns: int
    vectors: int
    decisions: int = field(repr=False)
    written: int = field(repr=False)
    complete: bool

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def copy_store(source: Backend, target: Backend, on_progress: Callable[[int], None] | None = None) -> Copied:
    """`on_progress` gets the number of rows, turns and vectors written so far."""
    written = 0

    def count(items: int) -> None:
        nonlocal written
        written += items
        if on_progress:
            on_progress(written)

    tenants = source.tenants()
    copies = {tenant: TenantCopy(source, target, tenant, count) for tenant in tenants}
    # Before anything is written, so that a wrong target is left as it was.
    for each in copies.values():
        each.check_target()
    equal, complete = Counter[str](), True
    for tenant, each in copies.items():
        each.copy()
        counts, lacking = each.compare()
        # Vectors and decisions are made after a write, and take no stamp, so they may be newer than the copy.
        if lost := lacking & {"rows", "turns"}:
            raise StoreError(
                f"The target did not keep all {' and '.join(sorted(lost))} of the tenant {shown(tenant)}. "
                "Run `hitherto verify` on both stores.",
                "copy_differs",
            )
        complete &= not lacking
        if not tenant.startswith(RESERVED):
            equal.update(counts, tenants=1)
    complete &= source.tenants() == tenants and not any(each.is_behind for each in copies.values())
    return Copied(
        equal["tenants"],
        equal["rows"],
        equal["turns"],
        equal["vectors"],
        equal["decisions"],
        written,
        complete,
    )
