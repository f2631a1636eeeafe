"""The one function that answers a plan from intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Generic, cast

from hitherto.errors import InvalidInput, shown
from hitherto.model.instant import Instant, Precision, period_end
from hitherto.model.keys import fold
from hitherto.plans import After, Anchor, At, Before, During, First, Held, Last, Plan, When
from hitherto.questions import nearest
from hitherto.questions.anchors import Placed, Row, named, place, place_terms, spellings
from hitherto.questions.reads import Reads, Row_co
from hitherto.questions.spans import Span, overlapping, spans_of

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


def answer(plan: Plan, reads: Reads[Row]) -> Finding[Row]:
    if not isinstance(plan, Plan):
        raise InvalidInput(f"{shown(plan)} is not a plan. Make one from hitherto.plans.", "bad_plan")
    if isinstance(plan, At):
        return _at(plan, reads)
    spans = _history(plan, reads)
    if not spans:
        side = "of" if plan.direction == "out" else "that points to"
        return _nothing(f"No {shown(plan.relation)} {side} {shown(plan.entity)} is known.")
    match plan:
        case When():
            return _when(plan, spans)
        case First():
            return _finding(_first(spans), note=_doubt_about_first(spans))
        case Last():
            return _finding(_last(spans))
        case _:
            return _anchored(plan, spans, reads)


def _history(plan: Plan, reads: Reads[Row]) -> list[Span[Row]]:
    return spans_of(reads.history(plan.entity, plan.relation, plan.direction), plan.direction)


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
        held = spans_of(reads.at(plan.entity, plan.relation, plan.direction, as_of), plan.direction)
    if not held:
        return _nothing(f"Nothing is known to hold {'now' if as_of is None else 'then'}.")
    return _finding(sorted(held, key=lambda span: (-span.start, span.name)))


def _first(spans: list[Span[Row]]) -> list[Span[Row]]:
    return [span for span in spans if span.start == spans[0].start]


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
        return _nothing(
            f"{shown(plan.value)} is not among the {shown(plan.relation)} of {shown(plan.entity)}."
        )
    if plan.pick == "last":
        rows = [span.row for span in _last(terms)]
        return Finding([ONGOING if rows[0].through is None else str(rows[0].through)], rows, [])
    rows = [span.row for span in (terms if plan.pick == "each" else _first(terms))]
    note = _doubt_about_first(terms) if plan.pick == "first" else None
    return Finding(list(dict.fromkeys(str(row.at) for row in rows)), rows, [], note)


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
    if isinstance(plan, During):
        found = overlapping(spans, placed.windows)
    else:
        search = nearest.before if isinstance(plan, Before) else nearest.after
        found = search(spans, placed, succession=own is not None)
    if not found:
        return _nothing(f"Nothing else is known to hold {type(plan).__name__.lower()} it.", placed.rows)
    return _finding(found, placed.rows, _doubt_about_order(plan, placed, found))


def _own_value(plan: Plan, anchor: Anchor) -> str | None:
    """The anchor's name among the plan's own values, if it is one. It is never its own answer."""
    if not isinstance(anchor, Held) or fold(anchor.relation, "relation") != fold(plan.relation, "relation"):
        return None
    pair, name = (anchor.entity, anchor.value) if plan.direction == "out" else (anchor.value, anchor.entity)
    return name if fold(pair, "entity") == fold(plan.entity, "entity") else None


def _doubt_about_order(plan: Plan, anchor: Placed[Row], found: list[Span[Row]]) -> str | None:
    if isinstance(plan, After) and anchor.end == inf:
        return "The anchor has not ended. This is what began next after it began."
    if isinstance(plan, Before) and anchor.start == -inf:
        return "The anchor's start is unknown. This is what ended last before it ended."
    if isinstance(plan, During) and (anchor.start == -inf or any(span.start == -inf for span in found)):
        return "An unknown start counts as the earliest, so an overlap that rests on one is not certain."
    return None
