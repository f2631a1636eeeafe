"""Turns that were said at, or soon after, the time that the query names."""

import numpy as np

from hitherto.model.calendar import DAY
from hitherto.model.instant import END_OF_TIME, FIRST
from hitherto.retrieval.columns import Mask
from hitherto.retrieval.corpus import Corpus
from hitherto.retrieval.signals import Signal
from hitherto.text.times import TimePhrase

MOST_TIMES = 32

# "Two months ago" may be off by this share of a month.
_SLACK = 0.25
# People tell of things for some days after they happen, and seldom before.
_DAYS_AFTER, _DAYS_BEFORE = 5.0, 1.5
# However large the store, being in the right days is worth no more than being one turn in this many.
_MOST_SELECTIVE = 200


def said_within(corpus: Corpus, times: list[TimePhrase]) -> Mask:
    at, inside = corpus.column("at"), np.zeros(corpus.size, np.bool_)
    for start, until in _spans(times):
        inside |= (start <= at) & (at < until)
    return inside


def _spans(times: list[TimePhrase]) -> list[tuple[int, int]]:
    distinct = [*dict.fromkeys(phrase.utc_bounds(_SLACK) for phrase in times)][:MOST_TIMES]
    return [
        (opens.micros if opens else FIRST, closes.micros if closes else END_OF_TIME)
        for opens, closes in distinct
    ]


def timeline(corpus: Corpus, times: list[TimePhrase]) -> dict[str, Signal]:
    if not times:
        return {}
    at = corpus.column("at")
    values = np.zeros(corpus.size)
    for start, until in _spans(times):
        distance = np.maximum((start - at) / _DAYS_BEFORE, (at - until) / _DAYS_AFTER).clip(0) / DAY
        nearness = np.exp(-distance)
        # A span that holds most turns tells little.
        selectivity = min(_MOST_SELECTIVE, (corpus.size + 1) / (nearness.sum() + 0.5))
        np.maximum(values, nearness * np.log(selectivity), out=values)
    return {"timeline": Signal(values, "timeline", said_within(corpus, times))}
