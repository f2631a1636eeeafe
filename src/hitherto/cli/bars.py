"""Draws intervals as bars on one time axis."""

from collections.abc import Sequence

from hitherto.cli.terminal import can_show
from hitherto.model.instant import Precision, period_around
from hitherto.model.row import Row

_MARKS, _PLAIN_MARKS = "·█◀▶", ".#<>"
_YEAR = 366 * 86_400 * 1_000_000


def draw(intervals: Sequence[Row], cells: int) -> tuple[str, list[str]]:
    """The axis and a bar for each interval. An arrow marks an unknown start or an open end."""
    spans = [
        (None if held.at.unknown else held.at.micros, None if held.until is None else held.until.micros)
        for held in intervals
    ]
    moments = [moment for span in spans for moment in span if moment is not None]
    first, last = min(moments, default=0), max(moments, default=0)
    # Room at either side, so that what is open there has a length.
    margin = max((last - first) // 8, 1)
    low = first - margin * any(start is None for start, _ in spans)
    high = last + margin * any(end is None for _, end in spans)
    gap, block, unknown, still_open = tuple(_MARKS if can_show(_MARKS) else _PLAIN_MARKS)
    bars = []
    for start, end in spans:
        left = 0 if start is None else min((start - low) * cells // (high - low), cells - 1)
        right = cells if end is None else max(-((low - end) * cells // (high - low)), left + 1)
        bar = [gap] * left + [block] * (right - left) + [gap] * (cells - right)
        if start is None:
            bar[0] = unknown
        if end is None:
            bar[-1] = still_open
        bars.append("".join(bar))
    if not moments:
        return "", bars
    places = [(moment - low) * cells // (high - low) for moment in (first, last)]
    return _axis(first, last, places, cells), bars


def _axis(first: int, last: int, places: list[int], cells: int) -> str:
    precision = Precision.YEAR if last - first > 2 * _YEAR else Precision.DAY
    left, right = (str(period_around(moment, precision)) for moment in (first, last))
    axis = " " * places[0] + left
    gap = min(places[1] + 1, cells) - len(right) - len(axis)
    return axis + " " * gap + right if gap > 0 and right != left else axis
