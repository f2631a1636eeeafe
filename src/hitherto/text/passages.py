"""Long texts split into passages, the unit that is indexed, embedded and returned.

Invariant: the passages of a text are in order, do not overlap, and hold every character but outer space.
"""

import math
import re

from hitherto.text.terms import STOP_WORDS, term
from hitherto.text.tokenizer import tokens

# About 230 English word pieces, which fits the smallest common embedder.
PASSAGE_CHARACTERS = 1000

# Where to cut, best first: a paragraph, a line, a sentence (not the "3." of a list), a clause, a word.
_BREAKS = tuple(
    re.compile(pattern)
    for pattern in (r"\n\s*\n", r"\n", r"(?<!\d)[.!?][\"')”’]?\s|[。！？]", r"[,;:]\s|[，、；]", r"\s")
)
# Markdown's marks cost a model one token each and mean nothing to it.
_MARKUP = re.compile(r"[*`|]+|^#+ |[-=_]{3,}", re.MULTILINE)
_STRETCH_WORDS, _LEAD_WORDS = 12, 3
_NOT_SPACE = re.compile(r"\S")


def split(text: str) -> list[tuple[int, int]]:
    """The spans of a text's passages, of about equal length. A blank text has none."""
    spans = []
    start, end = 0, len(text.rstrip())
    while first := _NOT_SPACE.search(text, start, end):
        start = first.start()
        stop = end if end - start <= PASSAGE_CHARACTERS else _cut(text, start, end)
        spans.append((start, start + len(text[start:stop].rstrip())))
        start = stop
    return spans


def _cut(text: str, start: int, end: int) -> int:
    size = (end - start) // math.ceil((end - start) / PASSAGE_CHARACTERS)
    ideal = start + size
    for pattern in _BREAKS:
        breaks = pattern.finditer(text, start + size * 2 // 3, start + PASSAGE_CHARACTERS)
        if cuts := [found.end() for found in breaks]:
            return min(cuts, key=lambda cut: abs(cut - ideal))
    return ideal


def start_of_match(passage: str, query: str) -> int:
    """Where to start quoting a passage: a little before the stretch that has most of the query's words."""
    wanted = {term(word) for word in tokens(query) if word not in STOP_WORDS}
    pieces = list(re.finditer(r"\S+", passage))
    matched = [wanted.intersection(map(term, tokens(piece[0]))) for piece in pieces]
    best = max(
        (place for place, words in enumerate(matched) if words),
        key=lambda place: len(set().union(*matched[place : place + _STRETCH_WORDS])),
        default=0,
    )
    return pieces[best - _LEAD_WORDS].start() if best > _LEAD_WORDS else 0


def embedded_text(passage: str, speaker: str | None) -> str:
    """What the embedder is given for a passage. The speaker's name stands in for "I"."""
    plain = " ".join(_MARKUP.sub(" ", passage).split()) or passage
    return f"{speaker}: {plain}" if speaker else plain
