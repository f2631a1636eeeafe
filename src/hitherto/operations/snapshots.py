"""The operation that loads a source's snapshot."""

from typing import Annotated, Any, Literal

from hitherto.api import Memory
from hitherto.operations.table import Help, operation
from hitherto.store.snapshots.receipt import SyncReceipt


@operation(writes=True, creates=True)
def sync(
    db: Memory,
    rows: Annotated[
        list[dict[str, Any]],
        Help("All of the source's rows: entity, relation, value, and any of names, at, until and through."),
    ],
    *,
    source: Annotated[str, Help("Whose snapshot it is. No other source's rows are touched.")],
    effective: Annotated[str | None, Help("The date of the snapshot. The default is now.")] = None,
    missing: Annotated[
        Literal["end", "withdraw"], Help("Whether an absent row has ended, or was never true.")
    ] = "end",
    allow_vanishing: Annotated[bool, Help("Go on even if a large share of the rows vanishes.")] = False,
    dry_run: Annotated[bool, Help("Show the difference, and write nothing.")] = False,
) -> SyncReceipt:
    """Load a full snapshot of one source, writing only what has changed."""
    return db.sync(
        rows, source=source, effective=effective, missing=missing,
        allow_vanishing=allow_vanishing, dry_run=dry_run,
    )  # fmt: skip
