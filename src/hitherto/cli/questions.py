"""Shows the answers of plans to people."""

from hitherto.cli.commands import show
from hitherto.cli.facts import show_intervals
from hitherto.cli.terminal import say
from hitherto.operations.questions import Answered


@show.register
def _answered(reply: Answered) -> None:
    found = reply.found
    say(f"Plan: {found.plan}", dim=True)
    say(f"Answer: {'; '.join(found.values) or 'none'}")
    for title, rows in (("Supported by", found.intervals), ("The anchor", found.anchors)):
        if rows:
            say()
            say(f"{title}:")
            show_intervals(rows)
    say()
    if found.contested:
        say("Contested: another value claims the same start.")
    for line in filter(None, [found.note, *reply.hints]):
        say(line)
    as_of = "As" if found.as_of is None else f"As of {found.as_of}, as"
    say(f"{as_of} known at {found.as_known}.", dim=True)
