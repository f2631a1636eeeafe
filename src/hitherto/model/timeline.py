"""The effective intervals of a pair: at every instant, they hold exactly what `resolve` holds."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from hitherto.model.entry import AT, Entry, is_retraction
from hitherto.model.instant import Instant
from hitherto.model.resolution import (
    Cardinality,
    by_pair,
    cardinality_of,
    leaders,
    points_at,
    rivals,
    standing,
    strength,
    strongest_first,
)
from hitherto.model.row import Bounds, Interval, end_of, start_of


class Stretch(NamedTuple):
    entry: Entry
    bounds: Bounds


def of_independent_edges(entries: list[Entry], differing: Sequence[int]) -> list[Interval]:
    """The intervals of edges that nothing retracts or supersedes: each holds just as it was stated.

    `differing` are those of RELATION, VALUE and ENTITY, in that order, that the entries don't all share.
    """
    return list(map(Interval, sorted(standing(entries), key=itemgetter(AT, *differing))))


def of_pair(entries: list[Entry], declared: Cardinality | None) -> list[Interval]:
    return in_order(Interval(*stretch) for stretch in stretches_of(entries, declared))


def inbound(entries: list[Entry], target: str, declared: Cardinality | None) -> list[Interval]:
    """The intervals of the edges to `target`. `entries` are the subjects' whole pairs."""
    return in_order(
        Interval(*stretch)
        for pair in by_pair(entries)
        for stretch in stretches_of(pair, declared)
        if points_at(stretch.entry, target)
    )


def in_order(intervals: Iterable[Interval]) -> list[Interval]:
    return sorted(intervals, key=lambda held: (held.at.micros, held.relation, held.value, held.entity))


def stretches_of(entries: list[Entry], declared: Cardinality | None) -> list[Stretch]:
    """Cardinality can change only at a start, so each start decides how the time up to the next is read."""
    rows = strongest_first(standing(entries))
    as_one: list[Stretch] = []
    eras_of_many: list[Bounds] = []
    next_start: Instant | None = None
    for _, group in groupby(rows, key=itemgetter(AT)):
        same_start = list(group)
        start = start_of(same_start[0])
        if cardinality_of(same_start[0], declared) == "one":
            as_one += _under_one(same_start, next_start)
        elif eras_of_many and eras_of_many[-1].at == next_start:
            eras_of_many[-1] = Bounds(start, eras_of_many[-1].until)
        else:
            eras_of_many.append(Bounds(start, next_start))
        next_start = start
    if not eras_of_many:
        return as_one
    as_many = list(within_eras(_under_many(rows), eras_of_many[::-1]))
    return rejoined(as_one + as_many) if as_one else as_many


def _under_one(same_start: list[Entry], next_start: Instant | None) -> Iterator[Stretch]:
    """Each leader holds from when those before it have ended, and all yield to the next start."""
    since: Instant | None = start_of(same_start[0])
    for row in leaders(same_start):
        until = _earlier(end_of(row), next_start)
        if since and not is_retraction(row) and _lasts(since, until):
            conflicts = rivals(row, same_start, as_of=since.micros) if len(same_start) > 1 else ()
            yield Stretch(row, Bounds(since, until, tuple(conflicts)))
            since = until


def _under_many(rows: list[Entry]) -> Iterator[Stretch]:
    """Each row holds until its own end, or the nearest retraction that beats it."""
    retracted: Instant | None = None
    for _, group in groupby(rows, key=strength):
        tied = list(group)
        for row in tied:
            if not is_retraction(row):
                yield Stretch(row, Bounds(start_of(row), _earlier(end_of(row), retracted)))
        if is_retraction(tied[0]):
            retracted = start_of(tied[0])


def within_eras(stretches: Iterable[Stretch], eras: list[Bounds]) -> Iterator[Stretch]:
    starts = [era.at.micros for era in eras]
    for row, (start, end, _) in stretches:
        for place in range(max(bisect_right(starts, start.micros) - 1, 0), len(eras)):
            era = eras[place]
            if not _lasts(era.at, end):
                break
            since, until = max(start, era.at), _earlier(end, era.until)
            if _lasts(since, until):
                yield Stretch(row, Bounds(since, until))


def rejoined(stretches: list[Stretch]) -> list[Stretch]:
    """A row that holds on both sides of a change of cardinality has one interval, not two."""
    joined: list[Stretch] = []
    last_of: dict[Entry, int] = {}
    for row, bounds in sorted(stretches, key=lambda stretch: stretch.bounds.at.micros):
        place = last_of.get(row)
        if place is not None and joined[place].bounds.until == bounds.at:
            joined[place] = Stretch(row, joined[place].bounds._replace(until=bounds.until))
        else:
            last_of[row] = len(joined)
            joined.append(Stretch(row, bounds))
    return joined


def _earlier(end: Instant | None, other: Instant | None) -> Instant | None:
    return other if end is None or (other is not None and other.micros < end.micros) else end


def _lasts(start: Instant, end: Instant | None) -> bool:
    return end is None or start.micros < end.micros
