"""Closeness in meaning: to the query, and in a second hop to the best turns that the query found."""

import numpy as np

from hitherto.retrieval.columns import Floats, Ints, Mask
from hitherto.retrieval.corpus import Corpus
from hitherto.retrieval.signals import Signal

# Cosines are counted in standard deviations, so the weights suit any model. A few turns give no usable
# deviation, so it is held between those of the most and the least spread-out models.
_DEVIATIONS = (0.02, 0.1)
# Beyond this many deviations two turns are simply on one topic; a seed gains no more from being itself.
_SAME_TOPIC = 5.0


class Dense:
    def __init__(self, corpus: Corpus, vector: Floats, allowed: Mask, leads: Mask) -> None:
        self._corpus = corpus
        cosines = corpus.similarities(vector, allowed, leads)
        by_turn = corpus.best_of_turn(cosines)
        known = by_turn if corpus.sample is None else by_turn[corpus.sample]
        self._mean, self._deviation = float(known.mean()), float(np.clip(known.std(), *_DEVIATIONS))
        self.by_passage = self._standard(cosines)
        self._by_turn = self._standard(by_turn)

    def _standard(self, cosines: Floats) -> Floats:
        return (cosines - self._mean) / self._deviation

    def signals(self) -> dict[str, Signal]:
        corpus = self._corpus
        return {
            "dense": Signal(self._by_turn, "dense", corpus.embedded),
            "session_dense": Signal(corpus.best_of_session(self._by_turn)[corpus.session]),
        }

    def second_hop(self, seeds: Ints, shares: Floats, pool: Ints) -> Signal:
        """How close each turn of the pool is to the seeds, which count by their shares. All have vectors."""
        corpus = self._corpus
        starts = corpus.passages_start[pool]
        sizes = corpus.passages_end[pool] - starts
        firsts = sizes.cumsum() - sizes
        passages = np.arange(sizes.sum()) + np.repeat(starts - firsts, sizes)
        vectors = corpus.vectors(passages)
        closeness = np.zeros(len(passages))
        for seed, share in zip(seeds.tolist(), shares.tolist(), strict=True):
            own = corpus.passages_of(seed)
            best = passages.searchsorted(own.start + self.by_passage[own].argmax())
            closeness += share * np.minimum(self._standard(vectors @ vectors[best]), _SAME_TOPIC)
        values = np.zeros(corpus.size)
        values[pool] = np.maximum.reduceat(closeness, firsts).clip(0)
        found = values > _SAME_TOPIC / 2
        found[seeds] = False
        return Signal(values, "second_hop", found)
