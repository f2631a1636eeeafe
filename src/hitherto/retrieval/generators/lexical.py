"""Shared words: BM25 of each turn's best passage, and what a turn gains from its neighbours' words."""

import math

import numpy as np

from hitherto.retrieval.columns import Floats, Ints
from hitherto.retrieval.corpus import Corpus
from hitherto.retrieval.signals import Signal

# Of a longer query, the rarest words that occur at all are used.
MOST_TERMS = 64

# The score of one word that is rare.
_TELLING = 3.0
_K1, _B = 0.6, 0.6
# Rarity is judged as if this many more turns lacked the word: a young store says little about it.
_UNSEEN_TURNS = 100
# What a word counts for a turn when it is in: the turn before, which this one answers; the one before that,
# often by the same speaker; the turn after; and anywhere in the session.
_PREVIOUS, _BEFORE_PREVIOUS, _FOLLOWING, _SESSION = 0.45, 0.2, 0.1, 0.1


class Lexical:
    def __init__(self, corpus: Corpus, terms: dict[int, float], *, is_specific: bool) -> None:
        self._corpus, self._is_specific = corpus, is_specific
        self.by_passage = np.zeros(corpus.passages)
        # One slot past the end takes what is sent to a neighbour that does not exist.
        self._nearby = np.zeros(corpus.size + 1)
        self._beside = np.zeros(corpus.size + 1, np.bool_)
        self._matched = np.zeros(corpus.passages, np.float32)
        self._wanted = sum(weight == 1 for weight in terms.values())
        found = zip(terms.values(), corpus.postings(list(terms)), strict=True)
        present = [(weight, passages, counts) for weight, (passages, counts) in found if len(passages)]
        for weight, passages, counts in sorted(present, key=lambda each: len(each[1]))[:MOST_TERMS]:
            self._add_term(weight, passages, counts)

    def _add_term(self, weight: float, passages: Ints, counts: Ints) -> None:
        corpus = self._corpus
        owners = corpus.turn_of_passage[passages]
        firsts = np.flatnonzero(np.concatenate([[True], owners[1:] != owners[:-1]]))
        turns = owners[firsts]
        rarity = weight * math.log((corpus.size + _UNSEEN_TURNS + 1) / (len(turns) + 0.5))
        self.by_passage[passages] += rarity * _saturated(counts, corpus.relative_passage_length[passages])
        self._matched[passages] += weight == 1
        frequency = np.add.reduceat(counts, firsts) / (1 - _B + _B * corpus.relative_length[turns])
        self._nearby += rarity * self._gain_from_neighbours(turns, frequency)

    def _gain_from_neighbours(self, turns: Ints, frequency: Floats) -> Floats:
        corpus = self._corpus
        in_session = np.zeros(corpus.sessions)
        in_session[corpus.session[turns]] = _SESSION
        nearby = np.append(in_session[corpus.session], 0)
        before, after = corpus.previous[turns], corpus.following[turns]
        self._beside[before] = self._beside[after] = True
        nearby[turns] += frequency
        nearby[after] += _PREVIOUS * frequency
        nearby[corpus.following[after]] += _BEFORE_PREVIOUS * frequency
        nearby[before] += _FOLLOWING * frequency
        gain = _saturated(nearby)
        gain[turns] -= _saturated(frequency)
        return gain

    def signals(self) -> dict[str, Signal]:
        own = self._corpus.best_of_turn(self.by_passage)
        complete = self._is_specific & (self._corpus.best_of_turn(self._matched) >= self._wanted)
        return {
            "lexical": Signal(own, "lexical", own > 0),
            # Holding the whole query, such as a ticket's number, is worth more than the sum of its words.
            "all_words": Signal(np.minimum(own, _TELLING) * complete),
            "nearby_words": Signal(self._nearby[:-1], "adjacency", self._beside[:-1]),
        }


def _saturated(frequency: Floats | Ints, relative_length: Floats | float = 1.0) -> Floats:
    return frequency / (frequency + _K1 * (1 - _B + _B * relative_length))
