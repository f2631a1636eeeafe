"""The signals of the facts that were proposed for one part of a query."""

from collections.abc import Mapping

from hitherto.model.fact import Fact, Filed
from hitherto.model.instant import END_OF_TIME, Instant
from hitherto.retrieval.facts.asking import Asked
from hitherto.retrieval.facts.generators import Proposals
from hitherto.retrieval.facts.lexicon import Lexicon, phrase
from hitherto.retrieval.facts.rank import Candidate
from hitherto.text.terms import term

# An asked slot's fact answers a part if it accounts for this share of the words. Others must account for all.
_MOST_OF_IT = 0.5


class Judge:
    def __init__(self, asked: Asked, proposals: Proposals, lexicon: Lexicon) -> None:
        self._asked, self._subjects, self._lexicon = asked, proposals.subjects, lexicon
        self._why = proposals.found
        self._wanted = {term(word) for word in asked.words} - proposals.naming
        self._in_slots = [
            fact for fact in proposals.found if fact.slot in asked.slots and self._is_about(fact)
        ]
        # On a path, the words that ask for one edge are spent on it.
        on_a_path = any("typed_graph" in self._why[fact] for fact in self._in_slots)
        self._path = (
            {stem for fact in self._in_slots for stem in asked.slots[fact.slot]} if on_a_path else set()
        )
        self._landmark = self._find_landmark()

    def candidate(self, fact: Fact, turns: Mapping[Fact, float], salience: float) -> Candidate:
        asked = self._asked
        cues = asked.slots.get(fact.slot, frozenset())
        named = set(phrase(fact.slot))
        kind = (fact.names == asked.wants_name) + (fact.negated == asked.negated)
        return Candidate(
            fact,
            slot=0.0 if not cues else 1.0 if not named.isdisjoint(cues) else 0.8,
            subject=float(self._is_about(fact)),
            coverage=self._coverage(fact, cues),
            time=self._time(fact),
            kind=kind / 2,
            turn=turns.get(fact, 0.0),
            salience=salience,
        )

    def answers(self, candidate: Candidate) -> bool:
        """Whether it is what the part asks for, at some time or other."""
        if not candidate.subject or Filed.under(candidate.fact.relation).hearsay:
            return False
        if candidate.slot:
            return candidate.coverage >= _MOST_OF_IT
        if self._in_slots:
            return False
        return candidate.coverage == 1 and self._lexicon.slot(candidate.fact.slot).decay != "event"

    def bears(self, candidate: Candidate) -> bool:
        """Whether it is on the topic. The best turn's facts may be so in other words."""
        if not candidate.subject:
            return candidate.coverage > _MOST_OF_IT or bool(candidate.coverage and candidate.turn)
        by_meaning = candidate.turn == 1 or (candidate.turn and not self._asked.slots)
        return bool(candidate.coverage or candidate.slot or by_meaning)

    def closeness(self, candidate: Candidate) -> tuple[float, int]:
        """How much of the question it accounts for, and how many of those words are in its value."""
        return candidate.coverage, len(self._wanted.intersection(phrase(candidate.fact.value)))

    def distance(self, fact: Fact, now: Instant) -> int:
        start, end = self._asked.period or (now.micros, now.micros)
        return max(fact.at.micros - end, start - fact.until.micros if fact.until else 0, 0)

    def _is_about(self, fact: Fact) -> bool:
        inbound = fact.value in self._subjects and "entity" in self._why.get(fact, ())
        return fact.entity in self._subjects or inbound

    def _coverage(self, fact: Fact, cues: frozenset[int]) -> float:
        if not self._wanted:
            return float(self._is_about(fact) and bool(self._asked.words or cues))
        covered = self._wanted & {*cues, *phrase(fact.text)}
        if cues and "typed_graph" in self._why.get(fact, ()):
            covered |= self._wanted & self._path
        if cues and self._asked.lists:
            covered |= self._wanted & frozenset().union(*self._asked.slots.values())
        return len(covered) / len(self._wanted)

    def _find_landmark(self) -> Fact | None:
        if self._asked.landmark is None:
            return None
        words = self._asked.landmark[1]
        named = [fact for fact in self._in_slots if not words.isdisjoint(phrase(fact.value))]
        return min(named, key=lambda fact: fact.at, default=None)

    def _time(self, fact: Fact) -> float:
        asked = self._asked
        if Filed.under(fact.relation).hearsay:
            return 0.0
        if asked.period:
            return self._overlap(fact, *asked.period)
        if asked.tense == "future":
            return {"planned": 1.0, "current": 0.7}.get(fact.status, 0.0)
        if asked.tense == "present" or fact.status == "planned":
            return float(fact.status == "current")
        if self._landmark and asked.landmark and fact.slot == self._landmark.slot:
            return self._beside(fact, self._landmark, before=asked.landmark[0] == "before")
        if self._lexicon.slot(fact.slot).decay == "event" or fact.superseded:
            return 1.0
        return 0.9 if asked.tense == "past" else 0.5

    def _overlap(self, fact: Fact, start: int, end: int) -> float:
        if Filed.under(fact.relation).plan:
            return 0.0
        at, until = fact.at.micros, fact.until.micros if fact.until else END_OF_TIME
        if self._lexicon.slot(fact.slot).decay == "event":
            return float(start <= at < end)
        shared = min(until, end) - max(at, start)
        return 0.8 + 0.2 * shared / (end - start) if shared > 0 else 0.0

    def _beside(self, fact: Fact, landmark: Fact, *, before: bool) -> float:
        def is_on_that_side(other: Fact) -> bool:
            return other.slot == fact.slot and (other.at < landmark.at if before else other.at > landmark.at)

        if not is_on_that_side(fact):
            return 0.0
        starts = [other.at for other in self._in_slots if is_on_that_side(other)]
        return 1.0 if fact.at == (max if before else min)(starts, default=fact.at) else 0.7
