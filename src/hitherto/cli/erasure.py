"""How erasures, holds and retention periods are shown."""

from hitherto.cli.commands import show
from hitherto.cli.terminal import say, table
from hitherto.memory.forgetting.receipt import ErasureReceipt
from hitherto.store.policy import Policy


@show.register
def _erased(receipt: ErasureReceipt) -> None:
    if len(receipt.names) > 1:
        say(f"Names: {', '.join(receipt.names)}")
    for line in receipt.preview:
        say(line)
    changes = receipt.rows + receipt.rows_masked + receipt.turns + receipt.turns_masked
    if receipt.preview and changes > len(receipt.preview):
        say(f"and {changes - len(receipt.preview):,} more")
    if changes:
        say(
            f"Rows: {receipt.rows:,} deleted, {receipt.rows_masked:,} masked. "
            f"Turns: {receipt.turns:,} deleted, {receipt.turns_masked:,} masked. "
            f"Decision records: {receipt.decisions:,} deleted."
        )
    else:
        say("Nothing that is stored matches.")
    if receipt.dry_run:
        say("This was a dry run. Nothing was changed.")
    for note in receipt.notes:
        say(note, err=True)


@show.register
def _policy(policy: Policy) -> None:
    if policy.holds:
        rows = [
            (hold.name, hold.scope or "(all)", hold.entity or "", hold.session or "", hold.since[:10])
            for hold in policy.holds
        ]
        table(("hold", "scope", "entity", "session", "since"), rows)
    else:
        say("No legal hold.")
    for scope, days in sorted(policy.retention.items()):
        say(f"Days that turns are kept, {f'in the scope {scope}' if scope else 'by default'}: {days:,}.")
    if not policy.retention:
        say("Turns are kept until they are erased.")
