"""The facts that one clause may be speaking of: an entity, a relation, an end of it, and perhaps a value."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from hitherto.questions.english import thesaurus
from hitherto.questions.english.candidates import Candidate
from hitherto.questions.english.fits import Fit, fit_of
from hitherto.questions.english.likeness import Likener
from hitherto.questions.english.mentions import Mention
from hitherto.questions.english.names import Side
from hitherto.questions.english.relations import KIN, LISTED, SYNONYM, Relations, mood_of
from hitherto.questions.english.syntax import Clause
from hitherto.questions.english.words import Word, name_words, stem
from hitherto.questions.reads import Direction
from hitherto.questions.stored import StoredReads

# What a reading loses if the store has no such fact. A synonym that is there beats the very word that is not.
LACKING = 0.4


@dataclass(frozen=True)
class Fact:
    entity: str
    relation: str
    direction: Literal["out", "in", "both"]
    value: str | None
    score: float
    warnings: tuple[str, ...] = ()
    unread: tuple[Word, ...] = ()
    # Whether the store has it, at any time.
    stored: bool = True
    # Whether too much was left unread to answer from it.
    shaky: bool = False
    # Whether it was taken only because the entity has no other relation.
    by_default: bool = False


class ClauseReader:
    def __init__(self, relations: Relations, reads: StoredReads, likener: Likener, *, guess: bool) -> None:
        self.likener = likener
        self.relations, self.names, self.reads, self._guess = relations, relations.names, reads, guess

    def fit(self, clause: Clause, relation: str) -> Fit:
        return fit_of(self.relations, clause, relation, guess=self._guess)

    def called(self, key: str) -> str:
        return self.names.label(key) or key

    def spoken_of(self, clause: Clause, mood: str = "") -> list[str]:
        """The relations that some word of the clause matches."""
        found = (self.relations.matches(w.text, guess=self._guess and not w.proper) for w in clause.content)
        return [r for r in dict.fromkeys(r for each in found for r in each) if mood_of(r) == mood]

    def linked(self, mention: Mention) -> Iterator[Fact]:
        """Each entity that a mention may mean, as a fact with no relation yet."""
        for candidate in mention.candidates:
            # What was learned later must not make an old question ambiguous.
            later = self.names.first_known.get(candidate.entity, 0) > self.reads.as_known.micros
            score = candidate.quality - 1 - 0.5 * later
            yield Fact(candidate.entity, "", "out", None, score, self._doubts(mention, candidate))

    def likened(self, mention: Mention, tied: Collection[str]) -> Iterator[Fact]:
        """Who a loose name may be, among those that the question's other name has the fact with."""
        if not mention.said or any(each.entity in tied for each in mention.candidates):
            return
        # Someone else who bears this very name is meant, unless it is also part of the longer one.
        taken = any(each.quality > 0.9 and self.names.has_facts(each.entity) for each in mention.candidates)
        for entity, like in self.likener.among(mention.said, sorted(tied)):
            if like.said == 1 or not taken:
                doubt = f"{mention.text!r} was taken to mean {self.called(entity)!r}, which has such a fact."
                yield Fact(entity, "", "out", None, (like.quality - 1) * 0.7 - 0.1, (doubt,))

    def _doubts(self, mention: Mention, candidate: Candidate) -> tuple[str, ...]:
        best = mention.candidates[0]
        passed_over = (
            best.quality >= 0.98
            and candidate.quality < 0.9
            and self.names.bits(best.entity) & ~self.names.naming_bits
        )
        # A surname is plainly part of a name, but "Foreign Secretary" may not be the Shadow one.
        partial = candidate.quality < 0.9 and (mention.cut or " " in mention.text)
        if candidate.guessed or passed_over or partial:
            return (f"{mention.text!r} was taken to mean {self.called(candidate.entity)!r}.",)
        return ()

    def pairs(self, clause: Clause, mention: Mention, *, wh: str = "", mood: str = "") -> Iterator[Fact]:
        """The pairs that a clause with one name in it may be asking about."""
        spoken = self.spoken_of(clause, mood)
        if wh == "where" and all(stem(word.text) in thesaurus.LIGHT for word in clause.content):
            places = (self.relations.matches(word, guess=False) for word in ("live", "located"))
            spoken += [relation for each in places for relation in each if mood_of(relation) == mood]
        fits: dict[str, Fit] = {}
        for named in self.linked(mention):
            sides = self.names.sides(named.entity)
            own = [side.relation for side in sides if mood_of(side.relation) == mood]
            telling = [side for side in sides if not self.names.is_naming(side.relation)]
            for relation in dict.fromkeys([*spoken, *own]):
                fit = fits[relation] = fits.get(relation) or self.fit(clause, relation)
                fact = self.fitted(replace(named, relation=relation), fit, clause)
                if wh in ("who", "whom", "where") and relation not in self.names.edges:
                    fact = replace(fact, score=fact.score - 0.02)
                if self._has_a_closer(clause, relation, own):
                    fact = replace(fact, score=fact.score - 0.1)
                if fit.word and fit.match.strength == LISTED and self._is_another_kind(fact, fit.word):
                    fact = replace(fact, unread=(fit.word,), shaky=True)
                if fit.word or relation in spoken:
                    yield from self._directed(fact, fit, clause, mention)
                elif self.is_role(named.entity, relation) and not clause.owns(mention):
                    yield replace(fact, direction="in", shaky=fit.torn or len(fit.unread) > 1)
                elif len(telling) == 1 and telling[0].relation == relation and not fit.unread:
                    sole = f"No word names a relation, so its only one was taken: {self.called(relation)!r}."
                    doubts = () if wh == "when" else (sole,)
                    yield replace(
                        fact,
                        direction=telling[0].direction,
                        score=fact.score - 0.1,
                        warnings=fact.warnings + doubts,
                        by_default=True,
                    )

    def _has_a_closer(self, clause: Clause, relation: str, own: list[str]) -> bool:
        """ "Prize" speaks of `winner` too, but more nearly of `award`, if the entity has both."""
        for word in clause.content:
            matches = self.relations.matches(word.text, guess=False)
            if relation in matches and matches[relation].converse:
                rivals = (matches[each] for each in own if each in matches)
                if any(not each.converse and each.strength >= SYNONYM for each in rivals):
                    return True
        return False

    def _is_another_kind(self, fact: Fact, word: Word) -> bool:
        """ "My cat" is a way to ask for a pet, but not for a "dog named Rex"."""
        if fact.relation in self.names.edges:
            return False
        rows = self.reads.history(fact.entity, fact.relation, "out")
        said = {each for row in rows for each in name_words(row.value)}
        kinds = (self.relations.matches(each, guess=False).get(fact.relation) for each in said)
        specific = stem(word.text) not in thesaurus.GENERAL and stem(word.text) not in map(stem, said)
        return specific and any(match and match.strength == LISTED for match in kinds)

    def is_role(self, entity: str, relation: str) -> bool:
        """Whether someone can be said to be this value: mayor, a nurse, overdue."""
        plain = relation not in self.names.edges
        return self.names.has(entity, relation, "in") and (
            plain or self.relations.speaks_of(relation, thesaurus.ROLES)
        )

    def fitted(self, fact: Fact, fit: Fit, clause: Clause) -> Fact:
        weak = (
            fit.word is None
            or fit.match.guessed
            or clause.is_kind(fit.word)
            or stem(fit.word.text) in thesaurus.LIGHT
        )
        return replace(
            fact,
            score=fact.score + fit.score,
            warnings=fact.warnings + fit.warnings,
            unread=fit.unread,
            shaky=fit.torn or len(fit.unread) > (0 if weak else 2),
        )

    def _directed(self, fact: Fact, fit: Fit, clause: Clause, mention: Mention) -> Iterator[Fact]:
        entity, relation = fact.entity, fact.relation
        has = {end: self.names.has(entity, relation, end) for end in ("out", "in")}
        said = self.direction_of(clause, mention, fit, relation)
        other: Direction = "in" if said == "out" else "out"
        if self.relations.is_mutual(relation):
            fact = replace(
                fact, direction="both" if has["in"] and self.ends_differ(entity, relation) else "out"
            )
            yield fact if any(has.values()) else replace(fact, score=fact.score - LACKING, stored=False)
        elif has["in"] and self.relations.speaks_of(relation, thesaurus.ROLES) and not clause.owns(mention):
            yield replace(fact, direction="in")
        elif has[said or "out"]:
            yield replace(fact, direction=said or "out")
            if said is None and has["in"]:
                yield replace(fact, direction="in", score=fact.score - 0.05)
        elif said is None and has["in"]:
            yield replace(fact, direction="in")
        elif said and has[other] and not self.is_firm(clause, fit, relation):
            # A noun can be filed either way round: (Acme, director, Ada) or (Ada, director, Acme).
            exact = fit.match.strength >= KIN and not self.is_role(entity, relation)
            exact = (
                exact
                and relation in self.names.edges
                and fit.word is not None
                and not clause.is_kind(fit.word)
            )
            doubt = f"{self.called(relation)!r} was read from its other end, as the facts have it."
            yield replace(
                fact, direction=other, score=fact.score - 0.03, warnings=fact.warnings + (doubt,) * exact
            )
        else:
            shaky = bool(fact.shaky or fit.unread) or self.is_far_fetched(clause, fit, relation)
            doubts = fact.warnings + self.doubts_of_kind(entity, Side(relation, said or "out"))
            fact = replace(fact, direction=said or "out", score=fact.score - LACKING, warnings=doubts)
            yield replace(fact, stored=False, shaky=shaky)

    def doubts_of_kind(self, entity: str, side: Side) -> tuple[str, ...]:
        """A player has no head_coach, though his club has: the question may have been misread."""
        if any(self.names.has(entity, side.relation, end) for end in ("out", "in")) or self.names.is_like(
            entity, side
        ):
            return ()
        return (f"{self.called(side.relation)!r} may not be what was meant. {self.relations_of(entity)}",)

    def relations_of(self, entity: str) -> str:
        relations = list(dict.fromkeys(self.called(side.relation) for side in self.names.sides(entity)))
        has = ", ".join(map(repr, relations[:12])) + (", …" if relations[12:] else ".")
        return f"{self.called(entity)!r} has {has if relations else 'no facts.'}"

    def is_far_fetched(self, clause: Clause, fit: Fit, relation: str) -> bool:
        """To say that nothing is known of a relation, the question must clearly have asked for it."""
        if fit.word is None or not fit.match.head:
            return fit.match.guessed
        partly = self.relations.unsaid(relation, [fit.match.head]) > 0
        return fit.match.strength < KIN and (partly or clause.is_kind(fit.word))

    def is_firm(self, clause: Clause, fit: Fit, relation: str) -> bool:
        """Whether the grammar settles the direction, even against what the entity has."""
        if fit.word is None or stem(fit.word.text) in thesaurus.LIGHT or relation not in self.names.edges:
            return False
        # A ticket is assigned to someone, and someone to a ticket, so such a passive settles nothing.
        wordings = self.relations.wordings[relation]
        verb = any(each.is_verb and (each.subject_acts or each.preposition == "by") for each in wordings)
        plain = verb and fit.match.strength >= KIN and clause.is_verb(fit.word)
        return plain or self.relations.joins_likes(relation)

    def direction_of(self, clause: Clause, mention: Mention, fit: Fit, relation: str) -> Direction | None:
        if fit.word is None or fit.match.subject_acts is None:
            return None
        wording = self.relations.wordings[relation][-1]
        if fit.match.strength >= KIN and wording.is_verb and wording.preposition not in ("", "by"):
            # "Based in" and "graduated from" read the same in any voice: the subject comes first.
            first = clause.items.index(mention) < clause.items.index(fit.word)
            if clause.is_verb(fit.word) and clause.before(mention) != "by":
                return "out" if first else "in"
        return "out" if clause.acts(mention, fit.word) == fit.match.subject_acts else "in"

    def ends_differ(self, entity: str, relation: str) -> bool:
        outward = {row.value for row in self.reads.history(entity, relation, "out")}
        return any(row.entity not in outward for row in self.reads.history(entity, relation, "in"))
