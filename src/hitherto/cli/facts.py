"""Shows assertions to people."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

from hitherto.cli import bars
from hitherto.cli.commands import show
from hitherto.cli.names import named_parts
from hitherto.cli.terminal import column_widths, say, table, width
from hitherto.model.instant import BEFORE_ALL, Instant, Precision
from hitherto.model.row import Interval, Row, ends_inclusively
from hitherto.operations.reads import Lookup
from hitherto.store.answers import Answer, Timeline
from hitherto.store.listing import Listing
from hitherto.store.mistakes import Amended
from hitherto.store.receipt import Receipt

_FACT = ["entity", "relation", "value", "when"]


@show.register
def _lookup(lookup: Lookup) -> None:
    show(lookup.found)
    for hint in lookup.hints:
        say(hint)


@show.register
def _answer(answer: Answer) -> None:
    if not answer.held:
        say("Nothing holds.")
    else:
        rows = [[*_fact(row), "", source(row)] for row in answer.held]
        rows += ([*_fact(row), "conflicts", source(row)] for row in answer.conflicts)
        table([*_FACT, "note", "source"], rows)
    if answer.contested:
        say("Contested: another value claims the same start.")
    say(f"As of {answer.as_of}, {_as_known(answer.as_known)}.", dim=True)


@show.register
def _timeline(timeline: Timeline) -> None:
    if timeline:
        show_intervals(timeline)
    else:
        say("Nothing holds.")
    note = _as_known(timeline.as_known)
    say(f"{note[0].upper()}{note[1:]}.", dim=True)


def show_intervals(intervals: Sequence[Row], labels: Mapping[str, str] | None = None) -> None:
    """A table with a bar for each interval. What all rows share is said once, above it."""
    facts = [
        _fact(row) if labels is None else [labels.get(cell, cell) for cell in _fact(row, raw=True)]
        for row in intervals
    ]
    header = list(_FACT)
    shared = [place for place in range(3) if len({fact[place] for fact in facts}) == 1]
    if len(facts) > 1 and len(shared) == 2:
        say(" ".join(facts[0][place] if place in shared else "…" for place in range(3)))
        facts = [[cell for place, cell in enumerate(fact) if place not in shared] for fact in facts]
        header = [name for place, name in enumerate(header) if place not in shared]
    notes = [[_rivals(held), source(held)] for held in intervals]
    taken = sum(
        wide + 2 for wide in column_widths([fact + note for fact, note in zip(facts, notes, strict=True)])
    )
    axis, drawn = (
        bars.draw(intervals, max(16, min(width() - taken - 1, 48))) if len(facts) > 1 else ("", [""])
    )
    rows = [[*fact, bar, *note] for fact, bar, note in zip(facts, drawn, notes, strict=True)]
    table([*header, axis, "note", "source"], rows)


@show.register
def _listing(listing: Listing) -> None:
    rows = [
        [row.id, str(row.known), "" if row.kind == "fact" else row.kind, *_fact(row, raw=True), source(row)]
        for row in listing
    ]
    if rows:
        table(["id", "known", "note", *_FACT, "source"], rows)
    else:
        say("No rows.")
    if listing.truncated:
        say(f"Cut at {len(rows):,} rows. To go on, add --cursor {listing.cursor}, or raise --limit.")


@show.register
def _receipt(receipt: Receipt) -> None:
    for reason in receipt.reasons:
        say(f"Refused: {reason.message}", err=True)
    ids = ", ".join(filter(None, receipt.ids))
    if receipt.recorded:
        say(f"Recorded {ids}, known {receipt.known}.")
    elif receipt.duplicate:
        say(f"Nothing new: the store already has this ({ids}).")
    for note in receipt.notes if isinstance(receipt, Amended) else ():
        say(note)


def when(row: Row) -> str:
    """A term as people say it: "to" includes its end, and "until" excludes it."""
    start, until, through = row.at, row.until, row.through
    if until is None or through is None:
        return "always, start unknown" if start.unknown else f"from {start}"
    if ends_inclusively(row):
        same = through == start and through.precision == start.precision != Precision.EXACT
        return str(start) if same else f"{start} to {through}"
    return f"{start} until {until}"


def source(row: Row) -> str:
    origin = row.origin
    parts = [
        None if origin and row.source == "import" else row.source,
        row.by and f"by {row.by}",
        row.evidence,
        origin and f"{PurePath(origin.file).name}:{origin.line}",
        row.confidence and f"confidence {row.confidence:g}",
    ]
    return ", ".join(part for part in parts if isinstance(part, str) and part)


def _rivals(held: Row) -> str:
    rivals = held.conflicts if isinstance(held, Interval) else []
    return f"contested by {', '.join(row.value for row in rivals)}" if rivals else ""


def _fact(row: Row, *, raw: bool = False) -> list[str]:
    entity, relation, value = (row.entity, row.relation, row.value) if raw else named_parts(row)
    return [entity, relation, value or "(retracted)", when(row) + (" (planned)" if row.planned else "")]


def _as_known(stamp: Instant) -> str:
    return "with nothing written to this tenant yet" if stamp.micros == BEFORE_ALL else f"as known at {stamp}"
