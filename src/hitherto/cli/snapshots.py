"""Shows what a snapshot changed."""

from hitherto.cli.facts import when
from hitherto.cli.terminal import say
from hitherto.store.snapshots.receipt import Change, SyncReceipt


def counts(receipt: SyncReceipt) -> str:
    return (
        f"{receipt.added:,} added, {receipt.corrected:,} corrected, {receipt.ended:,} ended, "
        f"{receipt.withdrawn:,} withdrawn, {receipt.duplicate:,} unchanged, {receipt.refused:,} refused."
    )


def show_change(change: Change, *, err: bool) -> None:
    row, was = change.row, change.was
    note = " (planned)" if row.planned else ""
    if was and change.kind == "corrected" and when(was) != when(row):
        note += f" (was {when(was)})"
    say(f"{change.kind:11}{row.entity}  {row.relation}  {row.value}  {when(row)}{note}", err=err)


def show_listed(receipt: SyncReceipt, *, err: bool) -> None:
    for change in receipt.changes:
        show_change(change, err=err)
    if receipt.truncated:
        say(f"A server lists the first {len(receipt.changes):,} changes only. All are counted.", err=err)
