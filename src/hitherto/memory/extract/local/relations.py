"""Who is what to whom: "my wife Ada", "Ada is my wife", "I have two sons, Al and Ben"."""

from collections.abc import Iterator
from typing import NamedTuple

from hitherto.memory.claims import SPEAKER, Mention, Span
from hitherto.memory.extract.local.classes import Classes
from hitherto.memory.extract.local.clauses import Clause, Subject
from hitherto.memory.extract.local.people import People
from hitherto.memory.extract.local.tokens import Sentence, span_of
from hitherto.memory.extract.local.verbs import after_adverbs
from hitherto.memory.extract.local.words import NUMBERS, listed

_BEFORE_NAME = listed(", ( : - — – named called him her it them")
_BETWEEN_NAMES = listed(", and & ( )")
_GETTING = listed("have get adopt welcome rescue buy")
_REACH = 8


class Relation(NamedTuple):
    """`name` is the `role` of `owner`. `words` is how the role was put: "beagle pup"."""

    owner: Mention
    role: str
    words: str
    name: str
    span: Span


class Relations:
    def __init__(self, people: People, classes: Classes, text: str) -> None:
        self._people = people
        self._classes = classes
        self._text = text

    def mentioned(self, sentence: Sentence, start: int, end: int) -> Iterator[Relation]:
        """Those that a mention takes for granted, as "my wife Ada" does even in a question."""
        index = start
        while index < end:
            found = self._people.read(sentence, index) or self._people.owner(sentence, index)
            if found and found[0].role and found[0].name and (span := found[0].span):
                mention = found[0]
                said = [t for t in sentence[index : found[1]] if t.content and t.text not in mention.name]
                words = " ".join(token.text for token in said[-2:])
                yield Relation(mention.owner or SPEAKER, mention.role, words, mention.name, span)
                if sentence.at(found[1]).word == "and" and said and said[-1].word not in self._classes.roles:
                    for name in self._names(sentence, found[1] + 1):
                        yield Relation(mention.owner or SPEAKER, mention.role, words, name, span)
            index = max(index + 1, found[1] if found and found[0].role else 0)

    def stated(self, sentence: Sentence, clause: Clause, subject: Subject) -> Iterator[Relation]:
        span, verb = span_of(sentence[clause.start : clause.end]), clause.verb
        index = after_adverbs(sentence, verb.end)
        named = subject.owner if [token.entry.noun for token in subject.thing] == ["name"] else subject.person
        if verb.lemma == "be" and named and named.role and not named.name and clause.shape == "full":
            naming = sentence.at(index).word in ("called", "named")
            for name in self._names(sentence, index + naming, sure=naming or not subject.person):
                said = (
                    named.words.removeprefix("My ")
                    .removeprefix("my ")
                    .removeprefix("Our ")
                    .removeprefix("our ")
                )
                yield Relation(named.owner or SPEAKER, named.role, said, name, span)
        elif verb.lemma == "be" and subject.person and subject.person.form == "name":
            found = self._people.read(sentence, index)
            if found and found[0].role and not found[0].name and sentence[index].word != "the":
                words = sentence[found[1] - 1].text
                yield Relation(found[0].owner or SPEAKER, found[0].role, words, subject.person.name, span)
        elif verb.lemma in _GETTING and subject.person:
            yield from self._had(sentence, clause, subject.person)

    def _had(self, sentence: Sentence, clause: Clause, owner: Mention) -> Iterator[Relation]:
        for index in range(clause.verb.end, clause.end):
            token = sentence[index]
            role = self._classes.roles.get(token.word) or self._classes.roles.get(token.entry.noun)
            if not role or "role" in self._classes.of(sentence.at(index + 1)):
                continue
            start = after_adverbs(sentence, index + 1)
            while sentence.at(start).word in _BEFORE_NAME or len(sentence.at(start).word) == 1:
                start += 1
            previous = sentence[index - 1]
            kind = previous.content and previous.word not in NUMBERS and previous.shape == "word"
            noun = token.entry.noun if token.word not in self._classes.roles else token.text
            words = f"{previous.text} {noun}" if kind and index > clause.verb.end else noun
            for name in self._names(sentence, start, sure=sentence[start - 1].word in ("named", "called")):
                end = self._text.index(name, token.end) + len(name)
                yield Relation(owner, role, words, name, Span(sentence[clause.start].start, end))

    def _names(self, sentence: Sentence, index: int, sure: bool = False) -> Iterator[str]:
        """A list of names. After "called", any word is one."""
        for _ in range(_REACH):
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
