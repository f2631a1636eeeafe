"""From the shape of a question and the facts that its clauses speak of, to plans with scores."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from heapq import nlargest
from typing import cast

from hitherto.plans import (
    About,
    Event,
    Ever,
)
from hitherto.questions.english import thesaurus
from hitherto.questions.english import words as english
from hitherto.questions.english.anchoring import Anchorer, Anchoring
from hitherto.questions.english.candidates import CANDIDATES
from hitherto.questions.english.clauses import LACKING, ClauseReader, Fact
from hitherto.questions.english.frames import Frame
from hitherto.questions.english.links import Linker
from hitherto.questions.english.mentions import Mention
from hitherto.questions.english.peers import Peers
from hitherto.questions.english.planning import TIMES, Planner
from hitherto.questions.english.relations import NEGATED, PLANNED
from hitherto.questions.english.scored import Draft, draft_of, likeliest
from hitherto.questions.english.sorts import narrowed
from hitherto.questions.english.syntax import Clause, Unreadable
from hitherto.questions.english.words import Word, stem
from hitherto.questions.reads import Direction


class Drafter:
    def __init__(self, reader: ClauseReader) -> None:
        self._reader, self._names, self._reads = reader, reader.names, reader.reads
        self._linker, self._peers = Linker(reader), Peers(reader)
        self._anchorer, self._planner = Anchorer(reader), Planner(reader)

    def drafts(self, frame: Frame) -> Iterator[Draft]:
        main = frame.main
        if not main.mentions and frame.anchor and frame.anchor.mentions:
            yield from self._from_the_anchor(frame, frame.anchor)
        elif len(main.mentions) == 1:
            yield from self._of_one(frame)
        elif len(main.mentions) in (2, 3) and not frame.negated:
            if len(main.mentions) == 2:
                yield from self._of_two(frame)
            yield from self._in_an_event(frame)
        elif not main.mentions:
            raise Unreadable("It names nothing that the store knows.")
        else:
            raise Unreadable("It names more things than one plan can hold.")

    def _from_the_anchor(self, frame: Frame, anchor: Clause) -> Iterator[Draft]:
        """ "Before Ada joined Acme, where did she work?" has no name left in its main clause."""
        if frame.main.says(english.PRONOUNS) and len(anchor.mentions) <= 2:
            who = anchor.mentions[0]
            main = list(frame.main.items)
            main[next(at for at, text in enumerate(frame.main.texts) if text in english.PRONOUNS)] = who
            rest = [
                Word("it", who.start, who.end, proper=False) if item is who else item for item in anchor.items
            ]
            yield from self._of_one(replace(frame, main=Clause(main), anchor=Clause(rest)))
        elif len(anchor.mentions) == 2 and frame.wh in ("who", "whom"):
            # "Who else was there when Ada was at Acme?"
            yield from self._peers.at_one_place(
                frame, Clause(frame.main.items + anchor.items), *anchor.mentions
            )
        elif len(anchor.mentions) == 1 and frame.wh in ("who", "whom"):
            # "Who succeeded Ada?"
            yield from self._peers.anywhere(
                frame, Clause(frame.main.items + anchor.items), anchor.mentions[0]
            )
        else:
            raise Unreadable("It does not say whom or what it is about.")

    def _of_one(self, frame: Frame) -> Iterator[Draft]:
        main, mention = frame.main, frame.main.mentions[0]
        if self._peers.are_asked_for(frame) and not self._peers.names_a_tie(main):
            anchor = frame.anchor
            if anchor and len(anchor.mentions) == 1 and frame.placing == "during":
                yield from self._peers.at_one_place(
                    frame, Clause(main.items + anchor.items), mention, anchor.mentions[0]
                )
                return
            if anchor is None:
                yield from self._peers.anywhere(frame, main, mention)
                return
        facts = likeliest(self._reader.pairs(main, mention, wh=frame.wh, mood=NEGATED * frame.negated))
        if frame.tense == "future" and not frame.negated and frame.placing is None:
            for fact in likeliest(self._reader.pairs(main, mention, wh=frame.wh, mood=PLANNED)):
                if fact.stored and frame.wants == "what":
                    yield draft_of(Ever(fact.entity, fact.relation, direction=fact.direction), frame, fact)
        lacking = not any(fact.stored and not fact.shaky for fact in facts)
        if lacking and frame.anchor and len(frame.anchor.mentions) == 1 and not frame.negated:
            facts += self._shared(frame, mention, frame.anchor.mentions[0])
        if frame.anchor and len(frame.anchor.mentions) == 1 and not frame.negated:
            facts += self._implied(frame, mention, frame.anchor.mentions[0])
        if frame.negated and not facts:
            raise Unreadable("No plan can ask for what is not so.")
        # "Who is the mayor?" asks who holds it, and "Who is Ada?" for all about her.
        titled = "the" in main.texts or frame.moment is not None
        if self._asks_for_all(frame) and (
            "about" in main.texts or all(f.by_default and not titled for f in facts)
        ):
            facts = []
            for named in self._reader.linked(mention):
                period = frame.moment.period if frame.moment else None
                empty = not self._names.bits(named.entity) & ~self._names.naming_bits
                score = named.score - (0 if "about" in main.texts else 0.25) - LACKING * empty
                yield Draft(About(named.entity, period), score, named.warnings)
        for fact in facts:
            yield from self._placed(frame, fact)

    def _shared(self, frame: Frame, mention: Mention, anchor: Mention) -> Iterator[Fact]:
        """In "Who replaced Ada at Acme?" the relation is the one that the two have."""
        both = Clause([*frame.main.items, anchor])
        facts = list(self._linker.links(both, mention, anchor, directed=False))
        for named in self._reader.linked(mention):
            for fact in facts:
                if fact.stored and not fact.unread and named.entity in (fact.entity, fact.value):
                    direction: Direction = "out" if named.entity == fact.entity else "in"
                    yield replace(named, relation=fact.relation, direction=direction, score=named.score - 0.1)

    def _implied(self, frame: Frame, mention: Mention, anchor: Mention) -> Iterator[Fact]:
        """ "Who was Lord Mayor of Leeds after Ada?" is about the post like that which Ada held."""
        both = Clause([*frame.main.items, anchor])
        anchors = {each.entity for each in anchor.candidates}
        for fact in self._linker.presupposed(both, mention, replace(anchor, said=())):
            inward = fact.entity in anchors
            entity = cast(str, fact.value) if inward else fact.entity
            yield replace(fact, entity=entity, value=None, direction="in" if inward else "out")

    def _asks_for_all(self, frame: Frame) -> bool:
        main = frame.main
        bare = all(stem(word.text) in thesaurus.TELLING for word in main.content)
        bare = bare and not (frame.wh == "who" and main.content)
        plain = frame.order in (None, "now") and frame.placing in (None, "during") and not frame.anchor
        return bare and plain and frame.wants == "what" and frame.wh != "where" and not frame.negated

    def _of_two(self, frame: Frame) -> Iterator[Draft]:
        main = frame.main
        jointly = main.says(english.PEERS | {"same"}) or (
            main.says({"with"}) and not self._peers.names_a_tie(main)
        )
        if frame.wants == "whether" and jointly and (drafts := list(self._peers.whether(frame))):
            yield from drafts
        elif frame.wants in TIMES and main.says(english.PEERS):
            raise Unreadable(f"No plan can ask {frame.wants} two facts held together.")
        elif frame.wants not in ("what", "how many"):
            facts = list(self._linker.links(main, *main.mentions))
            if frame.wants != "whether":
                facts += self._linker.presupposed(main, *main.mentions)
            for fact in likeliest(facts):
                yield from self._placed(frame, fact)
            denials = (
                self._linker.links(main, *main.mentions, mood=NEGATED) if frame.wants == "whether" else ()
            )
            for draft in (draft for fact in denials if fact.stored for draft in self._placed(frame, fact)):
                if self._reads.answer(draft.plan).values == ["yes"]:
                    yield replace(draft, denial=True, score=draft.score + 0.1)
        elif self._peers.are_asked_for(frame) and not frame.anchor:
            yield from self._peers.at_one_place(frame, main, *main.mentions)
        elif (
            frame.wants == "what" and not (frame.anchor or frame.order) and frame.placing in (None, "during")
        ):
            yield from self._between(frame, *main.mentions)

    def _between(self, frame: Frame, one: Mention, other: Mention) -> Iterator[Draft]:
        """ "What was Ada's role at Acme?" asks for the relation itself."""
        main, period = frame.main, frame.moment.period if frame.moment else None
        said = {stem(word.text) for word in main.content} - thesaurus.LIGHT
        spoken = self._reader.spoken_of(main)
        for named in list(self._reader.linked(one))[:5] if said and said <= thesaurus.TIES else ():
            # Who has a job_title is being asked for that.
            if not any(self._names.has(named.entity, relation, "out") for relation in spoken):
                tied = {end for row in self._reads.touch(named.entity) for end in (row.entity, row.value)}
                for far in self._reader.linked(other):
                    if far.entity in tied - {named.entity}:
                        plan = About(named.entity, period, other=far.entity)
                        yield Draft(plan, named.score + far.score - 0.1, named.warnings + far.warnings)

    def _in_an_event(self, frame: Frame) -> Iterator[Draft]:
        """ "Who was mayor in the flood?" """
        main = frame.main
        for mention in main.mentions if frame.placing is None and frame.wants not in TIMES else ():
            if main.before(mention) in ("in", "at", "for", "of"):
                rest = Clause([item for item in main.items if item is not mention])
                dated = replace(frame, main=rest, placing="during", anchor=Clause([mention]))
                for draft in self.drafts(dated):
                    anchor = getattr(getattr(draft.plan, "of", draft.plan), "anchor", None)
                    if isinstance(anchor, Event) and self._is_happening(anchor):
                        yield draft

    def _is_happening(self, event: Event) -> bool:
        if event.relation and self._reader.relations.speaks_of(event.relation, thesaurus.HAPPENINGS):
            return True
        rows = self._reads.touch(event.entity)
        return event.relation is not None and all(row.until and row.entity == event.entity for row in rows)

    def _placed(self, frame: Frame, fact: Fact) -> Iterator[Draft]:
        if frame.anchor is None:
            anchors: Iterable[Anchoring] = [Anchoring(frame.moment.period if frame.moment else None)]
        else:
            anchors = nlargest(
                CANDIDATES, self._anchorer.anchors(frame, frame.anchor, fact), key=lambda a: a.fact.score
            )
        fact, sort = narrowed(self._reader, frame, fact)
        for each in anchors:
            plan, doubts = self._planner.plan(frame, fact, each.anchor)
            doubts += sort.doubts(plan) if sort else ()
            yield draft_of(plan, frame, replace(fact, warnings=fact.warnings + doubts), each.fact)
