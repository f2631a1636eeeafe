"""Shows what a snapshot changed."""

from collections.abc import Iterator

from hitherto.cli.facts import when
from hitherto.store.snapshots.receipt import Change, SyncReceipt


def counts(receipt: SyncReceipt) -> Iterator[str]:
    line = (
        f"{receipt.added:,} added, {receipt.corrected:,} corrected, {receipt.ended:,} ended, "
        f"{receipt.withdrawn:,} withdrawn, {receipt.duplicate:,} unchanged, {receipt.refused:,} refused."
    )
    yield f"Dry run, so nothing was written: {line}" if receipt.dry_run else line


def described(change: Change) -> str:
    row, was = change.row, change.was
    before = f" (was {when(was)})" if was and change.kind == "corrected" and when(was) != when(row) else ""
    return f"{change.kind:10}{row.entity}  {row.relation}  {row.value}  {when(row)}{before}"
