"""From the shape of a question and the facts that its clauses speak of, to plans with scores."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from heapq import nlargest
from typing import Any

from hitherto.model.instant import Instant, Precision, parse_instant, period_end
from hitherto.plans import (
    About,
    After,
    Anchor,
    At,
    Before,
    Choice,
    During,
    Event,
    Ever,
    First,
    Held,
    HowLong,
    HowMany,
    Last,
    Period,
    Plan,
    When,
    Whether,
)  # fmt: skip
from hitherto.questions.english import thesaurus
from hitherto.questions.english import words as english
from hitherto.questions.english.clauses import LACKING, ClauseReader, Fact
from hitherto.questions.english.frames import Clause, Frame, Unreadable
from hitherto.questions.english.mentions import CANDIDATES, Candidate, Mention
from hitherto.questions.english.relations import NEGATED, PLANNED
from hitherto.questions.english.words import Word, stem
from hitherto.questions.reads import Direction


_TIMES = ("when", "how long")
_NO_FACT = Fact("", "", "out", None, 0)


@dataclass(frozen=True)
class Draft:
    plan: Plan
    score: float
    warnings: tuple[str, ...] = ()
    unread: tuple[Word, ...] = ()
    shaky: bool = False
    in_years: bool = False
    # Whether the plan finds that the opposite was said, so that the answer is no.
    denial: bool = False


@dataclass(frozen=True)
class _Anchoring:
    anchor: Anchor | None
    # What is known of it as a fact: its score and its doubts.
    fact: Fact = _NO_FACT


class Drafter:
    def __init__(self, reader: ClauseReader) -> None:
        self._reader, self._names, self._reads = reader, reader.names, reader.reads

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
            yield from self._peers_of(frame, Clause(frame.main.items + anchor.items), *anchor.mentions)
        elif len(anchor.mentions) == 1 and frame.wh in ("who", "whom"):
            # "Who succeeded Ada?"
            yield from self._peers_anywhere(
                frame, Clause(frame.main.items + anchor.items), anchor.mentions[0]
            )
        else:
            raise Unreadable("It does not say whom or what it is about.")

    def _of_one(self, frame: Frame) -> Iterator[Draft]:
        main, mention = frame.main, frame.main.mentions[0]
        if self._asks_for_peers(frame) and not self._names_a_tie(main):
            anchor = frame.anchor
            if anchor and len(anchor.mentions) == 1 and frame.placing == "during":
                yield from self._peers_of(
                    frame, Clause(main.items + anchor.items), mention, anchor.mentions[0]
                )
                return
            if anchor is None:
                yield from self._peers_anywhere(frame, main, mention)
                return
        facts = _best(self._reader.pairs(main, mention, wh=frame.wh, mood=NEGATED * frame.negated))
        if frame.tense == "future" and not frame.negated and frame.placing is None:
            for fact in _best(self._reader.pairs(main, mention, wh=frame.wh, mood=PLANNED)):
                if fact.stored and frame.wants == "what":
                    yield _draft(Ever(fact.entity, fact.relation, direction=fact.direction), frame, fact)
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

    def _asks_for_all(self, frame: Frame) -> bool:
        main = frame.main
        bare = all(stem(word.text) in thesaurus.TELLING for word in main.content)
        plain = frame.order in (None, "now") and frame.placing in (None, "during") and not frame.anchor
        return bare and plain and frame.wants == "what" and frame.wh != "where" and not frame.negated

    def _asks_for_peers(self, frame: Frame) -> bool:
        main = frame.main
        if frame.wants not in ("what", "how many"):
            return False
        people = frame.wh in ("who", "whom") or main.says({"people", "players", "player", "person"})
        joined = main.says({"with", "else"}) or (len(main.mentions) == 2 and "and" in main.texts)
        return main.says(english.PEERS) or (people and joined)

    def _names_a_tie(self, clause: Clause) -> bool:
        """Whether "with" is the relation's own word, as in "partners with" and lives_with."""
        relations = self._reader.relations
        return not clause.says(english.PEERS) and any(
            relations.is_mutual(relation)
            or any(w.preposition == "with" for w in relations.wordings[relation])
            for relation in self._reader.spoken_of(clause)
        )

    def _of_two(self, frame: Frame) -> Iterator[Draft]:
        main = frame.main
        if frame.wants not in ("what", "how many"):
            for fact in _best(self._reader.links(main, *main.mentions)):
                yield from self._placed(frame, fact)
            denials = (
                self._reader.links(main, *main.mentions, mood=NEGATED) if frame.wants == "whether" else ()
            )
            for draft in (draft for fact in denials if fact.stored for draft in self._placed(frame, fact)):
                if self._reads.answer(draft.plan).values == ["yes"]:
                    yield replace(draft, denial=True, score=draft.score + 0.1)
        elif self._asks_for_peers(frame) and not frame.anchor:
            yield from self._peers_of(frame, main, *main.mentions)

    def _peers_of(self, frame: Frame, clause: Clause, one: Mention, other: Mention) -> Iterator[Draft]:
        for fact in _best(self._reader.links(clause, one, other, directed=False)):
            if fact.stored or "and" not in clause.texts:
                yield from self._peers(frame, fact)

    def _in_an_event(self, frame: Frame) -> Iterator[Draft]:
        """ "Who was mayor in the flood?" """
        main = frame.main
        for mention in main.mentions if frame.placing is None and frame.wants not in _TIMES else ():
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

    def _peers_anywhere(self, frame: Frame, clause: Clause, mention: Mention) -> Iterator[Draft]:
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
        kind = {"before": Before, "after": After}.get(frame.placing or "", During)
        place, direction = (fact.value, "in") if person == "out" else (fact.entity, "out")
        plan = kind(place, fact.relation, held, direction=direction)
        yield _draft(HowMany(plan) if frame.wants == "how many" else plan, frame, fact)

    def _placed(self, frame: Frame, fact: Fact) -> Iterator[Draft]:
        if frame.anchor is None:
            anchors: Iterable[_Anchoring] = [_Anchoring(frame.moment.period if frame.moment else None)]
        else:
            anchors = nlargest(
                CANDIDATES, self._anchors(frame, frame.anchor, fact), key=lambda a: a.fact.score
            )
        for each in anchors:
            plan, doubts = self._plan(frame, fact, each.anchor)
            yield _draft(plan, frame, replace(fact, warnings=fact.warnings + doubts), each.fact)

    def _anchors(self, frame: Frame, clause: Clause, main: Fact) -> Iterator[_Anchoring]:
        reader = self._reader
        own = Mention("", -1, -1, (Candidate(main.entity, 1),))
        if len(clause.mentions) > 2:
            return
        if len(clause.mentions) == 2:
            yield from (self._held(frame, clause, fact) for fact in reader.links(clause, *clause.mentions))
            return
        if not clause.mentions:
            clause = Clause([own, *clause.items])
            yield from self._moments_of(clause, own, main)
            return
        (mention,) = clause.mentions
        if not any(each.entity == main.entity for each in mention.candidates):
            yield from self._own_values(frame, clause, mention, main)
            with_own = Clause([own, *clause.items])
            for fact in reader.links(with_own, own, mention):
                if fact.stored or clause.says(english.PRONOUNS):
                    yield self._held(frame, clause, replace(fact, score=fact.score - 0.12))
        # In "after joining Acme" and "when she joined Acme", it is not Acme that does it.
        borrowed = clause.says(english.PRONOUNS) or any(text.endswith("ing") for text in clause.texts[:2])
        if not borrowed or mention is clause.items[0]:
            yield from self._moments_of(clause, mention, main)

    def _held(self, frame: Frame, clause: Clause, fact: Fact) -> _Anchoring:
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
                return _Anchoring(Period(bounds[0]), fact)
        return _Anchoring(held, fact)

    def _own_values(self, frame: Frame, clause: Clause, mention: Mention, main: Fact) -> Iterator[_Anchoring]:
        """The anchor as another value of the pair that is asked about."""
        fit = self._reader.fit(clause, main.relation)
        inward = main.direction == "in"
        ends: list[Direction] = ["out", "in"] if main.direction == "both" else ["in" if inward else "out"]
        values = {
            row.entity if end == "in" else row.value
            for end in ends
            for row in self._reads.history(main.entity, main.relation, end)
        }
        for named in self._reader.linked(mention):
            value = next((each for each in self._names.group(named.entity) if each in values), None)
            if value or self._names.has(named.entity, main.relation, "out" if inward else "in"):
                subject, object_ = (
                    (value or named.entity, main.entity) if inward else (main.entity, value or named.entity)
                )
                score = named.score + (fit.score if clause.content else 0) + (0.1 if value else -LACKING)
                fact = replace(named, score=score, unread=fit.unread, shaky=fit.torn)
                yield _Anchoring(Held(subject, main.relation, object_), fact)

    def _moments_of(self, clause: Clause, mention: Mention, main: Fact) -> Iterator[_Anchoring]:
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
                    yield _Anchoring(Period(bound), fact)
                elif len(held := {Held(row.entity, row.relation, row.value) for row in rows}) == 1:
                    yield _Anchoring(held.pop(), replace(fact, warnings=warnings))
                else:
                    yield _Anchoring(Event(fact.entity, fact.relation), fact)
            return
        for named in reader.linked(mention):
            sides = [side for side in names.sides(named.entity) if not names.is_naming(side.relation)]
            own = [side.relation for side in sides if side.direction == "out"]
            dating = [r for r in own if reader.relations.speaks_of(r, thesaurus.HAPPENINGS)]
            if dating or (len(sides) == 1 and own and own != [main.relation]):
                relation = (dating or own)[0]
                values = {row.value for row in self._reads.history(named.entity, relation, "out")}
                event = Event(named.entity, relation, values.pop() if len(values) == 1 else None)
                yield _Anchoring(event, replace(named, score=named.score - (0 if dating else 0.15)))
            else:
                doubt = (
                    f"{reader.called(named.entity)!r} was taken as an event that lasts as long as its facts."
                )
                score = named.score - LACKING - 0.25 - 0.2 * (not sides)
                yield _Anchoring(
                    Event(named.entity), replace(named, score=score, warnings=(*named.warnings, doubt))
                )

    def _plan(self, frame: Frame, fact: Fact, anchor: Anchor | None) -> tuple[Plan, tuple[str, ...]]:
        pair: dict[str, Any] = {"entity": fact.entity, "relation": fact.relation, "direction": fact.direction}
        doubts = ("The date is a rough one, and was taken as exact.",) * bool(
            frame.moment and frame.moment.approximate
        )
        if frame.wants in _TIMES and anchor is not None:
            raise Unreadable(f"No plan can ask {frame.wants} within another time. Leave that time out.")
        if frame.wants == "when":
            pick = frame.order if frame.order in ("first", "last") else "each"
            edge = "end" if frame.main.says({"until", "till"}) else frame.main.edge
            if self._is_named_for_its_end(fact.relation):
                edge = None
            if frame.main.says({"since"}) or frame.order == "now":
                pick, edge = "last", "start"
            return When(value=fact.value, pick=pick, edge=edge, **pair), doubts  # type: ignore[arg-type]
        if frame.wants == "how long":
            return HowLong(value=fact.value or self._measured(frame, pair), **pair), doubts
        choice = self._choice(frame, pair, anchor)
        if frame.wants == "whether":
            return Whether(choice, fact.value), doubts
        if frame.wants == "what" or (frame.wants == "how many" and self._is_a_number(choice)):
            return choice, doubts
        return HowMany(choice, fact.value, terms=frame.wants == "how often"), doubts

    def _is_named_for_its_end(self, relation: str) -> bool:
        """Selling ends an `owns`, but starts a `sold`."""
        return self._reader.relations.speaks_of(relation, thesaurus.ENDS)

    def _measured(self, frame: Frame, pair: dict[str, Any]) -> str | None:
        """ "How long have I had my job?" is about the present one."""
        if frame.main.says({"has", "have"}) and not frame.main.says({"total", "altogether"}):
            values = self._reads.answer(At(**pair)).values
            return values[0] if len(values) == 1 else None
        return None

    def _is_a_number(self, choice: Choice) -> bool:
        """ "How many employees?" may be stored as a number, which is not to be counted."""
        if choice.relation in self._names.edges or choice.direction != "out":
            return False
        rows = self._reads.history(choice.entity, choice.relation, "out")
        return bool(rows) and all(row.value[:1].isdigit() for row in rows)

    def _choice(self, frame: Frame, pair: dict[str, Any], anchor: Anchor | None) -> Choice:
        edge = None if self._is_named_for_its_end(pair["relation"]) else frame.main.edge
        if anchor is None:
            return self._unanchored(frame, pair, edge)
        placing, now = frame.placing, self._reads.now
        nearest = (frame.order, placing) in (("last", "before"), ("first", "after"), ("next", "after"))
        if frame.order in ("first", "last") and not nearest:
            raise Unreadable(f"No plan can ask for the {frame.order} within another time.")
        if isinstance(anchor, Period) and placing in ("since", "until"):
            start = parse_instant(anchor.start)
            anchor = (
                Period(start, max(now, start)) if placing == "since" else Period("unknown", anchor.through)
            )
        plain: Choice
        if placing in ("before", "after"):
            every = not nearest and (frame.plural or frame.wants != "what")
            plain = (Before if placing == "before" else After)(anchor=anchor, every=every, **pair)
            if isinstance(anchor, Held) and anchor.relation == pair["relation"]:
                return plain
        elif isinstance(anchor, Period) and anchor == Period(anchor.start):
            start = parse_instant(anchor.start)
            plain = At(as_of=start, **pair)
            whole = During(anchor=anchor, **pair)
            if start.precision == Precision.DAY and not self._reads.answer(plain).values:
                # What began in the course of a day did not hold at its first instant.
                plain = whole if self._reads.answer(whole).values else plain
        else:
            plain = During(anchor=anchor, **pair)
        if edge is None:
            return plain
        exact = (
            During(anchor=anchor, edge=edge, **pair) if isinstance(plain, At) else replace(plain, edge=edge)
        )
        # The simpler plan is the easier to check, so it stands where the two agree.
        return plain if self._reads.answer(plain).values == self._reads.answer(exact).values else exact

    def _unanchored(self, frame: Frame, pair: dict[str, Any], edge: str | None) -> Choice:
        today = Period(Instant(self._reads.now.micros))
        if frame.order == "first":
            return First(nth=frame.nth, **pair)
        if frame.order == "last":
            return Before(anchor=today, edge="end", **pair) if edge == "end" else Last(**pair)
        if frame.order == "next" or frame.tense == "future":
            return After(anchor=today, edge="end" if edge == "end" else "start", **pair)
        if frame.order == "previous" and not frame.plural:
            current = self._reads.answer(At(**pair)).values
            return Before(anchor=current[0], **pair) if current else Last(**pair)
        if frame.order in ("previous", "former") or edge == "end":
            return Ever(ended=True, **pair)
        if frame.order == "now" or (frame.tense == "present" and not self._is_momentary(pair)):
            return At(**pair)
        return Ever(**pair)

    def _is_momentary(self, pair: dict[str, Any]) -> bool:
        """A birthplace is asked for in the present tense, though its fact held for a day."""
        rows = self._reads.history(
            pair["entity"], pair["relation"], "in" if pair["direction"] == "in" else "out"
        )
        return bool(rows) and all(
            row.until is not None and row.until.micros <= period_end(row.at) for row in rows
        )


def _best(facts: Iterable[Fact]) -> list[Fact]:
    ranked = nlargest(CANDIDATES, facts, key=lambda fact: fact.score)
    return [fact for fact in ranked if fact.score >= ranked[0].score - 0.6]


def _draft(plan: Plan, frame: Frame, *facts: Fact) -> Draft:
    return Draft(
        plan,
        sum(fact.score for fact in facts),
        tuple(warning for fact in facts for warning in fact.warnings),
        tuple(word for fact in facts for word in fact.unread),
        any(fact.shaky for fact in facts),
        frame.in_years,
    )
