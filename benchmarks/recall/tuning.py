"""Fits the scorer's weights on the development splits. Nothing here reads a test split.

Beside the two data sets there are two plain uses that neither covers, and that a fit to them alone breaks:
short notes asked about in other words, and a rare word looked up with and without an embedder.
"""

import csv
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from benchmarks.recall import datasets
from benchmarks.recall.cache import CachedEmbedder
from benchmarks.recall.datasets import Case, Question, Session
from benchmarks.recall.fitting import Example, fit
from benchmarks.recall.systems import Cosine, Unit, remembered
from hitherto.api.core import store_of
from hitherto.model.instant import Instant
from hitherto.retrieval.corpus import Corpus
from hitherto.retrieval.indexes import Indexes
from hitherto.retrieval.query import read_query
from hitherto.retrieval.scorer import Scorer
from hitherto.retrieval.signals import WEIGHTS
from hitherto.text.passages import embedded_text, split
from hitherto.text.terms import STOP_WORDS, term
from hitherto.text.tokenizer import tokens

_HOPS = ("hop", "session_hop")
_HOP_CHOICES = (0.0, 0.1, 0.2, 0.4, 0.6)
_FIRST_PASS = [name for name in WEIGHTS if name not in _HOPS]
# Turns further down than this take no part in the loss to speak of.
_CONTENDERS = 150
_NEAREST_SESSIONS = 9
# The speaker signal depends on the weights, so the fit is repeated.
_ROUNDS = 3


@dataclass(frozen=True)
class Asked:
    corpus: Corpus
    question: Question
    # The positions in the corpus of each piece of evidence.
    evidence: list[list[int]]
    by_keyword: bool = False
    ranks_sessions: bool = False

    def score(self, weights: dict[str, float], embed: CachedEmbedder) -> Scorer:
        query = read_query(
            self.question.text, self.corpus.parts, now=Instant.parse(self.question.now), offset=0
        )
        vector = embed([embedded_text(query.topic, None)])[0] if query.topic and not self.by_keyword else None
        return Scorer(self.corpus, query, vector, np.ones(self.corpus.size, np.bool_), weights)


def _asked(case: Case, unit: Unit, embed: CachedEmbedder) -> list[Asked]:
    with remembered(case.history, embed) as db:
        store = store_of(db)
        state = store.backend.turns(store.tenant, store.scope).state()
        corpus = Indexes(store.backend, store.tenant).corpus({store.scope: state}, state.stamp, state.model)
        names = [
            turn.session if unit == "session" else turn.message_id for turn in db.turns() if turn.text.strip()
        ]
    return [
        Asked(
            corpus,
            question,
            [[at for at, name in enumerate(names) if name in each] for each in question.evidence],
        )
        for question in case.questions
    ]


class _Borrowing(CachedEmbedder):
    """In sessions far from the question, a reply borrows the vector of the turn that it answers.

    Those replies are over half of the embedding time, and never contend for the top.
    """

    borrowed: dict[str, str]

    def prepare(self, case: Case) -> None:
        [question] = case.questions
        self.borrowed = {}
        users = [replace(s, messages=[m for m in s.messages if m["role"] == "user"]) for s in case.history]
        near = set(Cosine(users, "session", self).rank(question)[:_NEAREST_SESSIONS]).union(
            *question.evidence
        )
        for session in case.history:
            lender = "Hello"
            for message in [] if session.name in near else session.messages:
                text = message["content"]
                passages = [embedded_text(text[start:end], None) for start, end in split(text)]
                if message["role"] != "user":
                    self.borrowed |= dict.fromkeys(passages, lender)
                elif passages:
                    lender = passages[0]

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return super().__call__([self.borrowed.get(text, text) for text in texts])


def _rare_words(case: Case, asked: Asked, draw: random.Random) -> Iterator[Asked]:
    texts = [m["content"] for session in case.history for m in session.messages if m["content"].strip()]
    words = [sorted(set(tokens(text)) - STOP_WORDS) for text in texts]
    turns_with = Counter(each for some in words for each in set(map(term, some)))
    rare = [
        (at, word)
        for at, some in enumerate(words)
        for word in some
        if turns_with[term(word)] == 1 and len(word) > 4
    ]
    for by_keyword, (at, word) in zip((False, True), draw.sample(rare, 2), strict=True):
        yield Asked(asked.corpus, replace(asked.question, text=word), [[at]], by_keyword)


def _notes() -> Iterator[Case]:
    """The model-written notes as one store, and in tens as four."""
    with Path(__file__).with_name("notes.tsv").open(encoding="utf-8") as file:
        rows = list(enumerate(csv.DictReader(file, delimiter="\t")))
    now = datetime(2025, 6, 1, tzinfo=UTC)
    cases = [
        Case(
            [
                Session(
                    f"s{start}",
                    now,
                    [{"id": str(n), "role": "user", "content": row["statement"]} for n, row in ten],
                )
            ],
            [
                Question(str(n), row["question"], now, "note", [frozenset([str(n)])])
                for n, row in ten
                if row["question"]
            ],
        )
        for start in range(0, len(rows), 10)
        for ten in [rows[start : start + 10]]
    ]
    yield from cases
    yield Case([s for case in cases for s in case.history], [q for case in cases for q in case.questions])


def development_sets(data: Path, embed: CachedEmbedder, *, locomo_only: bool) -> dict[str, list[Asked]]:
    def by_turn(cases: Iterable[Case]) -> list[Asked]:
        return [asked for case in cases for asked in _asked(case, "turn", embed)]

    locomo = by_turn(datasets.locomo(data / datasets.LOCOMO_FILE, "dev"))
    # Alone, it must stand in for a set with sessions as evidence.
    sets = {"LoCoMo": [replace(asked, ranks_sessions=locomo_only) for asked in locomo]}
    if locomo_only:
        return sets
    sets |= {"notes": by_turn(_notes()), "LongMemEval": [], "LongMemEval's turns": [], "rare words": []}
    draw, borrowing = random.Random(0), _Borrowing()
    for case in datasets.longmemeval(data / datasets.LONGMEMEVAL_FILE.format("dev")):
        borrowing.prepare(case)
        [asked] = _asked(case, "session", borrowing)
        sets["LongMemEval"].append(replace(asked, ranks_sessions=True))
        if answers := asked.question.answer_turns:
            sets["LongMemEval's turns"].append(replace(asked, evidence=[[place] for place in answers]))
        sets["rare words"] += _rare_words(case, asked, draw)
    return sets


def _example(rows: np.ndarray, scores: np.ndarray, evidence: list[list[int]], weight: float) -> Example:
    wrong = np.setdiff1d(np.argsort(-scores)[:_CONTENDERS], np.concatenate(evidence))
    return Example(rows[wrong], [rows[each] for each in evidence], weight)


def _columns(scorer: Scorer, names: Iterable[str], size: int) -> np.ndarray:
    return np.stack(
        [scorer.signals[n].values if n in scorer.signals else np.zeros(size) for n in names], axis=1
    )


def tune(sets: dict[str, list[Asked]], embed: CachedEmbedder) -> dict[str, float]:
    """Each set counts alike. The second hop starts from the first pass's best, so it is fitted after that."""
    weighted = [(asked, 1 / len(each)) for each in sets.values() for asked in each]
    vector = np.full(len(_FIRST_PASS), 0.5)
    for _ in range(_ROUNDS):
        weights = dict(zip(_FIRST_PASS, vector.tolist(), strict=True)) | dict.fromkeys(_HOPS, 0.0)
        examples = []
        for asked, weight in weighted:
            rows = _columns(asked.score(weights, embed), _FIRST_PASS, asked.corpus.size)
            examples.append(_example(rows, rows @ vector, asked.evidence, weight))
        vector = fit(examples, vector)
    weights = dict(zip(_FIRST_PASS, vector.tolist(), strict=True))
    weights |= _hop_weights(weighted, weights, embed)
    return {name: round(weights[name], 2) for name in WEIGHTS}


def _hop_weights(
    weighted: list[tuple[Asked, float]], first_pass: dict[str, float], embed: CachedEmbedder
) -> dict[str, float]:
    """By turn, the hop is chosen for recall: a fit would reward it for making the best turn look surer."""
    recall = dict.fromkeys(_HOP_CHOICES, 0.0)
    by_session = []
    for asked, weight in weighted:
        corpus, scorer = asked.corpus, asked.score(first_pass | {"hop": 0.0, "session_hop": 1.0}, embed)
        scores = _columns(scorer, first_pass, corpus.size) @ list(first_pass.values())
        [hops] = _columns(scorer, ["hop"], corpus.size).T
        for choice in recall:
            top = set(np.argsort(-(scores + choice * hops))[:10].tolist())
            recall[choice] += weight * fmean(not top.isdisjoint(each) for each in asked.evidence)
        if asked.ranks_sessions:
            rows = np.column_stack([corpus.best_of_session(scores), corpus.best_of_session(hops)])
            sessions = {tuple(np.unique(corpus.session[each]).tolist()) for each in asked.evidence}
            by_session.append(_example(rows, rows[:, 0], list(map(list, sorted(sessions))), weight))
    hop = max(recall, key=recall.__getitem__)
    of_score, of_hop = fit(by_session, np.array([1.0, 0.0])).tolist()
    return {"hop": hop, "session_hop": max(0.0, of_hop / of_score - hop)}
