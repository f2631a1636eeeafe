"""One recall, from the store's state to hits. A model that fails costs its own signal, and leaves a note."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from hitherto.backends.turns import StoredTurn, TurnState
from hitherto.model.instant import Instant
from hitherto.providers.failure import ModelError
from hitherto.retrieval.columns import Floats, Mask
from hitherto.retrieval.corpus import Corpus
from hitherto.retrieval.facts.finding import FactReading
from hitherto.retrieval.facts.search import FactSearch
from hitherto.retrieval.generators.timeline import said_within
from hitherto.retrieval.indexes import Indexes
from hitherto.retrieval.passages import Passages
from hitherto.retrieval.query import Query, as_mention, read_query
from hitherto.retrieval.request import Request
from hitherto.retrieval.results import Hit, Mode, Recall, keyword_note, unembedded_note
from hitherto.retrieval.scorer import Ranked, Scorer
from hitherto.store.handle import Store
from hitherto.text.packing import spans
from hitherto.text.passages import embedded_text, split

# The fewest hits that a reranker chooses from.
RERANKED = 30
RERANKED_QUERY_CHARACTERS = 2000
# Of a longer query, the first and the last passages are embedded. Keywords are taken from all of it.
QUERY_PASSAGES = 8
# The facts of this many of the best turns are candidates, whatever their words.
LEADING_TURNS = 3

Embed = Callable[[Sequence[str]], Floats]


class Search:
    """`embed` must be the model that made the vectors. Without it the search is by keyword."""

    def __init__(
        self, store: Store, request: Request, reading: FactReading, embed: Embed | None, notes: list[str]
    ) -> None:
        self._store, self._request, self._embed, self._notes = store, request, embed, notes
        self._reading = reading

    def run(self, indexes: Indexes, states: dict[str, TurnState], model: int) -> Recall:
        request = self._request
        # The oldest of the stamps, which every scope's state has reached.
        stamp = min(state.stamp for state in states.values())
        as_known = min(request.as_known, stamp)
        as_of = request.as_of or Instant(max(self._store.clock(), stamp))
        corpus = indexes.corpus(states, as_known, model)
        facts = FactSearch(self._store, request, self._reading, corpus, as_of, Instant(as_known))
        passages = Passages(self._store, indexes.lives(corpus), states, as_of, as_known)
        turns, found = self._find(corpus, as_of, facts, passages) if corpus.size else ([], 0)
        if not corpus.size:
            facts.find([], None)
        hits = facts.merged(turns)
        mode: Mode = "hybrid" if self._embed else "keyword"
        truncated = found > sum(hit.kind == "turn" for hit in hits) or facts.truncated
        return Recall(
            hits,
            mode,
            truncated,
            tuple(self._notes),
            as_of,
            Instant(as_known),
            facts.believed,
            facts.briefing(turns),
            request.query,
        )

    def _find(
        self, corpus: Corpus, as_of: Instant, facts: FactSearch, passages: Passages
    ) -> tuple[list[Hit], int]:
        request = self._request
        allowed = request.filters.allowed(corpus, as_of.micros, passages)
        query = self._query(corpus, as_of, allowed)
        scorer = Scorer(corpus, query, self._vector(query, corpus), allowed, request.weights)
        if facts.exist and not query.browses:
            facts.find([each.turn for each in scorer.top(LEADING_TURNS, by_session=False)], allowed)
            scorer.add_facts(facts.support(), allowed)
        reranks = request.reranker and not query.browses
        ranked = scorer.top(max(request.k, RERANKED) if reranks else request.k, by_session=request.by_session)
        hits = list(map(passages.cited, self._hits(corpus, ranked)))
        found = scorer.count(by_session=request.by_session)
        if query.browses and found > request.k:
            self._notes.append(
                f"These are the first {request.k} of {found} in that time. Raise k for the rest."
            )
        return (self._reranked(hits) if reranks else hits)[: request.k], found

    def _query(self, corpus: Corpus, as_of: Instant, allowed: Mask) -> Query:
        now, offset = self._request.asked_at(as_of, corpus.latest_offset)
        query = read_query(self._request.query, corpus.parts, now=now, offset=offset)
        if query.browses and not (allowed & said_within(corpus, query.times)).any():
            self._notes.append("No turn was said in that time. Any hits are turns that speak of it.")
            return as_mention(query)
        return query

    def _vector(self, query: Query, corpus: Corpus) -> Floats | None:
        if self._embed is None:
            return None
        if corpus.embedded_passages < corpus.passages:
            left = corpus.size - np.count_nonzero(corpus.embedded)
            self._notes.append(unembedded_note(int(left)))
        passages = split(query.topic)
        if not passages or not corpus.embedded_passages:
            return None
        del passages[QUERY_PASSAGES // 2 : -QUERY_PASSAGES // 2]
        try:
            vector: Floats = self._embed([embedded_text(query.topic[a:b], None) for a, b in passages]).sum(
                axis=0
            )
        except ModelError as failure:
            self._embed = None
            self._notes.append(keyword_note(failure.message))
            return None
        return vector / max(float(np.linalg.norm(vector)), 1e-30)

    def _hits(self, corpus: Corpus, ranked: list[Ranked]) -> list[Hit]:
        places = [corpus.locate(each.turn) for each in ranked]
        numbers = defaultdict(list)
        for scope, number in places:
            numbers[scope].append(number)
        stored = {
            (scope, found.number): found
            for scope, wanted in numbers.items()
            for found in self._store.backend.turns(self._store.tenant, scope).numbered(wanted)
        }
        return [_hit(each, place[0], stored[place]) for each, place in zip(ranked, places, strict=True)]

    def _reranked(self, hits: list[Hit]) -> list[Hit]:
        if not hits or self._request.reranker is None:
            return hits
        texts = [embedded_text(hit.text, hit.speaker) for hit in hits]
        try:
            scores = self._request.reranker(self._request.query[:RERANKED_QUERY_CHARACTERS], texts)
        except ModelError as failure:
            self._notes.append(f"The hits were not reranked. {failure.message}")
            return hits
        scored = [replace(hit, score=score) for hit, score in zip(hits, scores, strict=True)]
        return sorted(scored, key=lambda hit: -hit.score)


def _hit(ranked: Ranked, scope: str, stored: StoredTurn) -> Hit:
    turn = stored.turn
    # A turn that was masked since it was ranked may have fewer passages.
    start, end = span = spans(stored.passages)[: ranked.passage + 1][-1]
    return Hit(
        "turn", turn.text[start:end], turn.session, ranked.score, ranked.why, scope, span, turn, stored.number
    )
