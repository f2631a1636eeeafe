"""Finds the ways to cut a question into names, times and other words."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import dropwhile
from typing import NamedTuple, TypeAlias

from hitherto.plans import Period
from hitherto.questions.english.candidates import CANDIDATES, LONGEST_NAME, Candidate, Finder
from hitherto.questions.english.likeness import Likener, Said, said_of
from hitherto.questions.english.moments import Moment
from hitherto.questions.english.names import Names
from hitherto.questions.english.spellings import SLIGHT, key_word
from hitherto.questions.english.thesaurus import HAPPENINGS
from hitherto.questions.english.words import COMMA, GRAMMAR, POSSESSIVE, SELF, Word, relation_words, stem

USER = "user"
_CUTS = 8
_LONGEST_LOOSE_NAME = 14
# The words of grammar that a name may have within it.
_INNER = frozenset({"of", "the", "and", "for", "to", "without", COMMA, POSSESSIVE})
_BEFORE_AN_EVENT = frozenset({"before", "after", "during", "in"})
# The rank of a name that nothing bears. Only another name's facts can tell who it is.
_UNKNOWN = -0.6


@dataclass(frozen=True, slots=True)
class Mention:
    """Words that may be a name. With no candidates, they look like one that the store does not know."""

    text: str
    start: int
    end: int
    candidates: tuple[Candidate, ...]
    # Whether there were more candidates than are kept.
    cut: bool = False
    # Its words, where they may be matched loosely.
    said: tuple[Said, ...] = field(default=(), compare=False)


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
        self.likener = Likener(names)
        self._finder = Finder(question, words, self.likener, ordinary)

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
                worth = -0.3 if self._is_named(moment) else 0.1
                yield sum(each.start < moment.end for each in words), moment, worth, worth
        if word.text not in (COMMA, POSSESSIVE):
            yield from self._mentions(place, respell)

    def _is_named(self, moment: Moment) -> bool:
        """Whether the store has its own dates for these words, as it may for "Q3 2024"."""
        keys = [word.text for word in self._words if moment.start <= word.start < moment.end]
        keys = list(dropwhile(lambda key: key in GRAMMAR, keys))
        bearers = self._names.spellings.bearers.get(" ".join(keys), ()) if len(keys) > 1 else ()
        sides = (side for entity in bearers for side in self._names.sides(entity) if side.direction == "out")
        names = (name for side in sides for name in self._names.relation_names(side.relation))
        return any(stem(word) in HAPPENINGS for name in names for word in relation_words(name))

    def _mentions(self, place: int, respell: bool) -> Iterator[tuple[int, Item, float, float]]:
        keys: list[str] = []
        holders: set[str] | None = None
        ends = self._loose_ends(place) if respell else []
        for last in range(place, min(len(self._words), place + LONGEST_NAME)):
            word = self._words[last]
            if word.text in (COMMA, POSSESSIVE):
                continue
            keys.append(key_word(word.text))
            span = self._words[place : last + 1]
            if keys[-1] not in SLIGHT and (word.proper or word.text not in GRAMMAR):
                having = self._finder.holding(word, respell)
                holders = having if holders is None else holders & having
            start, end = span[0].start, word.end
            said = said_of(self._question, span, self._ordinary) if last in ends else ()
            candidates, text = (
                self._finder.candidates(span, keys, holders, said, respell),
                self._question[start:end],
            )
            if candidates:
                kept = tuple(candidates[:CANDIDATES])
                mention = Mention(text, start, end, kept, len(candidates) > CANDIDATES, said)
                score = self._worth(span) - 0.2 * (kept[0].quality < 0.93 and self._splits(place, last))
                # What comes before a whole name may be another name: "Was Ada Reyl Lord Mayor?"
                score -= 0.35 * (kept[0].guessed and any(map(self._finder.opens_a_name, span[2:])))
                yield last + 1, mention, score + candidates[0].quality - 1, score
            elif any(each.capital and not each.needed for each in said):
                yield last + 1, Mention(text, start, end, (), said=said), _UNKNOWN, self._worth(span)
            if (year := self._year_of(place, said)) and not any(each.quality > 0.7 for each in candidates):
                yield last + 1, Moment(start, end, Period(year), name=text), -0.45, -0.45
            if holders is not None and not holders and last >= max(ends, default=0):
                return

    def _is_capital(self, place: int) -> bool:
        """Whether the word there looks like part of a name."""
        if not 0 <= place < len(self._words):
            return False
        word = self._words[place]
        opens = place == 0 and word.text not in GRAMMAR and self._question[word.start].isupper()
        return (word.proper or opens) and not self._ordinary(word.text)

    def _splits(self, first: int, last: int) -> bool:
        """Whether the words are only some of a run of capitals, which is most often one name."""
        words = self._words
        return (words[first].proper and self._is_capital(first - 1)) or (
            words[last].proper
            and self._is_capital(last + 1)
            and not self._finder.opens_a_name(words[last + 1])
        )

    def _loose_ends(self, first: int) -> list[int]:
        """Where a name that starts here may end, going by its capitals and not by the store."""
        words, ends = self._words, []
        opening = words[first]
        plain = opening.text in GRAMMAR and not (opening.proper or opening.text[0].isdigit())
        # "The award Ada Reyl won" has no name that starts at "award".
        plain = plain or (not opening.proper and self._ordinary(opening.text) and self._is_capital(first + 1))
        if plain or (opening.proper and self._is_capital(first - 1)):
            return []
        small = 0
        for last in range(first, min(len(words), first + _LONGEST_LOOSE_NAME)):
            word = words[last]
            marked = word.proper or word.text[0].isdigit() or self._is_capital(last)
            if not marked and word.text not in _INNER:
                small += 1
                if small > 2 or (word.text in GRAMMAR and word.text != "years"):
                    break
            named = any(each.proper or each.text[0].isdigit() for each in words[first : last + 1])
            closes = marked or (word.text not in GRAMMAR and not self._ordinary(word.text))
            runs_on = (
                word.proper and self._is_capital(last + 1) and not self._finder.opens_a_name(words[last + 1])
            )
            if (named or marked) and closes and not runs_on:
                ends.append(last)
        return ends

    def _year_of(self, place: int, said: tuple[Said, ...]) -> int | None:
        """The year in a name such as "Expo 2010", where a time is called for."""
        years = [each.word for each in said if len(each.word) == 4 and each.word.isdigit()]
        earlier = [word.text for word in self._words[:place] if word.text != "the"]
        dated = not _BEFORE_AN_EVENT.isdisjoint(earlier[-1:]) or earlier[-2:] == ["end", "of"]
        named = len(said) > 1 and sum(not each.capital for each in said) <= 2 and any(e.capital for e in said)
        return int(years[0]) if dated and named and len(years) == 1 else None

    def _worth(self, span: list[Word]) -> float:
        """Long names are no accident. Ordinary words in small letters may well be."""
        plain = [each for each in span if not each.proper]
        common = all(each.text in GRAMMAR or self._ordinary(each.text) for each in span)
        edges = sum(each.text in GRAMMAR and not each.proper for each in {span[0], span[-1]})
        return 0.04 * len(span) - 0.12 - 0.15 * edges - 0.15 * (common and len(plain) == len(span))
