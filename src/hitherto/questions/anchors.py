"""Finds when an anchor held."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Generic, TypeVar

from hitherto.model.instant import Instant, parse_instant, period_end
from hitherto.model.keys import fold
from hitherto.plans import Anchor, Event, Held, Period
from hitherto.questions.reads import Dated, Reads, Row_co
from hitherto.questions.spans import Span, Window, spans_of, start_of

Row = TypeVar("Row", bound=Dated)


@dataclass(frozen=True)
class Placed(Generic[Row_co]):
    """An anchor on the time line."""

    # In order of start.
    windows: Sequence[Window]
    rows: Sequence[Row_co]
    # Its start and its last instant as they were stated, which says how exact they are.
    at: Instant
    through: Instant | None

    @property
    def start(self) -> float:
        return self.windows[0][0]

    @property
    def end(self) -> float:
        return max(end for _, end in self.windows)


def place(anchor: Anchor, reads: Reads[Row]) -> Placed[Row] | None:
    """None if the store knows nothing of it."""
    match anchor:
        case Period():
            start, through = parse_instant(anchor.start), parse_instant(anchor.through)
            return Placed([(start_of(start), period_end(through))], [], start, through)
        case Held():
            terms = spans_of(reads.history(anchor.entity, anchor.relation, "out"), "out")
            return place_terms(named(terms, anchor.value))
        case Event():
            placed = place_terms(_dating(anchor, reads.touch(anchor.entity)))
            # An event lasts from its first fact to its last, gaps included.
            return placed and Placed([(placed.start, placed.end)], placed.rows, placed.at, placed.through)


def place_terms(terms: Sequence[Span[Row]]) -> Placed[Row] | None:
    if not terms:
        return None
    last = max(terms, key=lambda term: term.end)
    windows = [(term.start, term.end) for term in terms]
    return Placed(windows, [term.row for term in terms], terms[0].row.at, last.row.through)


def spellings(name: str) -> set[str]:
    """How a store may hold a name: folded if it is a key, verbatim if it is a scalar."""
    return {name, fold(name, "value")}


def named(spans: Sequence[Span[Row]], name: str) -> list[Span[Row]]:
    wanted = spellings(name)
    return [span for span in spans if span.name in wanted]


def _dating(event: Event, rows: Sequence[Row]) -> list[Span[Row]]:
    """The facts that date an event. Those with both bounds come first, and of these its own."""
    spans = spans_of(rows, "out")
    if event.relation is not None:
        relation = fold(event.relation, "relation")
        spans = [span for span in spans if span.row.relation == relation]
    if event.value is not None:
        spans = named(spans, event.value)
    # An undated fact, such as its type, holds from its filing on, and would stretch the event for ever.
    spans = [span for span in spans if span.start > -inf and span.end < inf] or spans
    entity = fold(event.entity, "entity")
    return [span for span in spans if span.row.entity == entity] or spans
