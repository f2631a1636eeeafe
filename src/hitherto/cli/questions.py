"""Shows the answers of questions and plans to people."""

from hitherto.cli.commands import show
from hitherto.cli.facts import show_intervals
from hitherto.cli.names import named
from hitherto.cli.terminal import say, table
from hitherto.operations.questions import Answered
from hitherto.plans import About
from hitherto.questions.asked import Asked

_OPENINGS = {
    "nothing_known": "Nothing is known.",
    "ambiguous": "Ambiguous.",
    "not_understood": "Not understood.",
}


@show.register
def _asked(reply: Asked) -> None:
    def listed(values: list[str]) -> str:
        return "; ".join(f"{reply.labels[v]} ({v})" if v in reply.labels else v for v in values) or "none"

    if reply.words:
        say(f"Plan: {reply.words}", dim=True)
    if reply.status != "answered":
        say(f"{_OPENINGS[reply.status]} {reply.note or ''}".rstrip())
    elif isinstance(reply.plan, About):
        say(f"Answer: {len(reply.values):,} fact{'s' * (len(reply.values) > 1)}")
    else:
        say(f"Answer: {listed(reply.values)}")
    for warning in reply.warnings:
        say(f"Warning: {warning}")
    if reply.readings and not reply.understood:
        say()
        table(["reading", "answer"], [[each.words, listed(each.values)] for each in reply.readings])
    if reply.evidence or reply.quotes:
        say()
        say("Evidence:")
    if reply.evidence:
        show_intervals(reply.evidence, reply.labels)
    for quote in reply.quotes:
        say(f"  {quote}")
    if reply.understood:
        say()
        if reply.note and reply.status == "answered":
            say(reply.note)
        as_of = "As" if reply.as_of is None else f"As of {reply.as_of}, as"
        say(f"{as_of} known at {reply.as_known}.", dim=True)


@show.register
def _answered(reply: Answered) -> None:
    found = reply.found
    say(f"Plan: {found.plan}", dim=True)
    say(f"Answer: {'; '.join(map(named, found.values)) or 'none'}")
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
