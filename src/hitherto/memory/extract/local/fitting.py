"""Whether one phrase of a clause has the shape that a pattern asks for, and which words it then gives."""

from collections.abc import Sequence
from itertools import pairwise

from hitherto.memory.extract.local import words
from hitherto.memory.extract.local.classes import Classes
from hitherto.memory.extract.local.phrases import Phrase
from hitherto.memory.extract.local.tokens import Token
from hitherto.memory.vocabulary import patterns
from hitherto.memory.vocabulary.patterns import SHAPES, Choice

VALUE_WORDS = 8

_STANDING_IN = words.listed("it that them there")


class Fitter:
    def __init__(self, classes: Classes) -> None:
        self._classes = classes

    def fit(
        self, shape: patterns.Phrase, phrase: Phrase, behind: Sequence[Token], said: set[str]
    ) -> list[Token] | None:
        """The words captured, which are none if the shape captures nothing. None if it does not fit."""
        given = self._between(shape, phrase)
        if given is None or not shape.gives:
            return None if given is None else []
        if shape.gives == "who":
            return given or None
        counted = len(given) == 1 and given[0].counts and "<frequency>" in said
        if shape.gives == "value" and len(given) == 1 and (given[0].word in _STANDING_IN or counted):
            given = self._meant(shape, given[0], list(behind)) or given
        return given if self._is_wanted(shape, phrase, given) else None

    def _between(self, shape: patterns.Phrase, phrase: Phrase) -> list[Token] | None:
        """What lies between the shape's own words, if the phrase has them all."""
        tokens, start, end = phrase.tokens, 0, len(phrase.tokens)
        for choice in shape.before:
            places = [index for index in range(start, end) if self._is_at(choice, tokens, index)]
            if places:
                start = places[0 if shape.gives else -1] + 1
            elif start or phrase.determiner.word not in choice:
                return None
        for choice in reversed(shape.after):
            end = next((index for index in range(start, end) if self._is_at(choice, tokens, index)), -1)
            if end < 0:
                return None
        # The words asked for must end the phrase: "a job interview" is no job.
        rest = tokens[end + len(shape.after) :] if shape.after else tokens[start:]
        goes_on = rest and rest[0].content and rest[0].entry.noun and not rest[0].proper
        return None if goes_on and (shape.after or (shape.before and not shape.gives)) else tokens[start:end]

    def _is_at(self, choice: Choice, tokens: list[Token], index: int) -> bool:
        token = tokens[index]
        if token.word in choice or token.entry.noun in choice:
            return True
        return any(f"<{name}>" in choice for name in self._classes.ending_at(tokens, index + 1))

    def _meant(self, shape: patterns.Phrase, token: Token, behind: list[Token]) -> list[Token] | None:
        """What "it", "there" or a count with no noun stands for: the last thing of the wanted class."""
        wanted = set(shape.wanted) - SHAPES
        for end in range(len(behind), 0, -1):
            start = end - 1
            while start and behind[start].capital and behind[start - 1].capital:
                start -= 1
            placed = start and behind[start].capital and behind[start - 1].word in ("in", "near", "to")
            kinds = self._classes.of(behind[end - 1])
            if (wanted & kinds and "generic" not in kinds) or (
                token.word == "there" and placed and "place" in wanted
            ):
                while end < len(behind) and behind[end].capital:
                    end += 1
                return behind[start:end]
        return None

    def _is_wanted(self, shape: patterns.Phrase, phrase: Phrase, tokens: list[Token]) -> bool:
        if not 0 < len(tokens) <= VALUE_WORDS or not any(
            each.content or each.time or each.counts for each in tokens
        ):
            return False
        if any(two.word == "'s" and "role" in self._classes.of(one) for one, two in pairwise(tokens[:-1])):
            return False  # "my sister's car" is hers
        kinds = self._classes.of_head(tokens) | _shapes(phrase, tokens)
        # A name that only ends in a role, as "Warner Brothers" does, is no one's relative.
        titled = tokens[0].capital and tokens[-1].capital and "role" not in self._classes.of(tokens[0])
        if not (kinds - {"role"} if titled else kinds).isdisjoint(shape.unwanted):
            return False
        if shape.wanted:
            return not kinds.isdisjoint(shape.wanted)
        pronoun = any(
            token.word in words.PRONOUNS and not token.content and not token.counts for token in tokens
        )
        vague = "vague" in kinds and shape.gives == "value" and ("gerund" not in kinds or len(tokens) < 3)
        return "proper" in kinds or not (pronoun or vague)


def is_action(phrase: Phrase) -> bool:
    """Whether it is surely a verb, as in "to buy milk", and not a noun, as in "to work"."""
    first = phrase.tokens[0]
    bare = not phrase.determiner.word and not first.capital
    return bare and first.word == first.entry.verb and (len(phrase.tokens) > 1 or not first.entry.noun)


def _shapes(phrase: Phrase, tokens: list[Token]) -> set[str]:
    first, bare = tokens[0], not phrase.determiner.word
    proper = tokens[-1].proper or first.capital or (first.proper and len(tokens) < 3)
    tests = {
        "proper": proper,
        "person": bare
        and len(tokens) <= 3
        and all(token.proper for token in tokens)
        and not (first.text.islower() and first.word.endswith("s")),
        "capitalised": bare and len(tokens) <= 3 and first.capital and all(token.proper for token in tokens),
        "name": tokens[-1].proper or (first.capital and tokens[-1].counts),
        "number": all(token.counts for token in tokens),
        "figure": any(not token.word.isalpha() for token in tokens),
        "adjective": bare
        and len(tokens) == 1
        and first.entry.adjective
        and first.entry.form not in ("past", "ing"),
        "date": bool(first.time),
        "gerund": bare and first.entry.form == "ing",
        "action": bare and first.word == first.entry.verb and not first.capital,
    }
    return {name for name, passed in tests.items() if passed} | ({first.shape} - {"number"})
