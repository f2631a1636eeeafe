"""From the words of a name to those who bear it.

A process that asks one question should not pay to index every word, so each index is made when it is needed.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TypeVar

from rapidfuzz import process
from rapidfuzz.distance import OSA

from hitherto.questions.english.variants import STEM_LETTERS, number_of
from hitherto.questions.english.words import name_words

_QUALIFIER = re.compile(r" \(.*\)$|, .*")
_ABBREVIATED = {"limited": "ltd", "incorporated": "inc", "corporation": "corp", "saint": "st"}
_SKIPPED_IN_ACRONYMS = {"of", "the", "and", "for", "in", "at", "de"}
# They may be left out of a name, or added to it, and it is still the same name.
SLIGHT = frozenset(
    "the of and for in at to de a an fc afc cf sc ltd inc corp plc llc llp gmbh ag sa co".split()  # noqa: SIM905
)
# Indexing the words of many names costs about as much as this many searches through them.
_SEARCHES, _MANY = 100, 2000
_Item = TypeVar("_Item")


def key_word(word: str) -> str:
    return _ABBREVIATED.get(word, word)


def _key(name: str) -> str:
    if name.isascii() and name.isalnum():
        return key_word(name.lower())
    words = name_words(name)
    return " ".join(words if _ABBREVIATED.keys().isdisjoint(words) else map(key_word, words))


def keys_of(name: str) -> set[str]:
    """A name's words, joined, with and without its qualifier."""
    return {_key(name), _key(_QUALIFIER.sub("", name))}


def tally(lists: dict[str, list[_Item]], key: str, item: _Item, undone: bool) -> None:
    items = lists.setdefault(key, [])
    if not undone:
        items.append(item)
    elif item in items:
        items.remove(item)


class Spellings:
    def __init__(self) -> None:
        # A name's key leads to those who bear it, once for each row that says so.
        self.bearers: dict[str, list[str]] = {}
        # The same for names less their qualifiers: "Mercury" for "Mercury (planet)".
        self.short: dict[str, list[str]] = {}
        self._keys: list[str] = []
        # How many of the keys each index has.
        self._worded = self._initialled = self._spelled = 0
        self._with_word: dict[str, list[str]] = defaultdict(list)
        self._by_initials: dict[str, list[str]] = defaultdict(list)
        self._words: set[str] = set()
        self._by_length: dict[int, list[str]] = defaultdict(list)
        self._by_opening: dict[str, list[str]] = defaultdict(list)
        self._lines = ""
        self._searched: dict[str, list[str]] = {}
        self._searches = 0

    def note(self, entity: str, name: str, *, undone: bool = False) -> None:
        if not (key := _key(name)):
            return
        if key in self.bearers:
            tally(self.bearers, key, entity, undone)
        elif not undone:
            self.bearers[key] = [entity]
            self._keys.append(key)
            self._lines = ""
        if ("(" in name or "," in name) and (short := _key(_QUALIFIER.sub("", name))) not in ("", key):
            tally(self.short, short, entity, undone)

    def with_word(self, word: str) -> list[str]:
        """The keys that have the word."""
        if self._worded < len(self._keys):
            if len(self._keys) - self._worded > _MANY and self._searches < _SEARCHES:
                return self._search(word)
            for key in self._keys[self._worded :]:
                for each in set(key.split()):
                    self._with_word[each].append(key)
            self._worded, self._lines, self._searched = len(self._keys), "", {}
        return self._with_word.get(word, [])

    def _search(self, word: str) -> list[str]:
        if not self._lines:
            self._lines, self._searched = "\n " + " \n ".join(self._keys) + " \n", {}
        if word not in self._searched:
            self._searches += 1
            lines, keys, end = self._lines, [], 0
            while (at := lines.find(f" {word} ", end)) >= 0:
                end = lines.index("\n", at)
                keys.append(lines[lines.rindex("\n", 0, at) + 2 : end - 1])
            self._searched[word] = keys
        return self._searched[word]

    def opening_like(self, word: str) -> list[str]:
        """The words of names that open with the same few letters."""
        self._spell()
        return self._by_opening.get(word[:STEM_LETTERS], [])

    def respellings(self, word: str) -> Iterator[str]:
        """The words of names that a slip of the finger would turn into this one."""
        self._spell()
        slips = 0 if len(word) < 4 or not word.isalpha() else 1 if len(word) < 8 else 2
        for length in range(len(word) - slips, len(word) + slips + 1) if slips else ():
            near = process.extract(word, self._by_length[length], scorer=OSA.distance, score_cutoff=slips)
            yield from (other for other, _, _ in near if other != word)

    def _spell(self) -> None:
        for word in filter(str.isalpha, " ".join(self._keys[self._spelled :]).split()):
            if word not in self._words:
                self._words.add(word)
                self._by_length[len(word)].append(word)
                self._by_opening[word[:STEM_LETTERS]].append(word)
        self._spelled = len(self._keys)

    def with_initials(self, letters: str) -> list[str]:
        """The keys that an acronym may stand for."""
        for key in self._keys[self._initialled :]:
            if len(words := [word for word in key.split() if word not in _SKIPPED_IN_ACRONYMS]) > 2:
                last = (words[-1][1:] and number_of(words[-1])) or words[-1][0]
                self._by_initials["".join(word[0] for word in words[:-1]) + last].append(key)
        self._initialled = len(self._keys)
        return self._by_initials.get(letters, [])
