"""Where some names stand in a text, as whole words, whatever their case and accents unless those count."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import quote, quote_plus

from hitherto.model.turn import MASK
from hitherto.text.terms import STOP_WORDS
from hitherto.text.tokenizer import tokens

Span = tuple[int, int]

# A number of this many digits is the same thing wherever it stands, however it is spaced.
IDENTIFYING_DIGITS = 6

_ACCENTS = re.compile("[\u0300-\u036f]")
_GAP = re.compile(r"(?<=[^\s_-])[\s_-]+(?=[^\s_-])")
_LONG_NUMBER = re.compile(rf"\+?(?:[ ().-]{{0,2}}\d){{{IDENTIFYING_DIGITS},}}")
_DECIMAL_POINT = re.compile(r"\d[.,]\d")
_SHORTEST_IN_ANY_CASE = 3
# Tools reply in JSON and with addresses, where such a code ends in a letter or digit and yet parts words.
_ESCAPED_GAPS = r"\\[nrt]", r"\\u(?:00[0-2a]|20[0-2])[0-9a-f]", r"%(?:[02][0-9a-f]|3[a-f]|40)"
AFTER_AN_ESCAPED_GAP = re.compile("(?i:{})".format("|".join(f"(?<={gap})" for gap in _ESCAPED_GAPS)))


class Mentions:
    """Ada is in "ADA" and "ada_notes.txt", but not in "Canada", nor in a longer name that is `spared`."""

    def __init__(
        self,
        names: Iterable[str],
        spared: Iterable[str] = (),
        *,
        match_case: bool = False,
        lowered: bool = False,
    ) -> None:
        """With `match_case`, accents count too. In a text that was `lowered`, no name needs its capital."""
        self._match_case = match_case
        self._names, self._spared_names = list(names), list(spared)
        spellings = {self.plain(each): each for name in self._names for each in with_escapes(name)}
        # "Will" and "Al" are names only with their capital, and "IT" only as it was given.
        self._cased = {
            plain: {name, name.capitalize()} - {name.lower()}
            for plain, name in spellings.items()
            if not (match_case or lowered) and plain.isascii() and plain.isalpha()
            if plain in STOP_WORDS or len(plain) < _SHORTEST_IN_ANY_CASE
        }
        self._patterns = [re.compile(_pattern(plain)) for plain in spellings if plain]
        self._any = re.compile("|".join(each.pattern for each in self._patterns) or "(?!)")
        self._spared = set(map(self.plain, self._spared_names))
        self._spared_lengths = set(map(len, self._spared))

    def lowered(self) -> "Mentions":
        """For a text that the store has put in lower case."""
        names, spared = (map(str.casefold, each) for each in (self._names, self._spared_names))
        return Mentions(names, spared, match_case=self._match_case, lowered=True)

    def plain(self, text: str) -> str:
        """The form in which texts are compared."""
        if text.isascii():
            return text if self._match_case else text.lower()
        return "".join(_plain(letter, self._match_case) for letter in text)

    def spans(self, text: str) -> list[Span]:
        """In order, and apart."""
        plain = self.plain(text)
        if not self._any.search(plain):
            return []
        # For each character of the plain form, the one of the text that gave it.
        origins: Sequence[int] = range(len(text) + 1)
        if not text.isascii():
            origins = [n for n, letter in enumerate(text) for _ in _plain(letter, self._match_case)]
            origins.append(len(text))
        spans: list[Span] = []
        for first, after in sorted(self._matches(plain)):
            start, end = origins[first], origins[after]
            if not _is_whole(text, origins, first, after) or self._is_spared(
                text, plain, origins, first, after
            ):
                continue
            if plain[first:after] in self._cased and text[start:end] not in self._cased[plain[first:after]]:
                continue
            if spans and start < spans[-1][1]:
                start, earlier_end = spans.pop()
                end = max(end, earlier_end)
            spans.append((start, end))
        return spans

    def are_in(self, *texts: str | None) -> bool:
        return any(text and self.spans(text) for text in texts)

    def struck(self, value: Any) -> Any:
        """Any JSON value, with one mask in the place of each mention."""
        if isinstance(value, str):
            bounds = [0, *(bound for span in self.spans(value) for bound in span), len(value)]
            return MASK.join(value[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True))
        if isinstance(value, dict):
            return {self.struck(name): self.struck(each) for name, each in value.items()}
        if isinstance(value, list):
            return list(map(self.struck, value))
        return MASK if type(value) in (int, float) and self.are_in(str(value)) else value

    def _matches(self, plain: str) -> Iterator[Span]:
        for pattern in self._patterns:
            found = pattern.search(plain)
            while found:
                yield found.span()
                found = pattern.search(plain, found.start() + 1)

    def _is_spared(self, text: str, plain: str, origins: Sequence[int], first: int, after: int) -> bool:
        return any(
            plain[start : start + length] in self._spared and _is_whole(text, origins, start, start + length)
            for length in self._spared_lengths
            for start in range(max(after - length, 0), min(first, len(plain) - length) + 1)
        )


def with_escapes(name: str) -> set[str]:
    """As it is, and as JSON and URLs spell it."""
    return {name, json.dumps(name)[1:-1], quote(name, errors="ignore"), quote_plus(name, errors="ignore")}


def _pattern(plain: str) -> str:
    if _LONG_NUMBER.fullmatch(plain):
        return r"[ ().-]{0,2}".join(re.findall(r"\d", plain))
    return r"[\s_-]{1,8}".join(map(re.escape, _GAP.split(plain)))


@lru_cache(maxsize=16_384)
def _plain(letter: str, match_case: bool) -> str:
    if match_case:
        return unicodedata.normalize("NFD", letter).replace("’", "'")
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", letter)).replace("’", "'")
    return _ACCENTS.sub("", bare.casefold())


def _is_whole(text: str, origins: Sequence[int], first: int, after: int) -> bool:
    """Whether a stretch of the plain form starts and ends where words do. "5" is no word of "2.5"."""
    start, end = origins[first], origins[after]
    if first and origins[first - 1] == start:
        return False
    joined = first and _join(text[origins[first - 1]], text[start])
    if joined and not AFTER_AN_ESCAPED_GAP.match(text, start):
        return False
    if end < len(text) and (origins[after - 1] == end or _join(text[origins[after - 1]], text[end])):
        return False
    if _ACCENTS.match(text, end):
        return False
    edges = text[max(start - 2, 0) : start + 1], text[end - 1 : end + 2]
    return not any(map(_DECIMAL_POINT.fullmatch, edges)) or bool(_LONG_NUMBER.fullmatch(text, start, end))


@lru_cache(maxsize=16_384)
def _join(one: str, next_: str) -> bool:
    # The tokenizer knows which scripts set their words apart.
    return bool(tokens(one) and tokens(next_)) and len(tokens(one + next_)) == 1
