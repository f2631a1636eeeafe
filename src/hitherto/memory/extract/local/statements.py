"""From a pattern that a clause matches to the claim that it makes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from hitherto.memory.claims import SPEAKER, Claim, Kind, Mention, Span
from hitherto.memory.extract.local import words
from hitherto.memory.extract.local.classes import Classes
from hitherto.memory.extract.local.kinds import kind_of
from hitherto.memory.extract.local.matching import Frame, Match
from hitherto.memory.extract.local.people import People
from hitherto.memory.extract.local.shapes import Clause
from hitherto.memory.extract.local.stance import HEDGED, Stance
from hitherto.memory.extract.local.times import dating
from hitherto.memory.extract.local.tokens import Sentence, Token, span_of
from hitherto.memory.extract.local.values import Values
from hitherto.memory.extract.personal import town_of
from hitherto.memory.vocabulary import Vocabulary

_ENDS = (Kind.ENDED, Kind.ENDING)


@dataclass(frozen=True, slots=True)
class Statement:
    """A clause with all that is known of it."""

    sentence: Sentence
    clause: Clause
    stance: Stance
    frame: Frame

    @property
    def tokens(self) -> list[Token]:
        return self.clause.fronted + self.sentence[self.clause.start : self.clause.end]

    @property
    def span(self) -> Span:
        dated = [token for token in self.clause.fronted if token.time]
        return span_of(dated + self.sentence[self.clause.start : self.clause.end])


class Statements:
    def __init__(self, vocabulary: Vocabulary, classes: Classes, people: People, text: str) -> None:
        self._vocabulary = vocabulary
        self._classes = classes
        self._people = people
        self._text = text
        self._values = Values(classes, text)

    def claim(self, statement: Statement, match: Match) -> Claim | None:
        """The claim that a match makes, if the clause's tense and subject allow one."""
        stance, frame = statement.stance, statement.frame
        subject, found = self._subject(statement, match), self._kind(statement, match)
        if subject is None or found is None:
            return None
        kind, negated = found
        slot = self._vocabulary.slot(match.pattern.slot.replace("*", self._values.kind(match)))
        tokens = self._values.tokens(frame, match)
        tokens = self._values.name(tokens) if slot.names else tokens
        when = tuple(dating([token for token in statement.tokens if token not in tokens], kind, self._text))
        named = slot.names and any(token.proper for token in tokens)
        if slot.cardinality == "one" and (self._values.is_generic(tokens) or (slot.names and not named)):
            # "I sold my car" ends whichever it was, and "I have a car" must not displace "I drive a Polo".
            if not slot.names and not negated and (kind is Kind.STATE or len(tokens) > 1):
                return None
            tokens = [] if kind in _ENDS else tokens
        if slot.denies and kind in _ENDS:
            kind, negated = Kind.BEGAN if kind is Kind.ENDED else Kind.PLAN, True
            when = tuple(replace(each, bound="start") for each in when if each.bound != "during")
        value = slot.spelled(
            self._values.value(
                frame, match, tokens, whole=slot.cardinality == "one" and kind is not Kind.PAST
            )
        )
        if match.pattern.change == "off":
            when = ()  # They date the news, not the plan.
        elif not value and (negated or kind not in _ENDS):
            return None
        return Claim(
            subject,
            slot.name,
            value,
            statement.span,
            kind,
            names=named,
            negated=negated,
            confidence=stance.confidence,
            hearsay=stance.hearsay,
            when=when,
            detail=self._values.detail(statement.sentence, frame, match),
        )

    def _kind(self, statement: Statement, match: Match) -> tuple[Kind, bool] | None:
        verb, pattern = statement.clause.verb, match.pattern
        negated = (verb.negated or match.negated) != pattern.denies
        found = kind_of(verb, pattern.change, statement.frame.said, negated)
        if found is None:
            return None
        if found[0] is Kind.STATE and self._is_former(statement, match):
            return None if negated else (Kind.PAST, False)
        unsettled = statement.stance.confidence <= HEDGED and not statement.stance.hearsay
        return None if unsettled and found[0] in (Kind.PLAN, Kind.ENDING) else found

    def _subject(self, statement: Statement, match: Match) -> Mention | None:
        subject, shape, sentence = statement.stance.subject, match.pattern.subject, statement.sentence
        if who := match.given.get("who"):
            index = sentence.index(who[0])
            if who[0].word == "her":
                return Mention("pronoun", "she", span=span_of(who[:1]))
            found = self._people.read(sentence, index - (sentence.at(index - 1).word == "my"))
            return found[0] if found else None
        changed = match.pattern.change in ("began", "ended") and statement.frame.phrases
        if match.pattern.change == "request" or (
            changed and statement.frame.phrases[0].determiner.word == "my" and not shape
        ):
            return SPEAKER  # "They stopped my tablets"
        treats = subject.person and self._classes.has("authority", subject.person.role)
        if changed and treats and match.pattern.slot == "medication" and not shape:
            return subject.person and (subject.person.owner or SPEAKER)  # "The doctor stopped the tablets"
        if shape is None:
            return subject.person
        if subject.person:
            return subject.person.owner or SPEAKER
        # "The address is ..." could be anyone's; "the new address" and a bare "address" are the speaker's.
        anyones = sentence[statement.clause.start].word in words.DETERMINERS - {"that", "this"}
        own = not anyones or shape.gives == "value" or "new" in statement.frame.said
        own = own or match.pattern.change == "off"
        return subject.owner or (SPEAKER if own else None)

    def _is_former(self, statement: Statement, match: Match) -> bool:
        """Whether it is "my old job" or "a former nurse". "I drive an old van" is neither."""
        if statement.frame.verb == "my":
            described = statement.frame.phrases[0].tokens
        elif match.pattern.subject:
            described = statement.stance.subject.thing
        else:
            described = [token for token in match.given.get("value", [])[:1] if token.word != "old"]
        return any(
            self._classes.has("former", token.word) and token.content and not token.capital
            for token in described[:2]
        )


def with_towns(claims: list[Claim]) -> Iterator[Claim]:
    """An address that names its town also says where its owner lives."""
    for claim in claims:
        yield claim
        if claim.slot == "address" and not claim.negated and (town := town_of(claim.value)):
            yield replace(claim, slot="home", value=town, names=True, personal="address")
