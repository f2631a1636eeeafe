"""Intervals as numbers on a line, and the sweep that joins them.

Invariant: a span or window includes its start and excludes its end. An unknown start is minus infinity,
and an open end is infinity.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from typing import Generic, TypeAlias

from hitherto.model.instant import Instant, period_end
from hitherto.questions.reads import Direction, Row_co

Window: TypeAlias = tuple[float, float]


@dataclass(slots=True)
class Span(Generic[Row_co]):
    start: float
    end: float
    # The side of the row that the question asks for.
    name: str
    row: Row_co


def start_of(at: Instant) -> float:
    return -inf if at.unknown else at.micros


def spans_of(rows: Iterable[Row_co], direction: Direction) -> list[Span[Row_co]]:
    """The rows in order of start, end and name."""
    spans = []
    for row in rows:
        until = row.until
        name = row.value if direction == "out" else row.entity
        spans.append(Span(start_of(row.at), inf if until is None else until.micros, name, row))
    return in_order(spans)


def in_order(spans: list[Span[Row_co]]) -> list[Span[Row_co]]:
    spans.sort(key=lambda span: (span.start, span.end, span.name))
    return spans


def edges(spans: Iterable[Span[Row_co]], edge: str) -> list[Span[Row_co]]:
    """Each span cut down to the year, month, day or instant of its start or end, if it has one."""
    bounds = ((span, span.row.at if edge == "start" else span.row.through) for span in spans)
    return in_order(
        [
            Span(bound.micros, period_end(bound), span.name, span.row)
            for span, bound in bounds
            if bound is not None and not bound.unknown
        ]
    )


def overlapping(spans: Iterable[Span[Row_co]], windows: Iterable[Window]) -> list[Span[Row_co]]:
    """The spans that share an instant with a window, in one pass. Both must be in order of start."""
    found = []
    ahead = iter(windows)
    window = next(ahead, None)
    for span in spans:
        # Later spans start no earlier, so a window that ended before this one is done with.
        while window is not None and window[1] <= span.start:
            window = next(ahead, None)
        if window is None:
            break
        # Later windows start no earlier, so if this one starts too late they all do.
        if window[0] < span.end:
            found.append(span)
    return found
