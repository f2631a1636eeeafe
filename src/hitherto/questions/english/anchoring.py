"""What a clause such as "while Ada was mayor" may mean as a plan's anchor."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from hitherto.plans import (
    Anchor,
    Event,
    Held,
    Period,
)
from hitherto.questions.english import thesaurus
from hitherto.questions.english import words as english
from hitherto.questions.english.candidates import Candidate
from hitherto.questions.english.clauses import LACKING, ClauseReader, Fact
from hitherto.questions.english.frames import Frame
from hitherto.questions.english.links import Linker
from hitherto.questions.english.mentions import Mention
from hitherto.questions.english.syntax import Clause
from hitherto.questions.english.words import stem
from hitherto.questions.reads import Direction

_NO_FACT = Fact("", "", "out", None, 0)


@dataclass(frozen=True)
class Anchoring:
    anchor: Anchor | None
    # What is known of it as a fact: its score and its doubts.
    fact: Fact = _NO_FACT


class Anchorer:
    def __init__(self, reader: ClauseReader) -> None:
        self._reader, self._names, self._reads = reader, reader.names, reader.reads
        self._linker = Linker(reader)

    def anchors(self, frame: Frame, clause: Clause, main: Fact) -> Iterator[Anchoring]:
        own = Mention("", -1, -1, (Candidate(main.entity, 1),))
        if len(clause.mentions) > 2:
            return
        if len(clause.mentions) == 2:
            facts = chain(
                self._linker.links(clause, *clause.mentions),
                self._linker.presupposed(clause, *clause.mentions),
            )
            yield from (self._held(frame, clause, fact) for fact in facts)
            return
        if not clause.mentions:
            clause = Clause([own, *clause.items])
            yield from self._moments_of(clause, own, main)
            return
        (mention,) = clause.mentions
        if not any(each.entity == main.entity for each in mention.candidates):
            yield from self._own_values(frame, clause, mention, main)
            with_own = Clause([own, *clause.items])
            for fact in self._linker.links(with_own, own, mention):
                if fact.stored or clause.says(english.PRONOUNS):
                    yield self._held(frame, clause, replace(fact, score=fact.score - 0.12))
        # In "after joining Acme" and "when she joined Acme", it is not Acme that does it.
        borrowed = clause.says(english.PRONOUNS) or any(text.endswith("ing") for text in clause.texts[:2])
        if not borrowed or mention is clause.items[0]:
            yield from self._moments_of(clause, mention, main)

    def _held(self, frame: Frame, clause: Clause, fact: Fact) -> Anchoring:
        assert fact.value is not None
        held = Held(fact.entity, fact.relation, fact.value)
        # "When she won the prize" is its start, though the prize is hers ever after.
        edge = clause.edge
        if edge and (frame.placing == "during" or (frame.placing == "after") == (edge == "start")):
            rows = [
                row
                for row in self._reads.history(held.entity, held.relation, "out")
                if row.value == held.value
            ]
            bounds = [row.at if edge == "start" else row.through for row in rows]
            if bounds and bounds[0] is not None and not bounds[0].unknown:
                return Anchoring(Period(bounds[0]), fact)
        return Anchoring(held, fact)

    def _own_values(self, frame: Frame, clause: Clause, mention: Mention, main: Fact) -> Iterator[Anchoring]:
        """The anchor as another value of the pair that is asked about."""
        fit = self._reader.fit(clause, main.relation)
        inward = main.direction == "in"
        ends: list[Direction] = ["out", "in"] if main.direction == "both" else ["in" if inward else "out"]
        values = {
            row.entity if end == "in" else row.value
            for end in ends
            for row in self._reads.history(main.entity, main.relation, end)
        }
        for named in chain(self._reader.linked(mention), self._reader.likened(mention, values)):
            value = next((each for each in self._names.group(named.entity) if each in values), None)
            if value or self._names.has(named.entity, main.relation, "out" if inward else "in"):
                subject, object_ = (
                    (value or named.entity, main.entity) if inward else (main.entity, value or named.entity)
                )
                score = named.score + (fit.score if clause.content else 0) + (0.1 if value else -LACKING)
                fact = replace(named, score=score, unread=fit.unread, shaky=fit.torn)
                yield Anchoring(Held(subject, main.relation, object_), fact)

    def _moments_of(self, clause: Clause, mention: Mention, main: Fact) -> Iterator[Anchoring]:
        """The anchor as an event, or as one thing that befell someone: "when Ada died"."""
        reader, names = self._reader, self._names
        if any(stem(word.text) not in thesaurus.LIGHT for word in clause.content):
            for fact in reader.pairs(clause, mention):
                rows = self._reads.history(
                    fact.entity, fact.relation, "in" if fact.direction == "in" else "out"
                )
                warnings = fact.warnings
                doubt = f"The anchor spans all {len(rows)} of its {reader.called(fact.relation)!r}."
                fact = replace(fact, warnings=fact.warnings + (doubt,) * (len(rows) > 1))
                bound = rows[0].through if rows and clause.edge == "end" else rows[0].at if rows else None
                if len(rows) == 1 and clause.edge and bound and not bound.unknown:
                    yield Anchoring(Period(bound), fact)
                elif len(held := {Held(row.entity, row.relation, row.value) for row in rows}) == 1:
                    yield Anchoring(held.pop(), replace(fact, warnings=warnings))
                else:
                    yield Anchoring(Event(fact.entity, fact.relation), fact)
            return
        for named in reader.linked(mention):
            sides = [side for side in names.sides(named.entity) if not names.is_naming(side.relation)]
            own = [side.relation for side in sides if side.direction == "out"]
            dating = [r for r in own if reader.relations.speaks_of(r, thesaurus.HAPPENINGS)]
            if dating or (len(sides) == 1 and own and own != [main.relation]):
                relation = (dating or own)[0]
                values = {row.value for row in self._reads.history(named.entity, relation, "out")}
                event = Event(named.entity, relation, values.pop() if len(values) == 1 else None)
                yield Anchoring(event, replace(named, score=named.score - (0 if dating else 0.15)))
            else:
                doubt = (
                    f"{reader.called(named.entity)!r} was taken as an event that lasts as long as its facts."
                )
                score = named.score - LACKING - 0.25 - 0.2 * (not sides)
                yield Anchoring(
                    Event(named.entity), replace(named, score=score, warnings=(*named.warnings, doubt))
                )
