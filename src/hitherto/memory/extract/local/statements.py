"""The claims of one clause: those that the vocabulary's patterns find, or else a note or an event."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from hitherto.memory.claims import SPEAKER, Claim, Kind, Mention, Span
from hitherto.memory.extract.local import words
from hitherto.memory.extract.local.classes import Classes
from hitherto.memory.extract.local.clauses import Clause
from hitherto.memory.extract.local.kinds import kind_of
from hitherto.memory.extract.local.matching import Frame, Match
from hitherto.memory.extract.local.people import People
from hitherto.memory.extract.local.stance import Stance
from hitherto.memory.extract.local.times import dating
from hitherto.memory.extract.local.tokens import Sentence, Token, span_of
from hitherto.memory.vocabulary import Vocabulary

NOTE_WORDS = 40
_ACTIVITY_WORDS = 4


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

    def claim(self, statement: Statement, match: Match) -> Claim | None:
        """The claim that a match makes, if the clause's tense and subject allow one."""
        verb, stance, pattern = statement.clause.verb, statement.stance, match.pattern
        subject = self._subject(statement, match)
        found = kind_of(
            verb, pattern.change, statement.frame.said, (verb.negated or match.negated) != pattern.denies
        )
        if subject is None or found is None:
            return None
        kind, negated = found
        if kind is Kind.STATE and self._is_former(statement, match):
            kind = Kind.PAST
        if kind in (Kind.PLAN, Kind.ENDING) and stance.confidence < Stance(stance.subject).confidence:
            if not stance.hearsay:
                return None
        dated = [token for token in statement.tokens if token not in match.given.get("value", ())]
        when = tuple(dating(dated, kind, self._text))
        kind_words = [token.entry.noun or token.word for token in match.given.get("kind", ())]
        slot = self._vocabulary.slot(pattern.slot.replace("*", "_".join(self._plain(kind_words))))
        if slot.denies and kind in (Kind.ENDED, Kind.ENDING):
            kind, negated = Kind.BEGAN if kind is Kind.ENDED else Kind.PLAN, True
            when = tuple(replace(each, bound="start") for each in when if each.bound != "during")
        value = self._value(statement, match)
        named = slot.names and any(token.proper for token in match.given.get("value", ()))
        return Claim(
            subject,
            slot.name,
            slot.spelled(value),
            statement.span,
            kind,
            names=named,
            negated=negated,
            confidence=stance.confidence,
            hearsay=stance.hearsay,
            when=when,
            detail=self._detail(statement, match),
        )

    def _plain(self, said: list[str]) -> list[str]:
        return [word for word in said if not self._classes.has("padding", word)] or said

    def _subject(self, statement: Statement, match: Match) -> Mention | None:
        subject, shape = statement.stance.subject, match.pattern.subject
        if who := match.given.get("who"):
            index = statement.sentence.index(who[0])
            found = self._people.read(
                statement.sentence, index - (statement.sentence.at(index - 1).word == "my")
            )
            if who[0].word == "her":
                return Mention("pronoun", "she", span=span_of(who[:1]))
            return found[0] if found else None
        if match.pattern.change == "request":
            return SPEAKER
        if shape is None:
            return subject.person
        # "The address is ..." could be anyone's; "the new address" and a bare "address" are the speaker's.
        anyones = statement.sentence[statement.clause.start].word in words.DETERMINERS - {"that", "this"}
        return subject.owner or (
            None if anyones and shape.gives != "value" and "new" not in statement.frame.said else SPEAKER
        )

    def _is_former(self, statement: Statement, match: Match) -> bool:
        described = (match.source.tokens if match.source else []) + statement.stance.subject.thing
        if statement.frame.verb == "my":
            described = statement.frame.phrases[0].tokens
        elif match.pattern.subject is None:
            described = [token for token in described[:1] if token.word != "old"]
        return any(self._classes.has("former", token.word) and not token.capital for token in described[:2])

    def _value(self, statement: Statement, match: Match) -> str:
        if "{verb}" in match.pattern.constant:
            return match.pattern.constant.replace("{verb}", words.gerund(statement.frame.verb))
        return (match.pattern.constant or "{value}").replace("{value}", self._captured(statement, match))

    def _captured(self, statement: Statement, match: Match) -> str:
        tokens = match.given.get("value", [])
        while len(tokens) > 1 and self._classes.has("padding", tokens[0].word) and not tokens[0].capital:
            tokens = tokens[1:]
        while tokens and tokens[-1].word in ("of", "the"):
            tokens = tokens[:-1]
        if not tokens:
            return ""
        start, end = span_of(tokens)
        if match.source and match.source.determiner.text == "The" and not match.source.determiner.first:
            start = match.source.determiner.start
        return self._text[start : self._completed(statement.frame, match, tokens) or end]

    def _completed(self, frame: Frame, match: Match, tokens: list[Token]) -> int | None:
        """Where an activity ends that is nothing without its next phrase: "going to the cinema"."""
        if match.source not in frame.phrases[:-1] or not self._classes.has("light", tokens[0].entry.verb):
            return None
        following = frame.phrases[frame.phrases.index(match.source) + 1]
        short = len(tokens) + len(following.tokens) <= _ACTIVITY_WORDS
        if short and following.tokens and following.lead in ("to", "with", "in", "on", "at", "for"):
            return following.tokens[-1].end if not following.listed_after else None
        return None

    def _detail(self, statement: Statement, match: Match) -> str:
        if given := match.given.get("detail"):
            return self._text[slice(*span_of(given))]
        often = next((phrase for phrase in statement.frame.phrases if phrase.lead == "every"), None)
        if often is None:
            return ""
        before = statement.sentence.at(statement.sentence.index(often.tokens[0]) - 1)
        counted = before.word in words.NUMBERS | {"once", "twice"} or before.shape == "number"
        return self._text[(before if counted else often.tokens[0]).start : often.tokens[-1].end]

    def note(self, statement: Statement, end: int) -> Iterator[Claim]:
        """Keep a statement that fits no slot in its own words, which run to the token before `end`."""
        clause, stance, verb = statement.clause, statement.stance, statement.clause.verb
        subject = stance.subject.person or stance.subject.owner
        tokens = statement.sentence[clause.start : min(end, clause.start + NOTE_WORDS)]
        if subject is None or not self._is_worth_keeping(statement):
            return
        happened = verb.tense == "past" or (verb.perfect and not verb.progressive)
        due = (
            "when" in statement.frame.said
            and (verb.tense == "future" or verb.progressive)
            and not verb.perfect
        )
        if verb.tense == "future" and not due:
            return
        kind = Kind.EVENT if (happened and verb.phase != "used") or due else Kind.NOTE
        when = tuple(dating(statement.tokens, Kind.EVENT if kind is Kind.EVENT else Kind.STATE, self._text))
        span = Span(statement.span.start, max(statement.span.end, tokens[-1].end))
        value = self._text[slice(*span_of(tokens))]
        yield Claim(
            subject, kind, value, span, kind, confidence=stance.confidence, hearsay=stance.hearsay, when=when
        )

    def _is_worth_keeping(self, statement: Statement) -> bool:
        """Talk about the talk itself, wishes and passing moods are not."""
        clause, frame, has = statement.clause, statement.frame, self._classes.has
        verb = clause.verb
        if clause.shape == "fragment" or verb.phase == "obliged" or frame.said & {"you", "your"}:
            return False
        if clause.shape == "elided" and (verb.form == "ing" or (verb.form == "base" and not clause.link)):
            return False
        if any(has(name, verb.lemma) for name in ("wishing", "guessing", "supposing")):
            return False
        if has("chatting", verb.lemma) and verb.tense != "past":
            return False
        rest = [token for token in statement.sentence[verb.end : clause.end] if token.content]
        if rest and verb.lemma in ("be", "have", "get", "do") and "mood" in self._classes.of(rest[0]):
            return False
        substance = [token for token in rest if "vague" not in self._classes.of(token)]
        return bool(substance) or (has("milestone", verb.lemma) and not verb.negated)
