"""Cut a sentence into clauses, each with its subject, its verb group and what follows the verb.

A clause starts where a subject and a verb follow a link ("and", "because", a comma), or at "I", "we",
"he" or "she" wherever they stand. Each attempt looks only a few words ahead.
"""

from dataclasses import dataclass, field, replace
from typing import Literal

from hitherto.memory.claims import SPEAKER, Mention
from hitherto.memory.extract.local import words
from hitherto.memory.extract.local.classes import Classes
from hitherto.memory.extract.local.people import People
from hitherto.memory.extract.local.tokens import Sentence, Token
from hitherto.memory.extract.local.verbs import Verb, after_adverbs, read_verb
from hitherto.memory.extract.local.words import listed
from hitherto.memory.vocabulary.patterns import PREPOSITIONS

_SUBJECT_WORDS = 7
_LISTING = words.COORDINATORS | {",", "/"}
_THINGS = listed("it this that there you they these those") | words.INDEFINITES
_RESTARTS = listed("now still only just not no")

Shape = Literal["full", "elided", "fragment", "question", "command"]


@dataclass(slots=True)
class Subject:
    """A person, or a thing and perhaps its owner. A name may be either."""

    person: Mention | None = None
    thing: list[Token] = field(default_factory=list)
    owner: Mention | None = None


@dataclass(slots=True)
class Clause:
    """`start` and `end` index the sentence. `fronted` holds the words before the subject."""

    shape: Shape
    start: int
    subject: Subject
    verb: Verb
    link: str = ""
    end: int = 0
    fronted: list[Token] = field(default_factory=list)


class Clauses:
    def __init__(self, sentence: Sentence, people: People, classes: Classes) -> None:
        self._sentence = sentence
        self._people = people
        self._classes = classes
        self._found: list[Clause] = []

    def read(self) -> list[Clause]:
        sentence, index = self._sentence, 0
        while index < len(sentence):
            link, start = self._link(index)
            clause = self._clause(link, start) if link is not None else None
            if clause is None and not self._found:
                clause = self._fragment(start)
            if clause is None:
                index = max(index + 1, start)
                continue
            clause.link = link or ""
            self._close(index, clause)
            index = max(index + 1, clause.verb.end)
        self._close(len(sentence), None)
        return self._found

    def _close(self, end: int, following: Clause | None) -> None:
        if self._found:
            last = self._found[-1]
            last.end = end
            while last.end > last.verb.end and self._sentence[last.end - 1].shape == "mark":
                last.end -= 1
            if following and last.shape == "fragment" and not self._sentence.at(last.start).content:
                following.fronted = self._sentence[last.start : last.end]
            if following and last.shape == "fragment" and last.end == last.start:
                self._found.pop()
        if following:
            following.fronted += self._sentence[end : following.start]
            self._found.append(following)

    def _link(self, index: int) -> tuple[str | None, int]:
        """The link at `index`, if a clause may start there, and where its subject would be."""
        sentence, link, start = self._sentence, None, index
        while (token := sentence.at(start)).shape == "mark" or self._is_link(start):
            if link is None or link in _LISTING or (token.shape == "word" and link not in words.CONDITIONS):
                link = (
                    "because"
                    if token.word == "that" and sentence.at(start - 1).word in _GIVEN
                    else token.word
                )
            start += 1
            if self._is_link(after := after_adverbs(sentence, start)):
                start = after
        if link is None and (index == 0 or self._starts_unlinked(index)):
            link = ""
        return link, start

    def _is_link(self, index: int) -> bool:
        token, following = self._sentence.at(index), self._sentence.at(index + 1)
        if token.word == "that":
            return index > 0 and (self._sentence[index - 1].shape == "word" or not following.entry.verb)
        return token.word in words.LINKS and not token.time and not token.content

    def _starts_unlinked(self, index: int) -> bool:
        token, last = self._sentence[index], self._found[-1]
        previous = self._sentence[index - 1]
        if token.word in words.NOMINATIVES or (token.word in words.FILLERS and previous.content):
            return previous.word not in words.AUXILIARIES or index == last.verb.end
        if last.shape == "fragment" and not previous.content and previous.word not in PREPOSITIONS:
            return previous.word not in words.DETERMINERS and previous.word != "'s"
        if self._classes.has("reporting", last.verb.lemma) and index <= last.verb.end + 1:
            return token.word not in words.OBJECT_PRONOUNS or token.word == "it"
        return (token.word == "my" and previous.content) or self._is_reduced_relative(index)

    def _is_reduced_relative(self, index: int) -> bool:
        """Whether it is "living" in "I'm a vet living in Leeds"."""
        token, last = self._sentence[index], self._found[-1]
        verbal = token.word == "based" or (
            token.entry.form == "ing" and token.entry.verb in ("live", "work", "study")
        )
        return (
            verbal and last.verb.lemma == "be" and index > last.verb.end and self._sentence[index - 1].content
        )

    def _clause(self, link: str, start: int) -> Clause | None:
        sentence = self._sentence
        index = after_adverbs(sentence, start)
        token, following = sentence.at(index), sentence.at(after_adverbs(sentence, index + 1))
        asks = link in words.QUESTION_WORDS and (not self._found or sentence.at(start - 2).shape == "mark")
        inverted = token.word in words.AUXILIARIES and (
            following.word in words.NOMINATIVES | _THINGS or (following.word == "my" and token.word != "am")
        )
        if inverted and not (token.word in words.HAVE and following.word in ("my", "it", "this", "that")):
            verb = read_verb(sentence, index + 2) or Verb(token.entry.verb, index + 2)
            return Clause("question", index, Subject(thing=[following]), verb)
        clause = self._full(link, index) or self._subjectless(link, start)
        if (
            asks
            and not (clause and clause.shape == "full")
            and not (link in ("who", "which") and self._found)
        ):
            return Clause("question", start, Subject(), Verb("", start))
        return clause or self._restart(link, start)

    def _full(self, link: str, index: int) -> Clause | None:
        sentence, token = self._sentence, self._sentence.at(index)
        if found := self._people.read(sentence, index):
            person, end = self._with_speaker(*found)
            verb = read_verb(sentence, end)
            pronoun = sentence[end - 1].word in words.NOMINATIVES
            if verb and (pronoun or self._agrees(verb, person, link)) and token.word not in ("him", "us"):
                return Clause("full", index, Subject(person, [] if pronoun else sentence[index:end]), verb)
        if token.word in _THINGS and (verb := read_verb(sentence, index + 1)):
            if verb.form != "ing" and (
                verb.auxiliary or token.word not in words.DETERMINERS or verb.form == "s"
            ):
                return Clause("full", index, Subject(thing=[token]), verb)
        return self._about_a_thing(link, index)

    def _with_speaker(self, person: Mention, end: int) -> tuple[Mention, int]:
        """Read "Ada and I" and "me and Ada" as the speaker."""
        other = self._people.read(self._sentence, end + 1) if self._sentence.at(end).word == "and" else None
        if other and SPEAKER in (person, other[0]):
            return SPEAKER, other[1]
        return person, end

    def _agrees(self, verb: Verb, person: Mention, link: str) -> bool:
        if verb.form == "base" and not verb.auxiliary:
            return person is SPEAKER or (person.form == "role" and person.words.endswith(("s", "children")))
        return verb.form != "ing" and (
            verb.auxiliary or person.form != "name" or verb.end < len(self._sentence) or not link
        )

    def _about_a_thing(self, link: str, index: int) -> Clause | None:
        sentence = self._sentence
        determined = sentence.at(index).word in words.DETERMINERS
        owner, start = self._people.owner(sentence, index) or (None, index + determined)
        if not (owner or determined) and self._leads_with_verb(index):
            return None
        candidate = None
        for end in range(start + 1, start + _SUBJECT_WORDS + 1):
            last = sentence.at(end - 1)
            if not (
                last.content or (end > start + 1 and (last.word in ("of", "'s") or last.word in _IN_SUBJECT))
            ):
                break
            verb = read_verb(sentence, end) if last.content else None
            if verb and verb.auxiliary:
                return Clause("full", index, Subject(None, sentence[start:end], owner), verb)
            if (
                verb
                and not candidate
                and verb.form in ("past", "s")
                and (start > index or link not in _LISTING)
            ):
                complete = verb.form == "past" or verb.end < len(sentence)
                candidate = (
                    Clause("full", index, Subject(None, sentence[start:end], owner), verb)
                    if complete
                    else None
                )
        return candidate

    def _leads_with_verb(self, index: int) -> bool:
        token, following = self._sentence.at(index), self._sentence.at(index + 1)
        if token.entry.form == "past":
            return not token.entry.adjective or not following.content or following.proper
        return token.entry.form in ("base", "ing") and following.word in words.DETERMINERS | PREPOSITIONS

    def _subjectless(self, link: str, start: int) -> Clause | None:
        """A verb whose subject is that of the clause before, or the speaker, or the one addressed."""
        sentence = self._sentence
        index = after_adverbs(sentence, start)
        if sentence.at(index).word == "based":
            return Clause("elided", index, Subject(), Verb("be", index))
        verb = read_verb(sentence, start)
        if not verb or sentence[index].word in ("like", "named", "called") or link in ("as", "/"):
            return None
        last = next((clause for clause in reversed(self._found[-2:]) if clause.shape != "fragment"), None)
        if verb.form == "past" and not verb.auxiliary and not self._is_past_verb(index, last):
            return None
        if last is None or link not in _LISTING | words.CONTRASTS | words.QUESTION_WORDS | {"that", ""}:
            if link in words.TIME_LINKS | words.REASONS and verb.form == "ing":
                return Clause("elided", index, Subject(), replace(verb, tense="past", progressive=False))
            return self._opening(index, verb)
        if verb.auxiliary or verb.form == "past" or link in ("who", "which", "that", ""):
            return (
                Clause("elided", index, Subject(), verb)
                if link or verb.form != "base"
                else self._opening(index, verb)
            )
        if verb.form == "ing":
            follows = last.verb.progressive or (
                last.verb.lemma not in _TAKING_GERUNDS and self._has_complement(verb)
            )
            return Clause("elided", index, Subject(), self._continuing(last, verb)) if follows else None
        if sentence[index].entry.noun and not self._has_complement(verb):
            return None
        if last.shape == "command" or (verb.form == "base" and link not in words.COORDINATORS | {"but"}):
            return self._opening(index, verb)
        return Clause("elided", index, Subject(), self._continuing(last, verb))

    def _is_past_verb(self, index: int, last: Clause | None) -> bool:
        """Tell "and moved house" from "and baked beans"."""
        following = self._sentence.at(index + 1)
        if last is None or last.verb.tense == "past" or last.verb.perfect:
            return True
        return (
            not following.content
            or following.proper
            or self._classes.has("everyday", self._sentence[index].entry.verb)
        )

    def _has_complement(self, verb: Verb) -> bool:
        following = self._sentence.at(verb.end)
        if self._classes.has("everyday", verb.lemma):
            return following.shape not in ("", "mark") and following.word not in words.COORDINATORS
        return following.word in words.DETERMINERS | words.OBJECT_PRONOUNS

    def _continuing(self, last: Clause, verb: Verb) -> Verb:
        """A bare verb shares the auxiliaries before it: "I used to smoke and drink"."""
        if verb.form == "s" or verb.negated or (verb.form == "ing") != last.verb.progressive:
            return verb
        negated = last.verb.negated and self._sentence.at(verb.end - 2).word in ("or", "nor")
        return replace(last.verb, lemma=verb.lemma, end=verb.end, negated=negated)

    def _opening(self, index: int, verb: Verb) -> Clause | None:
        """With no subject, a bare verb gives an order, unless it tells of oneself: "Love jazz"."""
        token = self._sentence[index]
        if verb.form == "s" and token.entry.noun and not self._classes.has("everyday", verb.lemma):
            return None
        if verb.form != "base" or token.word in words.MODALS or token.word in ("am", "have"):
            return Clause("elided", index, Subject(), verb)
        if self._classes.has("of_oneself", verb.lemma) or (verb.negated and verb.lemma in ("eat", "drink")):
            return Clause("elided", index, Subject(), verb)
        noun = token.entry.noun and not verb.auxiliary and not self._classes.has("order", verb.lemma)
        return None if noun and not self._has_complement(verb) else Clause("command", index, Subject(), verb)

    def _restart(self, link: str, start: int) -> Clause | None:
        """A piece with no verb stands alone after a break, and otherwise belongs to the clause before."""
        if not link or link in words.REASONS | words.TIME_LINKS | words.QUESTION_WORDS | {"that", "/", "&"}:
            return None
        if link in _LISTING and self._found and self._found[-1].shape != "fragment":
            ahead = self._sentence[start : start + 4]
            if not (ahead and ahead[0].word in _RESTARTS - {"not", "no"}) and not self._marked(ahead, link):
                return None
        return self._fragment(start)

    def _marked(self, ahead: list[Token], link: str) -> bool:
        return link == "," and any(token.word in ("now", "here") for token in ahead)

    def _fragment(self, start: int) -> Clause:
        return Clause("fragment", start, Subject(), Verb("be", start))


_GIVEN = listed("now given seeing")
_IN_SUBJECT = listed("here at in to for the all")
_TAKING_GERUNDS = listed("like love enjoy hate prefer dislike adore include miss be go do")
