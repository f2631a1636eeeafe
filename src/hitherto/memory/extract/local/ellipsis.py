"""Clauses with no subject: "and moved to Leeds", "Quit smoking in May", "Write me a letter"."""

from dataclasses import replace

from hitherto.memory.extract.local import words
from hitherto.memory.extract.local.classes import Classes
from hitherto.memory.extract.local.shapes import Clause
from hitherto.memory.extract.local.tokens import Sentence
from hitherto.memory.extract.local.verbs import Verb, after_adverbs, read_verb
from hitherto.memory.extract.local.words import listed

_RELATIVES = listed("who which that")
_CONTINUING = words.COORDINATORS | words.CONTRASTS | _RELATIVES | {",", ""}
_TAKING_GERUNDS = listed("like love enjoy hate prefer dislike adore include miss be go do")
_ORDERS_LIKE_PASTS = listed("put set let cut shut hit")


class Ellipses:
    def __init__(self, sentence: Sentence, classes: Classes) -> None:
        self._sentence = sentence
        self._classes = classes

    def read(self, start: int, link: str, last: Clause | None) -> Clause | None:
        """`last` is the clause before, if it has a verb."""
        index = after_adverbs(self._sentence, start)
        token = self._sentence.at(index)
        if token.word == "based":
            return Clause("elided", start, Verb("be", index))
        verb = read_verb(self._sentence, start)
        if not verb or token.word in ("like", "named", "called") or link in ("as", "/"):
            return None
        if verb.form == "past" and not verb.auxiliary and not self._is_past_verb(index, last):
            return None
        if verb.form == "ing" and (
            link == "since" or (link in ("before", "after") and last and last.verb.tense == "past")
        ):
            return Clause("elided", start, replace(verb, tense="past", progressive=False))
        if verb.form == "ing" and link in words.TIME_LINKS:
            return None
        if verb.form == "ing" and self._is_a_subject(verb):
            return None
        if last is None or link not in _CONTINUING:
            return self._opening(start, index, verb)
        return self._continuing(start, index, verb, link, last)

    def _continuing(self, start: int, index: int, verb: Verb, link: str, last: Clause) -> Clause | None:
        token = self._sentence[index]
        bare = verb.form == "base" and token.word == verb.lemma
        if link in _RELATIVES or verb.form == "past" or (verb.auxiliary and not bare):
            return Clause("elided", start, verb)
        if verb.form == "ing":
            listed_item = last.verb.lemma in _TAKING_GERUNDS and link in words.COORDINATORS
            follows = not link or last.verb.progressive or (not listed_item and self._has_complement(verb))
            return Clause("elided", start, self._sharing(last, verb, link)) if follows else None
        if token.entry.noun and not verb.auxiliary and not self._has_complement(verb):
            return None
        if bare and (last.shape == "command" or link not in words.COORDINATORS | {"but"}):
            return self._opening(start, index, verb)
        return Clause("elided", start, self._sharing(last, verb, link))

    def _sharing(self, last: Clause, verb: Verb, link: str) -> Verb:
        """A bare verb shares the auxiliaries before it: "I used to smoke and drink"."""
        helped = last.verb.modal or last.verb.phase or last.verb.tense != "past" or last.verb.negated
        if verb.form == "s" or verb.negated or (verb.form == "ing") != last.verb.progressive or not helped:
            return verb
        negated = last.verb.negated and link in ("or", "nor")
        return replace(
            last.verb,
            lemma=verb.lemma,
            end=verb.end,
            negated=negated,
            perfect=verb.form == "ing" and last.verb.perfect,
        )

    def _opening(self, start: int, index: int, verb: Verb) -> Clause | None:
        """A bare verb gives an order, unless it is one that tells of oneself: "Love jazz"."""
        token, has = self._sentence[index], self._classes.has
        if verb.form == "s" and token.entry.noun and not has("everyday", verb.lemma):
            return None
        if token.word in _ORDERS_LIKE_PASTS and self._sentence.at(index + 1).word != "out":
            dated = any(each.time for each in self._sentence[index : index + 10])
            return Clause("elided" if dated else "command", start, verb)
        if verb.form != "base" or token.word in words.MODALS or token.word == "am":
            return Clause("elided", start, verb)
        if token.word == "have" and (verb.perfect or self._sentence.at(verb.end).counts):
            return Clause("elided", start, verb)
        if has("of_oneself", verb.lemma) or (
            verb.negated and verb.lemma in ("eat", "drink", "smoke", "like")
        ):
            return Clause("elided", start, verb)
        noun = token.entry.noun and not verb.auxiliary and not has("order", verb.lemma)
        return None if noun and not self._has_complement(verb) else Clause("command", start, verb)

    def _is_a_subject(self, verb: Verb) -> bool:
        """Whether it is as "moving" is in "Moving to Rome would be a dream"."""
        for token in self._sentence[verb.end : verb.end + 8]:
            if token.shape == "mark" or token.word in words.LINKS | words.NOMINATIVES:
                return False
            if (token.word in words.AUXILIARIES and not token.time) or token.word in (
                "sounds",
                "seems",
                "feels",
            ):
                return True
        return False

    def _is_past_verb(self, index: int, last: Clause | None) -> bool:
        """Tell "and moved house" from "and baked beans"."""
        token, following = self._sentence[index], self._sentence.at(index + 1)
        if self._classes.of(token) & {"mood", "status", "former"} and not following.proper:
            return (
                last is None and token.word in ("retired", "divorced", "separated") and not following.content
            )
        if last is None or last.verb.tense == "past" or last.verb.perfect:
            return True
        return not following.content or following.proper or self._classes.has("everyday", token.entry.verb)

    def _has_complement(self, verb: Verb) -> bool:
        following = self._sentence.at(verb.end)
        if self._classes.has("everyday", verb.lemma):
            return following.shape not in ("", "mark") and following.word not in words.COORDINATORS
        return following.word in words.DETERMINERS | words.OBJECT_PRONOUNS
