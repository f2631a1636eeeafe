"""A seeded graph with the size and shape of CronQuestions' own, or a fraction of it."""

import itertools
import random
from collections.abc import Iterator

from benchmarks.cronquestions.data import (
    AWARD,
    EMPLOYER,
    OCCURRENCE,
    POSITION,
    SIGNIFICANT_EVENT,
    SPOUSE,
    TEAM,
    Fact,
)

# The real graph's counts. At scale 1 the seeded graph has each of them exactly.
FACTS = 328_635
ENTITIES = 125_726
RELATIONS = 203
EVENTS = 5_640
INVERTED = 652
REPEATS = 1_282
TRIPLES_WITH_SEVERAL_INTERVALS = 22_343
LARGEST_PAIR = 6_843
FIRST_YEAR, LAST_YEAR = 1, 9500

_PLANNED = 30
# For each relation that is asked about: its share of the facts, its objects, the most terms of one
# person, and the longest term in years. These are estimates, not counts of the real graph.
_ASKED = {
    POSITION: (0.24, 4_000, 4, 10),
    TEAM: (0.22, 3_000, 10, 4),
    AWARD: (0.23, 5_000, 5, 0),
    EMPLOYER: (0.04, 2_500, 4, 20),
    SPOUSE: (0.02, 4_000, 2, 30),
}
_OTHER_OBJECTS = 12_000


def seeded_facts(seed: int, scale: float) -> list[Fact]:
    return _Builder(random.Random(seed), scale).build()


class _Builder:
    def __init__(self, rng: random.Random, scale: float) -> None:
        self._rng = rng
        self._scale = scale
        # Above the id of OCCURRENCE, so that none equals it.
        numbers = rng.sample(range(1_200_000, 30_000_000), self._scaled(ENTITIES) - 1)
        self._unused = [f"Q{number}" for number in numbers]
        self._facts: dict[tuple[str, str, str], Fact] = {}

    def build(self) -> list[Fact]:
        (hub,) = self._take(1)
        self._add_events()
        objects = {relation: self._objects(count) for relation, (_, count, _, _) in _ASKED.items()}
        others = self._objects(_OTHER_OBJECTS)
        people = [(name, self._era()) for name in self._unused]
        turns = itertools.cycle(people)
        single_terms = self._scaled(FACTS) - sum(
            map(self._scaled, (LARGEST_PAIR, TRIPLES_WITH_SEVERAL_INTERVALS, REPEATS))
        )
        for relation, (share, _, terms, longest) in _ASKED.items():
            quota = len(self._facts) + round(single_terms * share)
            self._add_careers(quota, turns, itertools.repeat(relation), objects[relation], terms, longest)
        relations = self._popular([f"P{1000 + n}" for n in range(RELATIONS - len(_ASKED) - 1)])
        self._add_careers(single_terms, turns, relations, others, 3, 30)
        facts = self._with_oddities(list(self._facts.values()))
        for person, era in self._rng.sample(people, self._scaled(LARGEST_PAIR)):
            facts.append(Fact(person, POSITION, hub, era, era + self._rng.randint(0, 5)))
        self._rng.shuffle(facts)
        return facts

    def _scaled(self, count: int) -> int:
        return max(2, round(count * self._scale))

    def _take(self, count: int) -> list[str]:
        return [self._unused.pop() for _ in range(count)]

    def _objects(self, count: int) -> Iterator[str]:
        return self._popular(self._take(self._scaled(count)))

    def _popular(self, names: list[str]) -> Iterator[str]:
        """Each name once, then a few of them often and most of them seldom."""
        yield from names
        weights = list(itertools.accumulate(1 / (rank + 10) for rank in range(len(names))))
        while True:
            yield from self._rng.choices(names, cum_weights=weights, k=1000)

    def _era(self) -> int:
        (span,) = self._rng.choices([(FIRST_YEAR, 1000), (1000, 1850), (1850, 2000)], [1, 10, 89])
        return self._rng.randint(*span)

    def _add_events(self) -> None:
        for event in self._take(self._scaled(EVENTS)):
            start = self._era()
            end = start + self._rng.choice((0, 0, 0, 1, 4, 6, 30))
            fact = Fact(event, SIGNIFICANT_EVENT, OCCURRENCE, start, end)
            self._facts[fact[:3]] = fact

    def _add_careers(
        self,
        quota: int,
        people: Iterator[tuple[str, int]],
        relations: Iterator[str],
        objects: Iterator[str],
        terms: int,
        longest: int,
    ) -> None:
        """Give each person in turn a run of terms that meet, overlap or leave gaps."""
        while len(self._facts) < quota:
            (person, start), relation = next(people), next(relations)
            for _ in range(min(self._rng.randint(1, terms), quota - len(self._facts))):
                end = start + self._rng.randint(0, longest)
                fact = Fact(person, relation, next(objects), start, end)
                self._facts.setdefault(fact[:3], fact)
                start = max(start, end + self._rng.choice((-2, 0, 0, 0, 1, 1, 3)))

    def _with_oddities(self, facts: list[Fact]) -> list[Fact]:
        """Add what broke other stores: far years, inverted intervals, repeats and second terms."""
        counts = [self._scaled(n) for n in (_PLANNED, INVERTED, REPEATS, TRIPLES_WITH_SEVERAL_INTERVALS)]
        chosen = iter(self._rng.sample(range(self._scaled(EVENTS), len(facts)), sum(counts) + 2))
        planned, inverted, repeated, twice = (list(itertools.islice(chosen, count)) for count in counts)
        for index, year in zip(chosen, (FIRST_YEAR, LAST_YEAR), strict=True):
            facts[index] = facts[index]._replace(start=year, end=year)
        for index in planned:
            start = self._rng.randint(2100, LAST_YEAR - 10)
            facts[index] = facts[index]._replace(start=start, end=start + self._rng.randint(0, 10))
        for index in inverted:
            facts[index] = facts[index]._replace(start=facts[index].end + self._rng.randint(1, 15))
        return facts + [facts[index] for index in repeated] + [self._second_term(facts[i]) for i in twice]

    def _second_term(self, fact: Fact) -> Fact:
        # A few share their start with the first term, and differ only in their end.
        start = fact.start if self._rng.random() < 0.05 else fact.end + self._rng.randint(0, 8)
        return fact._replace(start=start, end=max(start, fact.end) + self._rng.randint(1, 6))
