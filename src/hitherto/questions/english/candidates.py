"""Who some words of a question may name, and how well."""

from collections.abc import Callable, Iterator
from heapq import nsmallest
from typing import NamedTuple

from hitherto.questions.english.likeness import Likener, Said
from hitherto.questions.english.spellings import SLIGHT, key_word
from hitherto.questions.english.words import COMMA, GRAMMAR, POSSESSIVE, Word

CANDIDATES = 30
LONGEST_NAME = 24


class Candidate(NamedTuple):
    entity: str
    # 1 for the whole name, less for a part of it or a misspelling.
    quality: float
    # Whether the words differ from the name, and are not merely fewer.
    guessed: bool = False


class Finder:
    def __init__(
        self, question: str, words: list[Word], likener: Likener, ordinary: Callable[[str], bool]
    ) -> None:
        self._question, self._words, self._names, self._ordinary = question, words, likener.names, ordinary
        self._cased = any(word.proper for word in words)
        self._holders: dict[tuple[str, bool], set[str]] = {}
        self._likener = likener
        self._whole = list(self._whole_names())

    def _whole_names(self) -> Iterator[tuple[int, int]]:
        """Where the question has the whole name, of several words, of something with facts."""
        words = [word for word in self._words if word.text not in (COMMA, POSSESSIVE)]
        keys = [key_word(word.text) for word in words]
        for first in range(len(words)):
            for end in range(first + 2, min(len(words), first + LONGEST_NAME) + 1):
                if any(
                    map(
                        self._names.has_facts,
                        self._names.spellings.bearers.get(" ".join(keys[first:end]), ()),
                    )
                ):
                    yield words[first].start, words[end - 1].end

    def opens_a_name(self, word: Word) -> bool:
        return any(start == word.start for start, _ in self._whole)

    def _is_within_a_name(self, span: list[Word]) -> bool:
        own = span[0].start, span[-1].end
        return own not in self._whole and any(start <= own[0] and own[1] <= end for start, end in self._whole)

    def holding(self, word: Word, respell: bool) -> set[str]:
        """The names that have this word, or one much like it."""
        key = key_word(word.text)
        if (key, respell) not in self._holders:
            found = set(self._names.spellings.with_word(key))
            # A word that many names have is no slip, and a search of all words is slow.
            if respell and len(found) < 50 and (word.proper or not self._ordinary(key)):
                for other in self._names.spellings.respellings(key):
                    found.update(self._names.spellings.with_word(other))
            self._holders[key, respell] = found
        return self._holders[key, respell]

    def candidates(
        self,
        span: list[Word],
        keys: list[str],
        holders: set[str] | None,
        said: tuple[Said, ...],
        respell: bool,
    ) -> list[Candidate]:
        if all(word.text in GRAMMAR and not word.proper for word in span):
            return []
        names, key = self._names, " ".join(keys)
        found = {entity: Candidate(entity, 0.94) for entity in names.spellings.short.get(key, ())}
        text = self._question[span[0].start : span[-1].end]
        for entity in names.spellings.bearers.get(key, ()):
            found[entity] = Candidate(entity, 1 if text in (entity, *names.other_names(entity)) else 0.98)
        # Thousands of names may share a word in small letters, and none of them is meant by it.
        vague = holders is not None and len(holders) > 20 * CANDIDATES and len(span) == 1
        # The search for parts of names is the slow one, and a whole name most often makes it needless.
        needless = (vague and not span[0].proper and self._cased) or (
            not respell and self._is_within_a_name(span)
        )
        if not needless and self._may_be_part(span):
            for candidate in self._partial(span, keys, holders or set(), whole=bool(found)):
                if candidate.quality > found.get(candidate.entity, Candidate("", 0)).quality:
                    found[candidate.entity] = candidate
        if said and not any(each.quality > 0.9 and names.has_facts(each.entity) for each in found.values()):
            for entity, quality in self._likener.search(said).items():
                if entity not in found or (found[entity].guessed and quality > found[entity].quality):
                    found[entity] = Candidate(entity, quality, guessed=True)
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
        self, span: list[Word], keys: list[str], holders: set[str], *, whole: bool
    ) -> Iterator[Candidate]:
        said = set(keys) - SLIGHT
        needed = {key_word(word.text) for word in span if word.proper or word.text not in GRAMMAR} - SLIGHT
        known = all(self._names.spellings.with_word(word) for word in needed)
        # Among names with capitals, words with none are seldom part of a name.
        doubt = 0.15 * (self._cased and not any(word.proper for word in span) and span[0].start > 0)
        for key in nsmallest(4 * CANDIDATES, holders, key=lambda key: (len(key), key)):
            own = set(key.split()) - SLIGHT
            slips = len(needed - own)
            # A word that some name has is no slip, unless the rest of the name bears that out.
            if not own or (slips and (whole or (slips == len(needed) and known))) or said - needed - own:
                continue
            share = min(1, len(said) / len(own))
            quality = 0.5 + 0.42 * share - 0.15 * slips - doubt
            yield from (
                Candidate(entity, quality, slips > 0) for entity in self._names.spellings.bearers[key]
            )
