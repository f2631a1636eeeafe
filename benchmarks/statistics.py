"""Percentiles and 95% intervals, shared by the lanes."""

import math
from collections.abc import Iterable
from statistics import NormalDist

_Z95 = NormalDist().inv_cdf(0.975)


def percentile(values: Iterable[float], percent: float) -> float:
    """The value below which `percent` of the values lie, interpolated between neighbours."""
    ordered = sorted(values)
    if not ordered:
        raise ValueError("A percentile needs at least one value.")
    if not 0 <= percent <= 100:
        raise ValueError(f"A percentile lies between 0 and 100, not at {percent}.")
    place = (len(ordered) - 1) * percent / 100
    below, above = ordered[math.floor(place)], ordered[math.ceil(place)]
    return below + (above - below) * (place % 1)


def wilson_interval(hits: int, trials: int) -> tuple[float, float]:
    """The 95% interval of a share. Unlike the normal approximation, it has a width at 0% and 100%."""
    if trials < 1 or not 0 <= hits <= trials:
        raise ValueError(f"{hits} hits in {trials} trials is not a share.")
    share, spread = hits / trials, _Z95**2 / trials
    centre = (share + spread / 2) / (1 + spread)
    margin = math.sqrt(spread * (share * (1 - share) + spread / 4)) / (1 + spread)
    return (centre - margin if hits else 0.0), (centre + margin if hits < trials else 1.0)
