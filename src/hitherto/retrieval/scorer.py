"""The one scorer: a weighted sum of the generators' signals, over the turns that pass the filters."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hitherto.retrieval.columns import Floats, Ints, Mask
from hitherto.retrieval.corpus import Corpus
from hitherto.retrieval.generators.dense import Dense
from hitherto.retrieval.generators.lexical import Lexical
from hitherto.retrieval.generators.priors import priors, wanted_speaker
from hitherto.retrieval.generators.timeline import timeline
from hitherto.retrieval.query import Query
from hitherto.retrieval.signals import Signal

# The second hop starts from the best turn of this many sessions, and looks among this many of the best turns.
_SEEDS, _POOL = 3, 1024
# A seed's share falls by e for each this many points that it lies behind the best.
_SEED_FALL = 2.0
# Where the database indexes the vectors, those of this many of the keywords' best turns are fetched too.
_LEADS = 200
_RELEVANCE = ("dense", "lexical", "nearby_words")
_LEAST_RELEVANCE = 1.0


def _leads(lexical: Signal, allowed: Mask) -> Mask:
    leads = np.zeros_like(allowed)
    leads[_best(lexical.values, allowed & (lexical.values > 0), _LEADS)] = True
    return leads


class Ranked(NamedTuple):
    turn: int
    passage: int  # Of the turn's own, the one that matches best.
    score: float
    why: tuple[str, ...]


class Scorer:
    """The scores of one query. It touches no store, clock or model."""

    def __init__(
        self, corpus: Corpus, query: Query, vector: Floats | None, allowed: Mask, weights: Mapping[str, float]
    ) -> None:
        self._corpus, self._weights, self._browses = corpus, weights, query.browses
        self._lexical = Lexical(corpus, query.terms, is_specific=query.is_specific)
        words = self._lexical.signals()
        self._dense = None
        if vector is not None and corpus.embedded_passages:
            leads = allowed if corpus.sample is None else _leads(words["lexical"], allowed)
            self._dense = Dense(corpus, vector, allowed, leads)
        self.signals: dict[str, Signal] = {}
        self._scores: Floats = np.zeros(corpus.size)
        self._add(self._dense.signals() if self._dense else {})
        self._add(words)
        self._add({"speaker": self._speaker(query, allowed)})
        self._add(timeline(corpus, query.times))
        self._add(priors(corpus, query))
        self._candidates = allowed & self._proposed(query)
        if self._dense and (weights["hop"] or weights["session_hop"]):
            self._add(self._second_hop(self._dense))

    def _add(self, signals: dict[str, Signal]) -> None:
        self.signals |= signals
        for name, signal in signals.items():
            self._scores += self._weights[name] * signal.values

    def add_facts(self, support: Mapping[int, float], allowed: Mask) -> None:
        """Raise the turns that state what is asked for, and lower those that stated it for another time."""
        values = np.zeros(self._corpus.size)
        values[list(support)] = list(support.values())
        self._add({"fact": Signal(values, "fact", values > 0)})
        if self._weights["fact"]:
            self._candidates |= allowed & (values > 0)

    def _speaker(self, query: Query, allowed: Mask) -> Signal:
        wanted = wanted_speaker(self._corpus, query)
        # In proportion to relevance: the right speaker must not lift a turn that is beside the point.
        relevance = sum(self._weights[n] * self.signals[n].values for n in _RELEVANCE if n in self.signals)
        best = np.max(relevance, where=allowed, initial=_LEAST_RELEVANCE)
        only_a_name = query.speakers and 1.0 not in query.terms.values() and not query.times
        return Signal(wanted * np.clip(relevance / best, 0, 1), "speaker", wanted if only_a_name else None)

    def _proposed(self, query: Query) -> Mask:
        proposed = np.zeros(self._corpus.size, np.bool_)
        for name, signal in self.signals.items():
            if signal.found is not None and self._weights[name] and (name == "timeline" or not self._browses):
                proposed |= signal.found
        if query.browses and query.speakers:
            proposed &= wanted_speaker(self._corpus, query)
        return proposed

    def _second_hop(self, dense: Dense) -> dict[str, Signal]:
        pool = _best(self._scores, self._candidates & self._corpus.embedded, _POOL)
        if not len(pool):
            return {}
        seeds = self._first_of_each_session(pool)[:_SEEDS]
        shares = np.exp((self._scores[seeds] - self._scores[seeds[0]]) / _SEED_FALL)
        return {"hop": dense.second_hop(seeds, shares / shares.sum(), np.sort(pool))}

    def _first_of_each_session(self, turns: Ints) -> Ints:
        return turns[np.sort(np.unique(self._corpus.session[turns], return_index=True)[1])]

    def top(self, k: int, *, by_session: bool) -> list[Ranked]:
        """The best turns, or the best turn of each of the best sessions. A browse comes in order of time."""
        if self._browses:
            turns = self._in_order_of_time(by_session=by_session)[:k].tolist()
            return [Ranked(turn, 0, 1 / rank, ("timeline",)) for rank, turn in enumerate(turns, 1)]
        scores, candidates = self._by_session() if by_session else (self._scores, self._candidates)
        return [
            Ranked(turn, self._best_passage(turn), float(scores[turn]), self._why(turn))
            for turn in _best(scores, candidates, k).tolist()
        ]

    def count(self, *, by_session: bool) -> int:
        """How many turns, or sessions, there were to choose from."""
        sessions = self._corpus.session[self._candidates]
        return int(np.count_nonzero(np.bincount(sessions))) if by_session else len(sessions)

    def _in_order_of_time(self, *, by_session: bool) -> Ints:
        turns = np.flatnonzero(self._candidates)
        turns = turns[self._corpus.column("at")[turns].argsort(kind="stable")]
        return self._first_of_each_session(turns) if by_session else turns

    def _by_session(self) -> tuple[Floats, Mask]:
        """Each session's best turn stands for it, and gains from the session's best second hop."""
        corpus, scores = self._corpus, self._scores
        best = corpus.best_of_session(np.where(self._candidates, scores, -np.inf))
        tied = np.flatnonzero(self._candidates & (scores == best[corpus.session]))
        leaders = np.zeros(corpus.size, np.bool_)
        leaders[self._first_of_each_session(tied[::-1])] = True
        if hop := self.signals.get("hop"):
            best_hop = corpus.best_of_session(hop.values)[corpus.session]
            return scores + self._weights["session_hop"] * best_hop, leaders
        return scores, leaders

    def _best_passage(self, turn: int) -> int:
        own = self._corpus.passages_of(turn)
        if own.stop - own.start == 1:
            return 0
        scores = self._weights["lexical"] * self._lexical.by_passage[own]
        if self._dense:
            scores = scores + self._weights["dense"] * self._dense.by_passage[own]
        return int(scores.argmax())

    def _why(self, turn: int) -> tuple[str, ...]:
        """The generators that found a turn, the one that gave it most first."""
        points = {
            signal.generator: self._weights[name] * signal.values[turn]
            for name, signal in self.signals.items()
            if signal.found is not None and signal.found[turn] and self._weights[name]
        }
        # Every turn has some cosine: one below the mean is a reason only where there is no other.
        if len(points) > 1 and points.get("dense", 0) < 0:
            del points["dense"]
        return tuple(sorted(points, key=points.__getitem__, reverse=True))


def _best(scores: Floats, among: Mask, k: int) -> Ints:
    """The `k` best turns in order. Of equals, the one stored last comes first."""
    turns = np.flatnonzero(among)[::-1]
    if len(turns) > k:
        values = scores[turns]
        turns = turns[values >= np.partition(values, -k)[-k]]
    return turns[np.argsort(-scores[turns], kind="stable")[:k]]
