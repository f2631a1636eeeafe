"""Seeded questions of all five types, with gold answers from a brute-force scan.

The scan spells every fact out as the years in which it holds and steps through them. It knows nothing of
intervals or plans, and must import nothing from hitherto: the gold would then repeat the plan's mistakes.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from benchmarks.cronquestions.data import (
    AWARD,
    EMPLOYER,
    OCCURRENCE,
    POSITION,
    SIGNIFICANT_EVENT,
    SPOUSE,
    TEAM,
    Fact,
    Question,
)

QUESTIONS = 30_000
# Like the real questions, none has so many answers that a guess would hit one.
_MOST_ANSWERS = 20
_SHARES = {
    "simple_entity": 0.26,
    "simple_time": 0.17,
    "before_after": 0.07,
    "first_last": 0.37,
    "time_join": 0.13,
}

Holders = dict[int, set[str]]


def seeded_questions(facts: list[Fact], seed: int, count: int) -> list[Question]:
    rng = random.Random(seed)
    writer = _Writer(facts, rng)
    questions = []
    for number, kind in enumerate(rng.choices(list(_SHARES), list(_SHARES.values()), k=count)):
        write: Callable[[], Question] = getattr(writer, kind)
        question = write()
        while not 0 < len(question["answers"]) <= _MOST_ANSWERS:
            question = write()
        questions.append(question | {"type": kind, "uniq_id": number})
    return questions


def _years(facts: Iterable[Fact]) -> set[int]:
    return {year for fact in facts for year in range(fact.start, fact.end + 1)}


def _holders(facts: Iterable[Fact], side: str, but: str | None = None) -> Holders:
    """Who is on that side of a fact, in each year."""
    holders = defaultdict(set)
    for fact in facts:
        if getattr(fact, side) != but:
            for year in range(fact.start, fact.end + 1):
                holders[year].add(getattr(fact, side))
    return dict(holders)


def _nearest(holders: Holders, anchor: set[int], order: str) -> set[str]:
    if order == "before":
        year = max((year for year in holders if year < min(anchor)), default=None)
    else:
        year = min((year for year in holders if year > max(anchor)), default=None)
    return holders.get(year, set())


def _question(
    template: str, relation: str, answers: set[Any], tail2: str = "", **annotation: str
) -> Question:
    """As in the release, `tail2` is among the entities but neither in the annotation nor in the text."""
    text = template.format(tail2="{tail2}", **annotation)
    entities = {annotation[slot] for slot in ("head", "tail", "event_head") if slot in annotation}
    return {
        "question": text,
        "template": template,
        "paraphrases": [text],
        "answers": answers,
        "answer_type": "time" if template.startswith("When") else "entity",
        "entities": entities | {tail2} if tail2 else entities,
        "times": {int(annotation["time"])} if "time" in annotation else set(),
        "relations": {relation},
        "annotation": annotation,
    }


class _Writer:
    """One method for each type of question. A question may come out with no answer, or too many."""

    def __init__(self, facts: list[Fact], rng: random.Random) -> None:
        self._rng = rng
        self._of_relation = defaultdict(list)
        self._of_subject = defaultdict(list)
        self._of_object = defaultdict(list)
        for fact in facts:
            if fact.start <= fact.end:
                self._of_relation[fact.relation].append(fact)
                self._of_subject[fact.entity, fact.relation].append(fact)
                self._of_object[fact.value, fact.relation].append(fact)
        self._objects = {
            relation: sorted({fact.value for fact in self._of_relation[relation]})
            for relation in (POSITION, TEAM, EMPLOYER)
        }

    def _fact(self, *relations: str) -> Fact:
        return self._rng.choice(self._of_relation[self._rng.choice(relations)])

    def _members(self, relation: str) -> list[Fact]:
        """The facts about one object, a large one as likely as a small one."""
        return self._of_object[self._rng.choice(self._objects[relation]), relation]

    def _career(self, fact: Fact) -> list[Fact]:
        return self._of_subject[fact.entity, fact.relation]

    def _years_of(self, fact: Fact) -> set[int]:
        return _years(term for term in self._career(fact) if term.value == fact.value)

    def _event(self) -> tuple[str, set[int]]:
        fact = self._rng.choice(self._of_object[OCCURRENCE, SIGNIFICANT_EVENT])
        return fact.entity, self._years_of(fact)

    def simple_entity(self) -> Question:
        fact = self._fact(POSITION, TEAM, TEAM, AWARD, EMPLOYER, SPOUSE)
        year = self._rng.randint(fact.start, fact.end)
        if fact.relation == POSITION:
            answers = {f.entity for f in self._of_object[fact.value, POSITION] if f.start <= year <= f.end}
            return _question(
                "Who was the {tail} in {time}", POSITION, answers, tail=fact.value, time=str(year)
            )
        answers = _holders(self._career(fact), "value")[year]
        return _question(
            "What did {head} have in {time}", fact.relation, answers, head=fact.entity, time=str(year)
        )

    def simple_time(self) -> Question:
        fact = self._fact(POSITION, TEAM, AWARD, EMPLOYER, SPOUSE)
        years = self._years_of(fact)
        return _question(
            "When did {head} have {tail}", fact.relation, years, head=fact.entity, tail=fact.value
        )

    def first_last(self) -> Question:
        adj, pick = self._rng.choice([("first", min), ("last", max)])
        form = self._rng.choices(["position", "career", "term"], [3, 4, 3])[0]
        if form == "term":
            fact = self._fact(POSITION, TEAM)
            template, years = "When did {head} {adj} have {tail}", {pick(self._years_of(fact))}
            return _question(template, fact.relation, years, head=fact.entity, tail=fact.value, adj=adj)
        if form == "position":
            facts = self._members(POSITION)
            holders, slots, what = _holders(facts, "entity"), {"tail": facts[0].value}, "the {adj} {tail}"
        else:
            facts = self._career(self._fact(TEAM, AWARD, AWARD, EMPLOYER, SPOUSE))
            holders, slots, what = _holders(facts, "value"), {"head": facts[0].entity}, "the {adj} of {head}"
        year = pick(holders)
        word, answers = self._rng.choice([("When", {year}), ("Who", holders[year])])
        return _question(f"{word} was {what}", facts[0].relation, answers, adj=adj, **slots)

    def before_after(self) -> Question:
        order = self._rng.choice(["before", "after"])
        form = self._rng.choices(["event", "holder", "career"], [6, 2, 2])[0]
        if form == "career":
            fact = self._fact(TEAM, EMPLOYER)
            answers = _nearest(_holders(self._career(fact), "value", fact.value), self._years_of(fact), order)
            template = "Where was {head} {type} {tail}"
            return _question(template, fact.relation, answers, head=fact.entity, tail=fact.value, type=order)
        facts = self._members(POSITION)
        fact = self._rng.choice(facts)
        if form == "holder":
            answers = _nearest(_holders(facts, "entity", fact.entity), self._years_of(fact), order)
            template = "Who was the {tail} {type} {head}"
            return _question(template, POSITION, answers, head=fact.entity, tail=fact.value, type=order)
        event, years = self._event()
        answers = _nearest(_holders(facts, "entity"), years, order)
        template = "Who was the {tail} {type} {event_head}"
        return _question(template, POSITION, answers, event_head=event, tail=fact.value, type=order)

    def time_join(self) -> Question:
        form = self._rng.choices(["event", "other", "same"], [47, 47, 6])[0]
        facts = self._members(self._rng.choice([TEAM, EMPLOYER]) if form == "same" else POSITION)
        asked, relation = facts[0].value, facts[0].relation
        if form == "event":
            event, years = self._event()
            answers = {fact.entity for fact in facts if _years([fact]) & years}
            return _question(
                "Who was the {tail} during {event_head}", relation, answers, event_head=event, tail=asked
            )
        held = self._rng.choice(facts) if form == "same" else self._fact(POSITION)
        years = self._years_of(held)
        answers = {fact.entity for fact in facts if fact[:3] != held[:3] and _years([fact]) & years}
        if held.value == asked:
            return _question("Who was with {head} at {tail}", relation, answers, head=held.entity, tail=asked)
        template = "Who was {tail2} while {head} was {tail}"
        return _question(template, relation, answers, tail2=asked, head=held.entity, tail=held.value)
