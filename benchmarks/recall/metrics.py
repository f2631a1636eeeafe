"""Scores of one question's ranks, and how sure their means are."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, stdev

from benchmarks.recall.lanes import Ranks


def all_within(ranks: Ranks, k: int) -> bool:
    return all(rank is not None and rank <= k for rank in ranks)


def share_within(ranks: Ranks, k: int) -> float:
    return fmean(rank is not None and rank <= k for rank in ranks)


def first(ranks: Ranks) -> float:
    return min((rank for rank in ranks if rank is not None), default=math.inf)


def mean_interval(values: Sequence[float]) -> tuple[float, float]:
    """The 95% interval of the mean of values from 0 to 1, by the normal approximation."""
    if len(values) < 2:
        return 0.0, 1.0
    margin = NormalDist().inv_cdf(0.975) * stdev(values) / math.sqrt(len(values))
    return max(0.0, fmean(values) - margin), min(1.0, fmean(values) + margin)


def sign_test(gained: int, lost: int) -> float:
    """The exact two-sided chance of a split this uneven, if gains and losses were equally likely."""
    changed = gained + lost
    tail = sum(math.comb(changed, count) for count in range(min(gained, lost) + 1))
    return min(1.0, 2 * tail / 2**changed)
