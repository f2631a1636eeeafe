"""Who is what to whom: "my wife Ada", "Ada is my wife", "I have two sons, Al and Ben"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hitherto.memory.claims import SPEAKER, Claim, Kind, Mention, Span
from hitherto.memory.extract.local.classes import Classes
from hitherto.memory.extract.local.people import People
from hitherto.memory.extract.local.statements import Statement
from hitherto.memory.extract.local.times import dating
from hitherto.memory.extract.local.tokens import Sentence, Token, span_of
from hitherto.memory.extract.local.verbs import after_adverbs
from hitherto.memory.extract.local.words import DETERMINERS, listed
from hitherto.memory.vocabulary import Vocabulary

_BEFORE_A_NAME = listed(", ( : - — – named called him her it them")
_BETWEEN_NAMES = listed(", and & ( )")
_NAMING = listed("named called")
_GETTING = listed("have get adopt welcome rescue buy acquire keep own")
_NAMES_IN_A_LIST = 8


class Relations:
    def __init__(self, vocabulary: Vocabulary, people: People, classes: Classes, text: str) -> None:
        self._vocabulary = vocabulary
        self._people = people
        self._classes = classes
        self._text = text

    def at(self, sentence: Sentence, index: int) -> tuple[Mention, int] | None:
        """The mention that starts there, if it gives both a role and a name."""
        found = self._people.read(sentence, index) or self._people.owner(sentence, index)
        return found if found and found[0].role and found[0].name else None

    def mentioned(self, sentence: Sentence, start: int, end: int) -> Iterator[Claim]:
        """What a mention takes for granted, as "my wife Ada" does even in a question."""
        index = start if any(map(self._role, sentence[start:end])) else end
        while index < end:
            found = None if sentence.at(index - 1).word in DETERMINERS | {"'s"} else self.at(sentence, index)
            if found and (span := found[0].span):
                mention, after = found
                place = self._last_role(sentence[index:after])
                names = [mention.name]
                if sentence.at(after).word == "and" and sentence[index + place].word.endswith(
                    ("s", "children")
                ):
                    names += self._names(sentence, after + 1)
                for name in names:
                    yield self._claim(
                        mention.owner or SPEAKER,
                        sentence[index : index + place + 1],
                        name,
                        span,
                        mention.role,
                    )
            index = found[1] if found else index + 1

    def stated(self, statement: Statement) -> list[Claim]:
        verb = statement.clause.verb
        if verb.negated or verb.tense == "future" or (verb.lemma == "be" and verb.tense == "past"):
            return []
        read = {"be": self._named, "name": self._christened}.get(verb.lemma, self._had)
        claims = read(statement)
        lost = verb.phase == "used" or (verb.lemma in ("have", "keep", "own") and verb.tense == "past")
        for_good = verb.lemma == "have" and "<pet>" not in statement.frame.said  # "We had a son" is a birth
        kind = Kind.PAST if lost and not for_good else Kind.BEGAN if verb.tense == "past" else Kind.STATE
        when, stance = tuple(dating(statement.tokens, kind, self._text)), statement.stance
        return [
            replace(claim, kind=kind, when=when, hearsay=stance.hearsay, confidence=stance.confidence)
            for claim in claims
        ]

    def _named(self, statement: Statement) -> Iterator[Claim]:
        """Read "my boss is Ada", "her name is Ada" and "Ada is my boss"."""
        sentence, clause, subject = statement.sentence, statement.clause, statement.stance.subject
        index = after_adverbs(sentence, clause.verb.end)
        naming = sentence.at(index).word in _NAMING
        by_name = not subject.person and [token.entry.noun for token in subject.thing] == ["name"]
        who = subject.owner if by_name else subject.person
        if who is None or clause.shape != "full":
            return
        if who.form == "name" and not by_name:
            found = self._people.read(sentence, index) if sentence.at(index).word != "the" else None
            if found and found[0].role and not found[0].name:
                said = sentence[index : found[1]]
                yield self._claim(found[0].owner or SPEAKER, said, who.name, statement.span, found[0].role)
        elif (who.role and not who.name) or (who.form == "pronoun" and (naming or by_name)):
            said = sentence[clause.start : index] if who.role else list(statement.frame.behind)
            place = self._last_role(said)
            for name in self._names(sentence, index + naming, sure=naming or by_name) if place >= 0 else ():
                yield self._claim(who.owner or SPEAKER, said[: place + 1], name, statement.span, who.role)

    def _christened(self, statement: Statement) -> Iterator[Claim]:
        """Read "we named him Rex", of the last one who had a role."""
        said, index = list(statement.frame.behind), statement.clause.verb.end
        place = self._last_role(said)
        if place >= 0 and statement.sentence.at(index).word in ("him", "her", "it", "them"):
            for name in self._names(statement.sentence, index + 1, sure=True):
                yield self._claim(SPEAKER, said[: place + 1], name, statement.span)

    def _had(self, statement: Statement) -> Iterator[Claim]:
        sentence, clause, owner = statement.sentence, statement.clause, statement.stance.subject.person
        if owner is None or clause.verb.lemma not in _GETTING:
            return
        objects = {
            id(token) for phrase in statement.frame.phrases if not phrase.lead for token in phrase.tokens
        }
        for index in range(clause.verb.end, clause.end):
            if (
                id(sentence[index]) not in objects
                or not self._role(sentence[index])
                or self._role(sentence.at(index + 1))
            ):
                continue
            start = after_adverbs(sentence, index + 1)
            while sentence.at(start).word in _BEFORE_A_NAME:
                start += 1
            for name in self._names(sentence, start, sure=sentence[start - 1].word in _NAMING):
                span = Span(statement.span.start, self._text.index(name, sentence[index].end) + len(name))
                yield self._claim(owner, sentence[clause.verb.end : index + 1], name, span)

    def _role(self, token: Token) -> str:
        return self._classes.roles.get(token.word) or self._classes.roles.get(token.entry.noun, "")

    def _last_role(self, tokens: Sequence[Token]) -> int:
        places = range(len(tokens) - 1, -1, -1)
        return next((index for index in places if "role" in self._classes.ending_at(tokens, index + 1)), -1)

    def _claim(self, owner: Mention, said: Sequence[Token], name: str, span: Span, role: str = "") -> Claim:
        """`said` ends with the role's word. An animal keeps its kind in the value: "beagle named Rex"."""
        last = said[-1]
        word = last.text if last.word in self._classes.roles or not last.entry.noun else last.entry.noun
        pair = " ".join(token.word for token in said[-2:])
        role = role or self._classes.roles.get(pair) or self._role(last) or "pet"
        slot = self._vocabulary.slot(self._vocabulary.roles[role].slot)
        if slot.names:
            return Claim(
                owner,
                slot.name,
                name,
                span,
                names=True,
                detail=word.lower() if word.lower() != slot.name else "",
            )
        described = len(said) > 1 and said[-2].content and not said[-2].counts
        if described and not self._classes.has("padding", said[-2].word):
            word = f"{said[-2].text} {word}"
        return Claim(owner, slot.name, f"{word} named {name}", span)

    def _names(self, sentence: Sentence, index: int, sure: bool = False) -> Iterator[str]:
        """A list of names. After "called", any word is one."""
        for _ in range(_NAMES_IN_A_LIST):
            end = self._people.name_end(sentence, index)
            if end == index and sure and sentence.at(index).content:
                end += 1
            following = sentence.at(end)
            if end == index or following.word == "'s" or (following.content and following.shape == "word"):
                return
            if "trait" not in self._classes.of(sentence[index]):
                yield self._text[slice(*span_of(sentence[index:end]))]
            index, sure = end, False
            while sentence.at(index).word in _BETWEEN_NAMES or sentence.at(index).shape == "number":
                index += 1
            if index == end:
                return
