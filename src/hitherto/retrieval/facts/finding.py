"""The facts that bear on a query, with each part of it given its turn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import NamedTuple

from hitherto.model.document import is_bookkeeping
from hitherto.model.fact import Fact
from hitherto.model.instant import Instant
from hitherto.retrieval.facts.asking import Asked, read_parts
from hitherto.retrieval.facts.beliefs import Beliefs
from hitherto.retrieval.facts.decay import Decay
from hitherto.retrieval.facts.generators import Generators, relation_cues
from hitherto.retrieval.facts.judging import Judge
from hitherto.retrieval.facts.lexicon import Lexicon
from hitherto.retrieval.facts.rank import Rank


class FactReading(NamedTuple):
    """The vocabulary and the two stages with which facts are read."""

    lexicon: Lexicon
    decay: Decay
    rank: Rank


class Found(NamedTuple):
    fact: Fact
    scope: str
    score: float
    why: tuple[str, ...]
    # It is what a part asks for, and not only on its topic.
    answers: bool
    # It held at the time that the part asks about.
    timely: bool
    closeness: tuple[float, int]
    # How far it lies from the time asked about.
    distance: int

    @property
    def settles(self) -> bool:
        """Whether it accounts for enough of the question to change which turns are returned."""
        return self.answers and self.closeness[0] > 0.5


@dataclass
class Findings:
    """The best first, but with the parts of the query taking turns."""

    believed: list[Found] = field(default_factory=list)
    # Answers of another time, and those of them that are all that a part has.
    untimely: list[Found] = field(default_factory=list)
    last_resort: list[Found] = field(default_factory=list)
    answered_parts: int = 0
    open_parts: int = 0
    # Whatever was met that no longer holds, answer or not.
    over: list[Fact] = field(default_factory=list)


class Finder:
    """One scope's facts for one query."""

    def __init__(self, beliefs: Beliefs, reading: FactReading) -> None:
        self._beliefs, self._reading = beliefs, reading
        self.relations = [each for each in beliefs.store.log.relations() if not is_bookkeeping(each)]
        self._generators = Generators(beliefs, self.relations)

    def find(self, query: str, now: Instant, offset: int, turns: Sequence[int]) -> list[list[Found]]:
        """The facts of each part. `turns` are the numbers of the turns that match the query best."""
        lexicon = self._reading.lexicon
        of_turns = self._of_turns(turns)
        parts, subjects = [], list[str]()
        for asked in read_parts(query, lexicon, relation_cues(tuple(self.relations), lexicon), now, offset):
            found, subjects = self._for_part(asked, subjects, of_turns)
            parts.append(found)
        return parts

    def _of_turns(self, turns: Sequence[int]) -> dict[Fact, float]:
        store = self._beliefs.store
        rows = store.backend.decisions(store.tenant, store.scope).rows_of_turns(turns) if turns else []
        closeness: dict[Fact, float] = {}
        for number, entry in rows:
            for fact in self._generators.of_rows([entry]):
                closeness[fact] = max(closeness.get(fact, 0), 1 / (1 + turns.index(number)))
        return closeness

    def _for_part(
        self, asked: Asked, inherited: list[str], of_turns: dict[Fact, float]
    ) -> tuple[list[Found], list[str]]:
        lexicon, decay, rank = self._reading
        proposals = self._generators.propose(asked, inherited)
        judge, now = Judge(asked, proposals, lexicon), self._beliefs.as_of
        found = []
        for fact in dict.fromkeys([*proposals.found, *of_turns]):
            candidate = judge.candidate(fact, of_turns, decay(fact, lexicon.slot(fact.slot).decay, now))
            bears = judge.bears(candidate)
            # An ended fact of a leading turn is kept too, so that the turn can be marked.
            if bears or (fact.superseded and candidate.turn):
                why = tuple(dict.fromkeys(proposals.found.get(fact, ["fact"])))
                fit = judge.answers(candidate), bears and candidate.time > 0, judge.closeness(candidate)
                scope = self._beliefs.store.scope
                found.append(Found(fact, scope, rank(candidate), why, *fit, judge.distance(fact, now)))
        return found, proposals.subjects


def gather(by_scope: Iterable[list[list[Found]]]) -> Findings:
    findings = Findings()
    believed, untimely = [], []
    for of_scopes in zip_longest(*by_scope, fillvalue=[]):
        part = sorted(
            chain(*of_scopes), key=lambda found: (-found.score, -found.fact.at.micros, found.fact.text)
        )
        answers = [found for found in part if found.answers and found.timely]
        # Asked whether one likes jazz, the other things that one likes are no answer.
        fullest = {
            found.fact.slot: found.closeness for found in sorted(answers, key=lambda found: found.closeness)
        }
        answers = [found for found in answers if found.closeness == fullest[found.fact.slot]]
        others = [found for found in part if found.answers and not found.timely]
        findings.answered_parts += bool(answers or others)
        findings.open_parts += not (answers or others)
        findings.last_resort += [] if answers else sorted(others, key=lambda found: found.distance)[:1]
        findings.over += (found.fact for found in part if found.fact.superseded)
        # Where a part is answered, what is only on its topic would be noise.
        believed.append(answers if answers or others else [found for found in part if found.timely])
        untimely.append(others)
    findings.believed = sorted(_in_turn(believed), key=lambda found: not found.answers)
    shown = {(found.scope, found.fact) for found in findings.believed}
    findings.untimely = [found for found in _in_turn(untimely) if (found.scope, found.fact) not in shown]
    return findings


def _in_turn(parts: list[list[Found]]) -> list[Found]:
    once: dict[tuple[str, Fact], Found] = {}
    for found in filter(None, chain(*zip_longest(*parts))):
        if (key := (found.scope, found.fact)) not in once or (found.answers and not once[key].answers):
            once[key] = found
    return list(once.values())


def best_fact(beliefs: Beliefs, reading: FactReading, words: str) -> Fact | None:
    """The fact that some words most likely mean, of any time."""
    found = chain(*Finder(beliefs, reading).find(words, beliefs.as_of, 0, []))
    best = max(found, key=lambda each: (each.answers, each.closeness, each.score), default=None)
    return best.fact if best else None
