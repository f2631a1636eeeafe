"""The one function that answers a plan from intervals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Generic, cast

from hitherto.errors import InvalidInput, shown
from hitherto.model.instant import Instant, Precision, period_end
from hitherto.model.keys import fold
from hitherto.plans import (
    About,
    After,
    Anchor,
    At,
    Before,
    During,
    Ever,
    First,
    Held,
    HowLong,
    HowMany,
    Last,
    PairPlan,
    Plan,
    When,
    Whether,
)
from hitherto.questions import lengths, nearest
from hitherto.questions.anchors import Placed, Row, named, place, place_terms, spellings
from hitherto.questions.reads import Direction, Reads, Row_co
from hitherto.questions.spans import Span, edges, in_order, overlapping, spans_of

ONGOING = "ongoing"


@dataclass(frozen=True)
class Finding(Generic[Row_co]):
    """`values` are distinct, the best first. `intervals` support them, and `anchors` date the anchor.

    `note` says why there is no value, or what a missing date leaves in doubt.
    """

    values: list[str]
    intervals: Sequence[Row_co] = ()
    anchors: Sequence[Row_co] = ()
    note: str | None = None


def answer(plan: Plan, reads: Reads[Row], now: Instant | None = None) -> Finding[Row]:
    """`now` is for the plans that measure up to it. Without it, what has an end has ended."""
    if not isinstance(plan, Plan):
        raise InvalidInput(f"{shown(plan)} is not a plan. Make one from hitherto.plans.", "bad_plan")
    if isinstance(plan, About):
        return _about(plan, reads)
    if isinstance(plan, HowMany | Whether):
        return _summary(plan, reads, now)
    if isinstance(plan, At):
        return _at(plan, reads)
    spans = _history(plan, reads)
    if not spans:
        return _no_pair(plan)
    match plan:
        case When():
            return _when(plan, spans)
        case HowLong():
            return _how_long(plan, spans, now)
        case Ever():
            return _ever(plan, spans, now)
        case First():
            return _nth(spans, plan.nth)
        case Last():
            return _finding(_last(spans))
        case _:
            return _anchored(plan, spans, reads)


def _history(plan: PairPlan, reads: Reads[Row]) -> list[Span[Row]]:
    return _read(plan, lambda direction: reads.history(plan.entity, plan.relation, direction))


def _read(plan: PairPlan, rows: Callable[[Direction], Sequence[Row]]) -> list[Span[Row]]:
    if plan.direction != "both":
        return spans_of(rows(plan.direction), plan.direction)
    own = spans_of(rows("out"), "out")
    # A mutual fact is often filed from each end, and is still one term.
    return in_order(
        own
        + [
            span
            for span in spans_of(rows("in"), "in")
            if not any(o.name == span.name and o.start < span.end and span.start < o.end for o in own)
        ]
    )


def _no_pair(plan: PairPlan) -> Finding[Row]:
    side = "that points to" if plan.direction == "in" else "of"
    return _nothing(f"No {shown(plan.relation)} {side} {shown(plan.entity)} is known.")


def _about(plan: About, reads: Reads[Row]) -> Finding[Row]:
    touching = reads.touch(plan.entity)
    spans = spans_of([row for row in touching if plan.other in (None, row.entity, row.value)], "out")
    if plan.period and (placed := place(plan.period, reads)):
        spans = overlapping(spans, placed.windows)
    if not spans:
        whom = " with ".join(map(shown, filter(None, (plan.entity, plan.other))))
        return _nothing(f"Nothing is known of {whom}{' then' if plan.period else ''}.")
    rows = [span.row for span in spans]
    return Finding(list(dict.fromkeys(f"{row.entity} {row.relation} {row.value}" for row in rows)), rows)


def _summary(plan: HowMany | Whether, reads: Reads[Row], now: Instant | None) -> Finding[Row]:
    found = answer(plan.of, reads, now)
    # With nothing to go on, "0" or "no" would pass for knowledge.
    unplaced = (
        isinstance(plan.of, Before | After | During) and place(cast(Anchor, plan.of.anchor), reads) is None
    )
    if not found.values and (unplaced or not _history(plan.of, reads)):
        return found if unplaced else _no_pair(plan.of)
    wanted = spellings(plan.value) if plan.value else set(found.values)
    values = [value for value in found.values if value in wanted]
    rows = [row for row in found.intervals if values and (row.value in wanted or row.entity in wanted)]
    if isinstance(plan, HowMany):
        return replace(found, values=[str(len(rows if plan.terms else values))], intervals=rows)
    if values:
        return replace(found, values=["yes"], intervals=rows)
    return replace(found, values=["no"], note="No fact that is known says so.")


def _ever(plan: Ever, spans: list[Span[Row]], now: Instant | None) -> Finding[Row]:
    if plan.ended:
        holding = {span.name for span in spans if span.end == inf or (now and span.end > now.micros)}
        spans = [span for span in spans if span.name not in holding]
    return _finding(spans) if spans else _nothing("All that is known still holds.")


def _how_long(plan: HowLong, spans: list[Span[Row]], now: Instant | None) -> Finding[Row]:
    terms = spans if plan.value is None else named(spans, plan.value)
    if not terms:
        return _not_among(plan)
    length, note = lengths.total(terms, now)
    return Finding([length] if length else [], [span.row for span in terms], [], note)


def _not_among(plan: When | HowLong) -> Finding[Row]:
    return _nothing(f"{shown(plan.value)} is not among the {shown(plan.relation)} of {shown(plan.entity)}.")


def _nothing(note: str, anchors: Sequence[Row] = ()) -> Finding[Row]:
    return Finding([], [], list(anchors), note)


def _finding(
    spans: Sequence[Span[Row]], anchors: Sequence[Row] = (), note: str | None = None
) -> Finding[Row]:
    values = list(dict.fromkeys(span.name for span in spans))
    return Finding(values, [span.row for span in spans], list(anchors), note)


def _at(plan: At, reads: Reads[Row]) -> Finding[Row]:
    as_of = cast(Instant | None, plan.as_of)
    if as_of is not None and as_of.precision in (Precision.YEAR, Precision.MONTH):
        held = overlapping(_history(plan, reads), [(as_of.micros, period_end(as_of))])
    else:
        held = _read(plan, lambda direction: reads.at(plan.entity, plan.relation, direction, as_of))
    if not held:
        return _nothing(f"Nothing is known to hold {'now' if as_of is None else 'then'}.")
    return _finding(sorted(held, key=lambda span: (-span.start, span.name)))


def _first(spans: list[Span[Row]]) -> list[Span[Row]]:
    return [span for span in spans if span.start == spans[0].start]


def _nth(spans: list[Span[Row]], nth: int) -> Finding[Row]:
    """Values are counted by their first terms. Those that began together share their places."""
    firsts = in_order(list({span.name: span for span in reversed(spans)}.values()))
    if nth > len(firsts):
        return _nothing(f"Only {len(firsts)} {'is' if len(firsts) == 1 else 'are'} known.")
    tied = [span for span in (spans if nth == 1 else firsts) if span.start == firsts[nth - 1].start]
    return _finding(tied, note=_doubt_about_first(spans))


def _last(spans: list[Span[Row]]) -> list[Span[Row]]:
    # The start settles equal ends, or every prize that was filed with no end would be the last.
    latest = max((span.end, span.start) for span in spans)
    return [span for span in spans if (span.end, span.start) == latest]


def _doubt_about_first(spans: list[Span[Row]]) -> str | None:
    """Nothing is in doubt if all that has no start had ended when the first dated span began."""
    dated = next((span for span in spans if span.start > -inf), None)
    if dated is None or all(span.end <= dated.start for span in spans if span.start == -inf):
        return None
    known = f"{shown(dated.name)}, at {dated.row.at}"
    return f"An unknown start counts as the earliest. The first known one is {known}."


def _when(plan: When, spans: list[Span[Row]]) -> Finding[Row]:
    terms = spans if plan.value is None else named(spans, plan.value)
    if not terms:
        return _not_among(plan)
    if plan.pick == "last" and plan.edge == "start":
        chosen = [span for span in terms if span.start == terms[-1].start]
    else:
        chosen = terms if plan.pick == "each" else _first(terms) if plan.pick == "first" else _last(terms)
    rows = [span.row for span in chosen]
    if plan.edge == "end" or (plan.pick == "last" and plan.edge is None):
        dates = [ONGOING if row.through is None else str(row.through) for row in rows]
    else:
        dates = [str(row.at) for row in rows]
    note = _doubt_about_first(terms) if plan.pick == "first" else None
    return Finding(list(dict.fromkeys(dates[:1] if plan.pick == "last" else dates)), rows, [], note)


def _anchored(plan: Before | After | During, spans: list[Span[Row]], reads: Reads[Row]) -> Finding[Row]:
    anchor = cast(Anchor, plan.anchor)
    own = _own_value(plan, anchor)
    if own is None:
        placed = place(anchor, reads)
    else:
        placed = place_terms(named(spans, own))
        excluded = spellings(own)
        spans = [span for span in spans if span.name not in excluded]
    if placed is None:
        return _nothing(f"The anchor {shown(str(anchor), 200)} is not known. For a date, use a period.")
    if plan.edge:
        spans = edges(spans, plan.edge)
    if isinstance(plan, During):
        found = overlapping(spans, placed.windows)
    else:
        search = nearest.before if isinstance(plan, Before) else nearest.after
        found = search(spans, placed, succession=own is not None, every=plan.every)
    if not found:
        return _nothing(f"Nothing else is known to hold {type(plan).__name__.lower()} it.", placed.rows)
    return _finding(found, placed.rows, _doubt_about_order(plan, placed, found))


def _own_value(plan: PairPlan, anchor: Anchor) -> str | None:
    """The anchor's name among the plan's own values, if it is one. It is never its own answer."""
    if not isinstance(anchor, Held) or fold(anchor.relation, "relation") != fold(plan.relation, "relation"):
        return None
    pair, name = (anchor.entity, anchor.value) if plan.direction != "in" else (anchor.value, anchor.entity)
    return name if fold(pair, "entity") == fold(plan.entity, "entity") else None


def _doubt_about_order(plan: Plan, anchor: Placed[Row], found: list[Span[Row]]) -> str | None:
    if isinstance(plan, After) and anchor.end == inf:
        return "The anchor has not ended. This is what began next after it began."
    if isinstance(plan, Before) and anchor.start == -inf:
        return "The anchor's start is unknown. This is what ended last before it ended."
    if isinstance(plan, During) and (anchor.start == -inf or any(span.start == -inf for span in found)):
        return "An unknown start counts as the earliest, so an overlap that rests on one is not certain."
    return None
