"""Cut a sentence into clauses, each with its subject, its verb group and what follows the verb.

A clause starts where a subject and a verb follow a link ("and", "because", a comma), or at "I", "we",
"he" or "she" wherever they stand. Each attempt looks only a few words ahead.
"""

from hitherto.memory.extract.local import words
from hitherto.memory.extract.local.classes import Classes
from hitherto.memory.extract.local.ellipsis import Ellipses
from hitherto.memory.extract.local.people import People
from hitherto.memory.extract.local.shapes import Clause, Subject
from hitherto.memory.extract.local.subjects import THINGS, Subjects
from hitherto.memory.extract.local.tokens import Sentence
from hitherto.memory.extract.local.verbs import Verb, after_adverbs, read_verb
from hitherto.memory.extract.local.words import listed
from hitherto.memory.vocabulary.patterns import PREPOSITIONS

_LISTING = words.COORDINATORS | {",", "/"}
_SUBORDINATING = words.REASONS | words.TIME_LINKS | words.QUESTION_WORDS | {"that", "/", "&"}
_RESTARTS = listed("now still only just currently originally")
_GIVING_A_REASON = listed("now given seeing")
_REDUCED_RELATIVES = listed("based living working studying majoring teaching doing")


class Clauses:
    def __init__(self, sentence: Sentence, people: People, classes: Classes) -> None:
        self._sentence = sentence
        self._classes = classes
        self._subjects = Subjects(sentence, people, classes)
        self._ellipses = Ellipses(sentence, classes)
        self._found: list[Clause] = []

    def read(self) -> list[Clause]:
        index = 0
        while index < len(self._sentence):
            link, start = self._link(index)
            clause = self._clause(link, start) if link is not None else None
            if clause is None and not self._found:
                clause = _fragment(start)
            if clause is None:
                index = max(index + 1, start)
                continue
            clause.link = link or ""
            clause.fronted = self._close(index, clause.link) + self._sentence[index : clause.start]
            self._found.append(clause)
            index = max(index + 1, clause.verb.end)
        self._close(len(self._sentence), ".")
        return self._found

    def _close(self, end: int, link: str) -> Sentence:
        """End the last clause. Return its words if they only lead into the next: "In May, I moved"."""
        fronted = Sentence()
        if self._found:
            last = self._found[-1]
            last.end = end
            while last.end > last.verb.end and self._sentence[last.end - 1].shape == "mark":
                last.end -= 1
            if (
                last.shape == "fragment"
                and link in ("", ",", ":")
                and not self._sentence.at(last.start).content
            ):
                fronted += last.fronted + self._sentence[last.start : last.end]
                if last.end == last.start or (not link and last.link != "as"):
                    self._found.pop()
        return fronted

    def _link(self, index: int) -> tuple[str | None, int]:
        """The link at `index`, if a clause may start there, and where its subject would be."""
        sentence, link, start = self._sentence, None, index
        while (token := sentence.at(start)).shape == "mark" or self._is_link(start):
            if token.word == "that" and sentence.at(start - 1).word in _GIVING_A_REASON:
                link = "because"
            elif link is None or link in _LISTING or (token.shape == "word" and link not in words.CONDITIONS):
                link = token.word
            start += 1
            if self._is_link(after := after_adverbs(sentence, start)):
                start = after
        if link is None and (index == 0 or self._starts_unlinked(index)):
            link = ""
        return link, start

    def _is_link(self, index: int) -> bool:
        previous, token, following = map(self._sentence.at, (index - 1, index, index + 1))
        if token.word == "that":
            return previous.shape == "word" and previous.word not in words.LINKS
        if token.word == "so" and (previous.word in words.BE or previous.entry.adverb) and following.content:
            return False
        return token.word in words.LINKS and not token.time and not token.content

    def _starts_unlinked(self, index: int) -> bool:
        token, previous, last = self._sentence[index], self._sentence[index - 1], self._found[-1]
        if token.word in words.NOMINATIVES or (token.word in words.FILLERS and previous.content):
            return previous.word not in words.AUXILIARIES or index == last.verb.end
        if last.shape == "fragment" and not previous.content:
            return previous.word not in PREPOSITIONS | words.DETERMINERS | {"'s"}
        if self._classes.has("reporting", last.verb.lemma) and index <= last.verb.end + 1:
            return token.word not in words.OBJECT_PRONOUNS or token.word == "it"
        if token.word in _REDUCED_RELATIVES:  # "I'm a vet living in Leeds"
            return last.verb.lemma == "be" and index > last.verb.end and previous.content
        return token.word == "my" and previous.content and index > last.verb.end and not previous.entry.verb

    def _clause(self, link: str, start: int) -> Clause | None:
        index = after_adverbs(self._sentence, start)
        if question := self._inverted(index):
            return question
        if clause := self._subjects.read(index, listing=link in _LISTING):
            return clause
        after_break = not self._found or self._sentence.at(start - 2).shape == "mark"
        if link in words.QUESTION_WORDS and after_break and not (link in ("who", "which") and self._found):
            return Clause("question", start, Verb("", start))
        last = next((each for each in reversed(self._found[-2:]) if each.shape != "fragment"), None)
        return self._ellipses.read(start, link, last) or self._restart(link, start)

    def _inverted(self, index: int) -> Clause | None:
        """A question starts with an auxiliary and then its subject."""
        token, following = (
            self._sentence.at(index),
            self._sentence.at(after_adverbs(self._sentence, index + 1)),
        )
        if token.word not in words.AUXILIARIES or following.word not in words.NOMINATIVES | THINGS | {"my"}:
            return None
        if following.word in ("my", "it", "this", "that") and token.word in words.HAVE | {"am", "did"}:
            return None
        verb = read_verb(self._sentence, index + 2) or Verb(token.entry.verb, index + 2)
        return Clause("question", index, verb, Subject(thing=[following]))

    def _restart(self, link: str, start: int) -> Clause | None:
        """A piece with no verb stands alone after a break, and otherwise belongs to the clause before."""
        if not link or link in _SUBORDINATING:
            return None
        if link in _LISTING and self._found and self._found[-1].shape != "fragment":
            ahead = [token.word for token in self._sentence[start : start + 4]]
            if not (
                _RESTARTS.intersection(ahead[:1])
                or (link == "," and ("now" in ahead or ahead[:2] == ["no", "more"]))
            ):
                return None
        return _fragment(start)


def _fragment(start: int) -> Clause:
    return Clause("fragment", start, Verb("be", start))
