"""Finds the ways to cut a question into names, times and other words."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from heapq import nlargest, nsmallest
from typing import NamedTuple, TypeAlias

from hitherto.questions.english.moments import Moment
from hitherto.questions.english.names import Names, key_word
from hitherto.questions.english.words import COMMA, GRAMMAR, POSSESSIVE, SELF, Word

USER = "user"
_LONGEST_NAME = 24
_CUTS = 8
CANDIDATES = 30
# They may be left out of a name, or added to it, and it is still the same name.
_SLIGHT = frozenset(
    "the of and for in at to de a an fc afc cf sc ltd inc corp plc llc llp gmbh ag sa co".split()  # noqa: SIM905
)


class Candidate(NamedTuple):
    entity: str
    # 1 for the whole name, less for a part of it or a misspelling.
    quality: float
    # Whether the words differ from the name, and are not merely fewer.
    guessed: bool = False


@dataclass(frozen=True, slots=True)
class Mention:
    text: str
    start: int
    end: int
    candidates: tuple[Candidate, ...]
    # Whether there were more candidates than are kept.
    cut: bool = False


Item: TypeAlias = Word | Mention | Moment


class Cut(NamedTuple):
    """`score` is for the names' lengths. `rank` adds their quality and the words left over."""

    rank: float
    score: float
    items: tuple[Item, ...]


class Cutter:
    def __init__(
        self, question: str, words: list[Word], names: Names, ordinary: Callable[[str], bool]
    ) -> None:
        """`ordinary` says whether a word may be speaking of a relation."""
        self._question, self._words, self._names, self._ordinary = question, words, names, ordinary
        self._cased = any(word.proper for word in words)
        self._holders: dict[tuple[str, bool], set[str]] = {}

    def cuts(self, moments: list[Moment], *, respell: bool) -> list[Cut]:
        """The likeliest cuts, the best first."""
        words = self._words
        best: list[list[Cut]] = [[Cut(0, 0, ())], *([] for _ in words)]
        for place in range(len(words)):
            ahead = nlargest(_CUTS, best[place], key=lambda cut: cut.rank)
            for after, item, rank, score in self._steps(place, moments, respell):
                best[after] += (Cut(cut.rank + rank, cut.score + score, (*cut.items, item)) for cut in ahead)
        return nlargest(_CUTS, best[-1], key=lambda cut: cut.rank)

    def _steps(
        self, place: int, moments: list[Moment], respell: bool
    ) -> Iterator[tuple[int, Item, float, float]]:
        words, word = self._words, self._words[place]
        speaker = word.text in SELF and not word.proper
        singular = speaker and word.text not in ("we", "us", "our")
        if (
            word.text in ("me", "us")
            and place
            and words[place - 1].text in ("tell", "show", "give", "remind")
        ):
            speaker = singular = False
        if singular or (speaker and self._names.bits(USER)):
            yield place + 1, Mention(word.text, word.start, word.end, (Candidate(USER, 1),)), 0.1, 0.1
        known = word.text in GRAMMAR or self._ordinary(word.text)
        if not singular:
            yield place + 1, word, -0.05 * word.proper if known else -1 if word.proper else -0.5, 0
        for moment in moments:
            if moment.start == word.start:
                yield sum(each.start < moment.end for each in words), moment, 0.1, 0.1
        if word.text not in (COMMA, POSSESSIVE):
            yield from self._mentions(place, respell)

    def _mentions(self, place: int, respell: bool) -> Iterator[tuple[int, Item, float, float]]:
        keys: list[str] = []
        holders: set[str] | None = None
        for last in range(place, min(len(self._words), place + _LONGEST_NAME)):
            word = self._words[last]
            if word.text in (COMMA, POSSESSIVE):
                continue
            keys.append(key_word(word.text))
            span = self._words[place : last + 1]
            if keys[-1] not in _SLIGHT and (word.proper or word.text not in GRAMMAR):
                having = self._holding(word, respell)
                holders = having if holders is None else holders & having
            if candidates := self._candidates(span, keys, holders, respell):
                start, end = span[0].start, word.end
                kept = tuple(candidates[:CANDIDATES])
                mention = Mention(self._question[start:end], start, end, kept, len(candidates) > CANDIDATES)
                score = self._worth(span)
                yield last + 1, mention, score + candidates[0].quality - 1, score
            if holders is not None and not holders and not (respell and word.proper and len(keys) < 9):
                return

    def _worth(self, span: list[Word]) -> float:
        """Long names are no accident. Ordinary words in small letters may well be."""
        plain = [each for each in span if not each.proper]
        common = all(each.text in GRAMMAR or self._ordinary(each.text) for each in span)
        edges = sum(each.text in GRAMMAR and not each.proper for each in {span[0], span[-1]})
        return 0.04 * len(span) - 0.12 - 0.15 * edges - 0.15 * (common and len(plain) == len(span))

    def _holding(self, word: Word, respell: bool) -> set[str]:
        """The names that have this word, or one much like it."""
        key = key_word(word.text)
        if (key, respell) not in self._holders:
            found = set(self._names.with_word.get(key, ()))
            # A word that many names have is no slip, and a search of all words is slow.
            if respell and len(found) < 50 and (word.proper or not self._ordinary(key)):
                for other in self._names.respellings(key):
                    found.update(self._names.with_word[other])
            self._holders[key, respell] = found
        return self._holders[key, respell]

    def _candidates(
        self, span: list[Word], keys: list[str], holders: set[str] | None, respell: bool
    ) -> list[Candidate]:
        if all(word.text in GRAMMAR and not word.proper for word in span):
            return []
        names, key = self._names, " ".join(keys)
        found = {entity: Candidate(entity, 0.94) for entity in names.short.get(key, ())}
        text = self._question[span[0].start : span[-1].end]
        for entity in names.bearers.get(key, ()):
            found[entity] = Candidate(entity, 1 if text in (entity, *names.other_names(entity)) else 0.98)
        # Thousands of names may share a word in small letters, and none of them is meant by it.
        vague = holders is not None and len(holders) > 20 * CANDIDATES and len(span) == 1
        if self._may_be_part(span) and not (vague and not span[0].proper and self._cased):
            for candidate in self._partial(span, keys, holders or set(), whole=bool(found), respell=respell):
                if candidate.quality > found.get(candidate.entity, Candidate("", 0)).quality:
                    found[candidate.entity] = candidate
        if respell and not found and len(span) == 1 and span[0].proper and text.isupper():
            bearers = (entity for name in names.with_initials(key) for entity in names.bearers[name])
            found = {entity: Candidate(entity, 0.7, guessed=True) for entity in bearers}
        if not found:
            return []
        ranked = sorted(
            found.values(), key=lambda c: (-c.quality, -names.bits(c.entity).bit_count(), c.entity)
        )
        # Who bears the whole name is meant, and not a longer namesake of the same kind.
        kinds, whole = 0, 0.93 if ranked[0].quality > 0.93 else 0.9
        for candidate in ranked:
            kinds |= names.bits(candidate.entity) if candidate.quality >= whole else 0
        kinds &= ~names.naming_bits
        return [each for each in ranked if each.quality >= whole or not names.bits(each.entity) & kinds]

    def _may_be_part(self, span: list[Word]) -> bool:
        if any(word.text in GRAMMAR and not word.proper for word in (span[0], span[-1])):
            return False
        return any(
            (word.proper or not (word.text in GRAMMAR or self._ordinary(word.text)))
            and (len(span) > 1 or (len(word.text) > 1 and not word.text.isdigit()))
            for word in span
        )

    def _partial(
        self, span: list[Word], keys: list[str], holders: set[str], *, whole: bool, respell: bool
    ) -> Iterator[Candidate]:
        said = set(keys) - _SLIGHT
        needed = {key_word(word.text) for word in span if word.proper or word.text not in GRAMMAR} - _SLIGHT
        known = all(word in self._names.with_word for word in needed)
        # Among names with capitals, words with none are seldom part of a name.
        doubt = 0.15 * (self._cased and not any(word.proper for word in span) and span[0].start > 0)
        for key in nsmallest(4 * CANDIDATES, holders, key=lambda key: (len(key), key)):
            own = set(key.split()) - _SLIGHT
            slips = len(needed - own)
            # A word that some name has is no slip, unless the rest of the name bears that out.
            if not own or (slips and (whole or (slips == len(needed) and known))) or said - needed - own:
                continue
            share = min(1, len(said) / len(own))
            quality = 0.5 + 0.42 * share - 0.15 * slips - doubt
            yield from (Candidate(entity, quality, slips > 0) for entity in self._names.bearers[key])
        if respell and not whole and (span[0].proper or span[0].start == 0) and span[-1].proper:
            yield from self._within(span, said)

    def _within(self, span: list[Word], said: set[str]) -> Iterator[Candidate]:
        """Names that the words add a title or middle names to, or whose middle names they cut to initials."""
        if not 1 < len(said) < 9 or not all(word.proper or word.text == COMMA for word in span[1:]):
            return
        written = (self._question[word.start : word.end] for word in span[:-1])
        initials = {letter for text in written if text.isupper() and len(text) < 4 for letter in text.lower()}
        for key in self._names.with_word.get(key_word(span[-1].text), ())[: 20 * CANDIDATES]:
            own = set(key.split()) - _SLIGHT
            if len(own) > 1 and all(word in said or word[0] in initials for word in own):
                quality = 0.8 - 0.1 * max(len(said) - len(own), 0) ** 0.5
                yield from (Candidate(entity, quality, guessed=True) for entity in self._names.bearers[key])
