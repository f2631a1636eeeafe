"""Clauses that start with a subject: "I live", "my sister Ada has moved", "the new place is"."""

from hitherto.memory.claims import SPEAKER, Mention
from hitherto.memory.extract.local import words
from hitherto.memory.extract.local.classes import Classes
from hitherto.memory.extract.local.people import People
from hitherto.memory.extract.local.shapes import Clause, Subject
from hitherto.memory.extract.local.tokens import Sentence
from hitherto.memory.extract.local.verbs import Verb, read_verb
from hitherto.memory.extract.local.words import listed
from hitherto.memory.vocabulary.patterns import PREPOSITIONS

THINGS = listed("it this that there you they these those") | words.INDEFINITES

_SUBJECT_WORDS = 7
_INSIDE_A_SUBJECT = listed("of 's here at with in to for from the all")


class Subjects:
    def __init__(self, sentence: Sentence, people: People, classes: Classes) -> None:
        self._sentence = sentence
        self._people = people
        self._classes = classes

    def read(self, index: int, *, listing: bool) -> Clause | None:
        """The clause whose subject starts there. After a comma or "and", a list may be going on instead."""
        return self._person(index, listing) or self._pronoun(index) or self._thing(index, listing)

    def _person(self, index: int, listing: bool) -> Clause | None:
        sentence = self._sentence
        found = self._people.read(sentence, index)
        if not found or sentence[index].word in ("him", "her", "us"):
            return None
        person, end = self._with_speaker(*found)
        verb = read_verb(sentence, end)
        if verb and sentence[end - 1].word in words.NOMINATIVES:
            return Clause("full", index, verb, Subject(person))
        if not verb or verb.form == "ing" or not self._agrees(verb, person, listing):
            return None
        thing = [token for token in sentence[index:end] if token.content and person is not SPEAKER]
        named = [token for token in thing if token.text in person.name.split()]
        return Clause("full", index, verb, Subject(person, named or thing))

    def _with_speaker(self, person: Mention, end: int) -> tuple[Mention, int]:
        """Read "Ada and I" and "me and Ada" as the speaker."""
        other = self._people.read(self._sentence, end + 1) if self._sentence.at(end).word == "and" else None
        return (SPEAKER, other[1]) if other and SPEAKER in (person, other[0]) else (person, end)

    def _agrees(self, verb: Verb, person: Mention, listing: bool) -> bool:
        if verb.auxiliary:
            return True
        if verb.form == "base":
            return person is SPEAKER or (person.form == "role" and person.words.endswith(("s", "children")))
        return not (
            listing and person.form == "name" and verb.form == "s" and verb.end == len(self._sentence)
        )

    def _pronoun(self, index: int) -> Clause | None:
        token = self._sentence.at(index)
        verb = read_verb(self._sentence, index + 1) if token.word in THINGS else None
        if not verb or verb.form == "ing":
            return None
        # "That" and "this" may be determiners, as in "this work".
        sure = verb.auxiliary or verb.form == "s" or token.word not in words.DETERMINERS
        return Clause("full", index, verb, Subject(thing=[token])) if sure else None

    def _thing(self, index: int, listing: bool) -> Clause | None:
        """Many nouns are verbs too, so an auxiliary anywhere in reach beats an earlier doubtful verb."""
        sentence = self._sentence
        determined = sentence.at(index).word in words.DETERMINERS
        owner, start = self._people.owner(sentence, index) or (None, index + determined)
        bare = start == index
        if bare and self._is_verb(index):
            return None
        doubtful = None
        for end in range(start + 1, start + _SUBJECT_WORDS + 1):
            last = sentence.at(end - 1)
            if not last.content and (end == start + 1 or last.word not in _INSIDE_A_SUBJECT):
                break
            verb = read_verb(sentence, end) if last.content or last.word == "here" else None
            if verb is None:
                continue
            clause = Clause("full", index, verb, Subject(None, sentence[start:end], owner))
            if verb.auxiliary and verb.lemma and sentence.at(end + 1).word not in words.NOMINATIVES:
                return clause
            if not (bare and listing) and self._is_finite(verb, end):
                doubtful = doubtful or clause
        return doubtful

    def _is_finite(self, verb: Verb, index: int) -> bool:
        noun = self._sentence[index - 1]
        if verb.lemma in ("name", "call"):  # "a cat called Luna"
            return False
        if verb.form == "base":
            plural = noun.entry.noun not in ("", noun.word)
            return plural and any(self._classes.has(name, verb.lemma) for name in ("reporting", "everyday"))
        return verb.form == "past" or (verb.form == "s" and verb.end < len(self._sentence))

    def _is_verb(self, index: int) -> bool:
        token, following = self._sentence.at(index), self._sentence.at(index + 1)
        if token.entry.form == "past":
            return not token.entry.adjective or not following.content or following.proper
        takes = following.word in words.DETERMINERS | words.OBJECT_PRONOUNS | PREPOSITIONS
        return token.entry.form in ("base", "ing") and takes and token.word != "last"
