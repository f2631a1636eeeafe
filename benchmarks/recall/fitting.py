"""Linear weights under which each piece of evidence outscores what is not evidence."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_RIDGE = 1e-3
_LONGEST_STEP = 0.4
_STEPS = 40


class Example(NamedTuple):
    """Rows of signals. A piece of evidence is found through any of its rows, as a session is by its turns."""

    wrong: NDArray[np.float64]
    evidence: list[NDArray[np.float64]]
    weight: float


def _softmax(rows: NDArray[np.float64], weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
    """The logarithm of the rows' summed odds, and each row's share of them."""
    scores = rows @ weights
    odds = np.exp(scores - scores.max())
    return float(scores.max() + np.log(odds.sum())), odds / odds.sum()


def fit(examples: list[Example], start: NDArray[np.float64]) -> NDArray[np.float64]:
    """Minimise the softmax loss by damped Newton steps."""
    weights = start.copy()
    for _ in range(_STEPS):
        gradient, curvature = _RIDGE * weights, _RIDGE * np.eye(len(weights))
        for wrong, evidence, weight in examples:
            against, shares = _softmax(wrong, weights)
            mean = shares @ wrong
            spread = (wrong.T * shares) @ wrong - np.outer(mean, mean)
            for rows in evidence:
                in_favour, own_shares = _softmax(rows, weights)
                missed = 1 / (1 + np.exp(in_favour - against))
                difference = mean - own_shares @ rows
                part = weight / len(evidence) * missed
                gradient += part * difference
                curvature += part * ((1 - missed) * np.outer(difference, difference) + spread)
        step = np.linalg.solve(curvature, gradient)
        weights -= step * min(1, _LONGEST_STEP / np.abs(step).max())
        if np.abs(step).max() < 0.005:
            break
    return weights
