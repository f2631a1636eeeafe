"""The one tokenizer of every index and query, so that all back ends find the same things.

Stored indexes hold its output: a change here needs a migration that rebuilds them.
"""

import re
import unicodedata
from functools import lru_cache

_ASCII_WORD = re.compile(r"[a-z0-9]+")
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: words are not set apart, or carry their particles.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
    "\uac00-\ud7af\uf900-\ufaff\U00020000-\U000323af"
)
_RUN = re.compile(f"([{_UNSPACED}]+)|([^ {_UNSPACED}]+)")
# Accents and vowel points that people leave out when they type: Latin, Greek, Cyrillic, Hebrew, Arabic.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u064b-\u065f\u0670\ufe00-\ufe0f]")
# Letters that Unicode does not decompose into a base and an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def tokens(text: str) -> list[str]:
    """The words of a text, without case or accents. Unspaced scripts give characters and their pairs."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    found: list[str] = []
    for piece in text.split():
        if piece.isascii():
            found += _ASCII_WORD.findall(piece.lower())
        else:
            found += _unicode_tokens(piece)
    return found


def _unicode_tokens(piece: str) -> list[str]:
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", piece).casefold())
    letters = "".join(map(_letter_or_space, unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)))
    found: list[str] = []
    for unspaced, word in _RUN.findall(letters):
        if word:
            found.append(word)
        else:
            found += unspaced
            found += (unspaced[i : i + 2] for i in range(len(unspaced) - 1))
    return found


@lru_cache(maxsize=16_384)
def _letter_or_space(character: str) -> str:
    # Marks count as letters: `\w` would cut a Devanagari word at each vowel sign.
    return character if unicodedata.category(character)[0] in "LNM" else " "
