"""Runs every system on every question, and keeps where each piece of evidence came."""

import json
import sys
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.recall import peers
from benchmarks.recall.cache import CachedEmbedder
from benchmarks.recall.datasets import Case, Question
from benchmarks.recall.systems import GENERATORS, Bm25, Cosine, Engine, Unit, remembered

ENGINE, COSINE, WITH_FACTS = "hitherto", "cosine alone", "hitherto, facts on"
LOCOMO_WEIGHTS = Path(__file__).with_name("locomo_weights.json")

# The rank of each piece of a question's evidence, from 1, or None where it was not returned.
Ranks = list[int | None]


@dataclass
class Results:
    questions: list[Question] = field(default_factory=list)
    ranks: dict[str, list[Ranks]] = field(default_factory=dict)
    milliseconds: list[float] = field(default_factory=list)

    def add(self, system: str, question: Question, ranking: list[str]) -> None:
        self.ranks.setdefault(system, []).append(ranks_of(question, ranking))


def ranks_of(question: Question, ranking: list[str]) -> Ranks:
    places = {name: place for place, name in reversed(list(enumerate(ranking, 1)))}
    return [
        min((places[name] for name in names if name in places), default=None) for names in question.evidence
    ]


def run(
    cases: Iterable[Case],
    unit: Unit,
    embed: CachedEmbedder,
    pythons: Mapping[str, Path],
    *,
    facts: bool = False,
) -> Results:
    """With `facts`, the same turns are also remembered with facts on, in place of the ablations."""
    results = Results()
    variants = {f"without {name}": dict.fromkeys(weights, 0.0) for name, weights in GENERATORS.items()}
    variants["tuned on LoCoMo alone"] = json.loads(LOCOMO_WEIGHTS.read_text())
    for number, case in enumerate(cases, 1):
        print(f"\rhistory {number}", end="", file=sys.stderr, flush=True)
        results.questions += case.questions
        with ExitStack() as stores:
            timed = db = stores.enter_context(remembered(case.history, embed))
            if facts:
                timed = stores.enter_context(remembered(case.history, embed, facts=True))
            systems = {
                COSINE: Cosine(case.history, unit, embed),
                "BM25 alone": Bm25(case.history, unit),
                ENGINE: Engine(db, unit),
                **(
                    {WITH_FACTS: Engine(timed, unit)}
                    if facts
                    else {name: Engine(db, unit, weights) for name, weights in variants.items()}
                ),
            }
            for question in case.questions:
                for name, system in systems.items():
                    results.add(name, question, system.rank(question))
                # By now the index is loaded and the query's vector is in the cache.
                began = time.perf_counter()
                timed.recall(question.text, now=question.now, by=unit)
                results.milliseconds.append(1000 * (time.perf_counter() - began))
        for peer, python in pythons.items():
            for question, ranking in zip(
                case.questions, peers.rank_turns(peer, python, case, embed), strict=True
            ):
                results.add(peers.NAMES[peer], question, ranking)
    print(file=sys.stderr)
    return results
