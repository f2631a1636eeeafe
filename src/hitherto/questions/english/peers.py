"""Questions on who was at the same place as someone: with, before or after them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

from hitherto.plans import (
    After,
    Before,
    During,
    Held,
    HowMany,
    Whether,
)
from hitherto.questions.english import thesaurus
from hitherto.questions.english import words as english
from hitherto.questions.english.candidates import CANDIDATES
from hitherto.questions.english.clauses import ClauseReader, Fact
from hitherto.questions.english.frames import Frame
from hitherto.questions.english.links import Linker
from hitherto.questions.english.mentions import Mention
from hitherto.questions.english.scored import Draft, draft_of, likeliest
from hitherto.questions.english.syntax import Clause, Unreadable
from hitherto.questions.reads import Direction


class Peers:
    def __init__(self, reader: ClauseReader) -> None:
        self._reader, self._names, self._reads = reader, reader.names, reader.reads
        self._linker = Linker(reader)

    def are_asked_for(self, frame: Frame) -> bool:
        main = frame.main
        if frame.wants not in ("what", "how many"):
            return False
        people = frame.wh in ("who", "whom") or main.says({"people", "players", "player", "person"})
        joined = main.says({"with", "else"}) or (len(main.mentions) == 2 and "and" in main.texts)
        return main.says(english.PEERS) or (people and joined)

    def names_a_tie(self, clause: Clause) -> bool:
        """Whether "with" is the relation's own word, as in "partners with" and lives_with."""
        relations = self._reader.relations
        return not clause.says(english.PEERS) and any(
            relations.is_mutual(relation)
            or any(w.preposition == "with" for w in relations.wordings[relation])
            for relation in self._reader.spoken_of(clause)
        )

    def whether(self, frame: Frame) -> Iterator[Draft]:
        """ "Did Ada work with Bo?" """
        one, other = frame.main.mentions
        for draft in self.anywhere(frame, frame.main, one) if not frame.anchor else ():
            plan = cast(During, draft.plan)
            for named in self._reader.linked(other):
                if self._names.has(named.entity, plan.relation, "out" if plan.direction == "in" else "in"):
                    score, doubts = draft.score + named.score, draft.warnings + named.warnings
                    yield replace(draft, plan=Whether(plan, named.entity), score=score, warnings=doubts)

    def at_one_place(self, frame: Frame, clause: Clause, one: Mention, other: Mention) -> Iterator[Draft]:
        links = self._linker.links(clause, one, other, directed=False)
        for fact in likeliest([*links, *self._linker.presupposed(clause, one, other)]):
            if fact.stored or "and" not in clause.texts:
                places = [each for each in (one, other) if clause.before(each) in ("at", "in", "on", "for")]
                at_subject = any(each.entity == fact.entity for place in places for each in place.candidates)
                person: Direction = "in" if at_subject else "out"
                yield from self._peers(frame, fact, person if len(places) == 1 else None)

    def anywhere(self, frame: Frame, clause: Clause, mention: Mention) -> Iterator[Draft]:
        """With no place named, each of the person's own is a reading."""
        spoken = self._reader.spoken_of(clause)
        for named in self._reader.linked(mention):
            for relation, direction in self._names.sides(named.entity):
                fit = self._reader.fit(clause, relation)
                if relation in self._names.edges and (relation in spoken or not spoken):
                    fact = replace(named, relation=relation, score=named.score + fit.score, unread=fit.unread)
                    for row in self._reads.history(named.entity, relation, direction)[:CANDIDATES]:
                        held = replace(fact, entity=row.entity, value=row.value, shaky=bool(fit.unread))
                        yield from self._peers(frame, held, direction)

    def _peers(self, frame: Frame, fact: Fact, person: Direction | None = None) -> Iterator[Draft]:
        """Who else had the fact's value. Where a place is the subject, who else was its value."""
        assert fact.value is not None
        if frame.moment or frame.order in ("first", "last"):
            raise Unreadable("No plan can place a fact by both a date and another fact.")
        if person is None:
            others = len(self._reads.history(fact.value, fact.relation, "in"))
            lone = others <= 1 and len(self._reads.history(fact.entity, fact.relation, "out")) > 1
            noun = not any(each.subject_acts for each in self._reader.relations.wordings[fact.relation])
            listed = self._reader.relations.speaks_of(fact.relation, thesaurus.OF_PEOPLE)
            person = "in" if lone and noun and not listed else "out"
        held = Held(fact.entity, fact.relation, fact.value)
        kind: Any = {"before": Before, "after": After}.get(frame.placing or "", During)
        place, direction = (fact.value, "in") if person == "out" else (fact.entity, "out")
        plan = kind(place, fact.relation, held, direction=direction)
        yield draft_of(HowMany(plan) if frame.wants == "how many" else plan, frame, fact)
