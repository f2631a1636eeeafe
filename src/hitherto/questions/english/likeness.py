"""How well the words of a question stand for a name that they do not spell.

Words may be added to a name, or left out of it. If both happen, one word has taken another's place, as in
"Ann Berry" for "Tom Berry", and the words alone are no ground for taking them to be the same.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, pairwise
from math import log
from typing import NamedTuple

from hitherto.questions.english.names import Names
from hitherto.questions.english.spellings import SLIGHT, key_word
from hitherto.questions.english.variants import PHRASES, are_variants, listed_variants, number_of
from hitherto.questions.english.words import COMMA, GRAMMAR, POSSESSIVE, Word

_TITLES = frozenset("mr mrs ms miss dr prof sir dame hon rt rev jr sr esq her his majesty".split())  # noqa: SIM905
# With one of these more or less, it is another post.
_RANKS = frozenset("deputy vice shadow assistant acting junior under".split())  # noqa: SIM905
# They may stand between two names as well as within one.
_JOINTS = frozenset({"and", "for", "in", "at", "to", POSSESSIVE})
_VARIANT, _ACRONYM, _INITIAL = 0.9, 0.85, 0.6
_RARE, _COMPARED = 200, 25
_NUMBERED = re.compile(r"(\D{2,}?)(\d+|i{2,3})")


class Said(NamedTuple):
    word: str
    capital: bool
    # Whether it is all in capitals, so that its letters may be initials.
    letters: bool
    # Whether a name must have it, since it can't be one more word of that name.
    needed: bool
    before_of: bool


class Likeness(NamedTuple):
    """The shares of the said words and of the name's words that are matched, by rarity."""

    said: float
    own: float
    swapped: bool

    @property
    def is_enough(self) -> bool:
        return not self.swapped and self.said >= (0.25 if self.own == 1 else 0.4)

    @property
    def quality(self) -> float:
        return 0.88 - 0.4 * (1 - self.said) - 0.4 * (1 - self.own)


def said_of(question: str, span: Sequence[Word], ordinary: Callable[[str], bool]) -> tuple[Said, ...]:
    said: list[Said] = []
    for place, word in enumerate(span):
        key, text = key_word(word.text), question[word.start : word.end]
        letters = text.isupper() and len(key) < 7 and not question.isupper()
        if key in _TITLES or key in (COMMA, POSSESSIVE) or (key in SLIGHT and not (letters and key == "a")):
            continue
        beside = [each.text for each in span[max(place - 1, 0) : place + 2]]
        titled = place > 1 and span[place - 2].text in _TITLES
        joint = not _JOINTS.isdisjoint(beside) and not titled
        # As in O'Neill and Ya'akov.
        capital = text[0].isupper() or (place > 0 and question[word.start - 1] in "'-")
        # The "CEO" of "Acme Holdings CEO" belongs to the question.
        asking = ordinary(key) and (not said or place == len(span) - 1)
        needed = joint or asking or key in _RANKS or not (capital or key[0].isdigit()) or key.isdigit()
        said.append(Said(key, capital, letters, needed, beside[-1] == "of"))
    return tuple(said)


class Likener:
    """Compares the words of one question with names."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self._holders: dict[str, set[str]] = {}

    def search(self, said: Sequence[Said]) -> dict[str, float]:
        """The entities with facts that the words may name, each with its quality."""
        names = self.names
        found = {
            entity: like.quality
            for entity in self._shortlist(said)
            if (like := self.compare(said, entity)) and like.is_enough
        }
        for key in names.spellings.with_initials(letters) if (letters := _acronym(said)) else ():
            found |= {entity: 0.75 for entity in names.spellings.bearers[key] if names.has_facts(entity)}
        return found

    def among(self, said: Sequence[Said], entities: Iterable[str]) -> Iterator[tuple[str, Likeness]]:
        """Those of a few entities that share a good part of their name with the words."""
        keys = set().union(*(self._holding(each.word) for each in said))
        for entity in entities:
            if not keys.isdisjoint(self.names.keys_of(entity)):
                like = self.compare(said, entity)
                if like and like.said >= 0.25:
                    yield entity, like

    def nearest(self, said: Sequence[Said]) -> str | None:
        """What may be suggested for a name that is not known."""
        found = ((self.compare(said, entity), entity) for entity in self._shortlist(said))
        near = [(like.quality, entity) for like, entity in found if like and min(like[:2]) >= 0.4]
        return max(near)[1] if near else None

    def compare(self, said: Sequence[Said], entity: str) -> Likeness | None:
        found = (self._aligned(said, key) for key in self.names.keys_of(entity))
        return max(filter(None, found), key=lambda like: (not like.swapped, like.quality), default=None)

    def _shortlist(self, said: Sequence[Said]) -> list[str]:
        holders = {each.word: self._holding(each.word) for each in said if len(each.word) > 1}
        keys = set().union(
            *(each for each in holders.values() if len(each) <= _RARE),
            *(one & other for one, other in combinations(holders.values(), 2)),
        )
        names, weights = self.names, Counter[str]()
        keys = {key for key in keys if any(map(names.has_facts, names.spellings.bearers[key]))}
        for word, having in holders.items():
            weights.update(dict.fromkeys(having & keys, self._weight(word)))
        best = sorted(keys, key=lambda key: (-weights[key], len(key), key))[:_COMPARED]
        return [entity for key in best for entity in names.spellings.bearers[key] if names.has_facts(entity)]

    def _holding(self, word: str) -> set[str]:
        if word not in self._holders:
            names = self.names
            akin = (other for other in names.spellings.opening_like(word) if are_variants(word, other))
            forms = {word, *listed_variants(word), *akin, *PHRASES.get(word, ())[1:]}
            forms.update(one for one, pair in PHRASES.items() if word == pair[1])
            self._holders[word] = set().union(*(names.spellings.with_word(form) for form in forms))
        return self._holders[word]

    def _weight(self, word: str) -> float:
        names = self.names
        rarity = 1 - log(1 + len(names.spellings.with_word(word))) / log(20 + len(names.spellings.bearers))
        return 0.2 if len(word) == 1 and word.isalpha() else min(0.8, max(0.25, rarity))

    def _aligned(self, said: Sequence[Said], key: str) -> Likeness | None:
        own = [word for word in key.split() if word not in SLIGHT and word not in _TITLES]
        ours, theirs = _matched(said, own)
        for form in SLIGHT.intersection(key.split()) - GRAMMAR:
            # "Football Club" for FC.
            if (at := _initials(said).find(form)) >= 0:
                ours = dict.fromkeys(range(at, at + len(form)), _ACRONYM) | ours
        extra = [each for place, each in enumerate(said) if place not in ours]
        missing = [word for place, word in enumerate(own) if place not in theirs]
        # "The Registrar of Acme" is not Acme.
        if max(ours.values(), default=0) < _VARIANT or (said[0].before_of and 0 not in ours and not missing):
            return None
        # With all of a name around it, a word is part of that name: "the Ohio state Senate".
        inner = range(min(ours) + 1, max(ours)) if not missing and len(own) > 2 else ()
        for place, each in enumerate(said):
            slight = place in inner and each.word.isalpha() and each.word not in _RANKS
            if each.needed and place not in ours and not slight:
                return None
        numbered = any(number_of(each.word) for each in extra) and any(map(number_of, missing))
        if numbered or not _RANKS.isdisjoint(missing):
            return None
        # One word with another beside it is as likely some other name: "Acme Robotics" is not Acme.
        # Two words before a name are most often someone's own.
        swapped = bool(extra) and (bool(missing) or len(own) < 2 or min(ours) > 1)
        return Likeness(self._share([each.word for each in said], ours), self._share(own, theirs), swapped)

    def _share(self, words: list[str], matched: dict[int, float]) -> float:
        weights = list(map(self._weight, words))
        return sum(weights[place] * strength for place, strength in matched.items()) / sum(weights)


def _matched(said: Sequence[Said], own: list[str]) -> tuple[dict[int, float], dict[int, float]]:
    """The strength with which each place is matched, in the said words and in the name."""
    ours: dict[int, float] = {}
    theirs: dict[int, float] = {}

    def join(places: range, others: range, strength: float) -> None:
        if ours.keys().isdisjoint(places) and theirs.keys().isdisjoint(others):
            ours.update(dict.fromkeys(places, strength))
            theirs.update(dict.fromkeys(others, strength))

    for strength, same in ((1, str.__eq__), (_VARIANT, are_variants)):
        for at, each in enumerate(said):
            for place, word in enumerate(own) if at not in ours else ():
                if place not in theirs and same(each.word, word):
                    join(range(at, at + 1), range(place, place + 1), strength)
    words = [each.word for each in said]
    for at, word in enumerate(words):
        for place in _places(PHRASES.get(word), own):
            join(range(at, at + 1), range(place, place + 2), _VARIANT)
    for place, word in enumerate(own):
        for at in _places(PHRASES.get(word), words):
            join(range(at, at + 2), range(place, place + 1), _VARIANT)
    if not ours:
        return ours, theirs
    initials = "".join(word[0] for word in own)
    spoken = _initials(said)
    for at, each in enumerate(said):
        for place in range(len(own)) if each.letters else ():
            if initials.startswith(each.word, place):
                strength = _ACRONYM if each.word[1:] else _INITIAL
                join(range(at, at + 1), range(place, place + len(each.word)), strength)
    # "A. B. Reyl" has one more initial than Ada Reyl.
    first = said[0].word
    if (
        len(said) == len(own) == len(first) == 2
        and said[0].letters
        and first not in PHRASES
        and first[0] == own[0][0]
    ):
        join(range(1), range(1), _INITIAL)
    for place, word in enumerate(own):
        for at in range(len(said)) if len(word) < 5 else ():
            if spoken.startswith(word, at):
                join(range(at, at + len(word)), range(place, place + 1), _ACRONYM if word[1:] else _INITIAL)
    return ours, theirs


def _places(pair: tuple[str, str] | None, words: list[str]) -> list[int]:
    return [place for place, each in enumerate(pairwise(words)) if each == pair] if pair else []


def _initials(said: Sequence[Said]) -> str:
    return "".join(each.word[0] if each.capital else " " for each in said)


def _acronym(said: Sequence[Said]) -> str:
    """The letters of "NHS", "WW2", "WWII" or "CES 2019", as the index of initials has them."""
    if not said or not said[0].letters or len(said) > 2:
        return ""
    if said[1:]:
        return said[0].word + number if (number := number_of(said[1].word)) else ""
    parts = _NUMBERED.fullmatch(said[0].word)
    return parts[1] + (number_of(parts[2]) or parts[2]) if parts else said[0].word
