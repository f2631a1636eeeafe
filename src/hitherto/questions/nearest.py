"""What held nearest to an anchor. `after` is `before` on a mirrored time line."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from hitherto.model.instant import Instant, Precision, period_end
from hitherto.questions.anchors import Placed, Row
from hitherto.questions.reads import Dated
from hitherto.questions.spans import Span, Window


class _Candidate(NamedTuple):
    start: float
    end: float
    # The end of the year, month or day in which it began.
    begun_by: float
    name: str


def before(
    spans: Sequence[Span[Row]], anchor: Placed[Row], *, succession: bool, every: bool
) -> list[Span[Row]]:
    """`succession` says that the anchor is a value of the same pair as the spans."""
    edge = period_end(anchor.at) if _coarse(anchor.at) else anchor.start
    candidates = [_forwards(span) for span in spans]
    return [
        spans[index] for index in _nearest(candidates, (anchor.start, anchor.end), edge, succession, every)
    ]


def after(
    spans: Sequence[Span[Row]], anchor: Placed[Row], *, succession: bool, every: bool
) -> list[Span[Row]]:
    edge = anchor.through.micros if anchor.through is not None and _coarse(anchor.through) else anchor.end
    candidates = [_mirrored(span) for span in spans]
    return [
        spans[index] for index in _nearest(candidates, (-anchor.end, -anchor.start), -edge, succession, every)
    ]


def _forwards(span: Span[Dated]) -> _Candidate:
    begun_by = period_end(span.row.at) if span.end == inf else span.start
    return _Candidate(span.start, span.end, begun_by, span.name)


def _mirrored(span: Span[Dated]) -> _Candidate:
    through = span.row.through if span.start == -inf else None
    return _Candidate(-span.end, -span.start, -span.end if through is None else -through.micros, span.name)


def _coarse(bound: Instant) -> bool:
    """A change dated only to a year or month lies somewhere in it, so what reaches into it is nearer."""
    return bound.precision in (Precision.YEAR, Precision.MONTH)


def _nearest(
    candidates: list[_Candidate], anchor: Window, edge: float, succession: bool, every: bool
) -> list[int]:
    """The indexes of those that reach furthest towards `edge`, the latest end first."""
    reaches = [_reach(candidate, anchor, edge, succession) for candidate in candidates]
    if every:
        return [index for index, reach in enumerate(reaches) if reach > -inf]
    furthest = max(reaches, default=-inf)
    tied = [index for index, reach in enumerate(reaches) if reach == furthest > -inf]
    return sorted(tied, key=lambda i: (-candidates[i].end, -candidates[i].start, candidates[i].name))


def _reach(candidate: _Candidate, anchor: Window, edge: float, succession: bool) -> float:
    """How far it comes towards the anchor from before it. Minus infinity if it is not before it."""
    (start, end, begun_by, _), (anchor_start, anchor_end) = candidate, anchor
    # Where a start is missing, only the ends can say which came first.
    if anchor_start == -inf:
        return end if end < anchor_end else -inf
    if start >= anchor_start or (succession and start == -inf and end >= anchor_end):
        return -inf
    # What never ended, such as a prize or a post on the side, did not give way to the anchor.
    return min(begun_by if succession and end == inf else end, edge)
