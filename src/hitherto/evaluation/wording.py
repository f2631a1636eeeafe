"""Compares the key's words with ours, whatever their case, punctuation and endings."""

import re
from functools import lru_cache

from hitherto.memory.claims import Span
from hitherto.text.terms import STOP_WORDS, term
from hitherto.text.tokenizer import tokens

_WORD = re.compile(r"[^\W_]+")


@lru_cache(maxsize=16_384)
def words(*texts: str) -> frozenset[int]:
    """The stems of the words that carry meaning."""
    return frozenset(term(word) for text in texts for word in tokens(text) if word not in STOP_WORDS)


def says(text: str, wanted: str) -> bool:
    """Whether a text has all the words of another, in any order."""
    telling = words(wanted)
    return telling <= words(text) if telling else place_of(wanted, text) is not None


def place_of(quote: str, text: str) -> Span | None:
    """Where a text first has a quote's words, one after the other."""
    pattern = r"[\W_]+".join(map(re.escape, _WORD.findall(quote)))
    found = re.search(rf"(?<![a-z0-9]){pattern}(?![a-z0-9])", text, re.IGNORECASE) if pattern else None
    return Span(*found.span()) if found else None


def parts(value: str) -> list[str]:
    """An address is a street and a town, which may be filed apart."""
    return [part.strip() for part in value.split(",") if tokens(part)] or [value]
