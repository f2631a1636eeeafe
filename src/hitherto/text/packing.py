"""What the index needs of a turn's text, packed so that a whole store loads without reading any text."""

import struct
from collections import Counter
from typing import NamedTuple

from hitherto.text.passages import split
from hitherto.text.terms import term
from hitherto.text.tokenizer import tokens

# Start and end in characters, distinct terms, and words in all.
PASSAGE = struct.Struct("<4I")


class Packed(NamedTuple):
    """For each passage in order: a `PASSAGE`, its distinct terms (32 bits each) and their counts (8 bits)."""

    passages: bytes
    terms: bytes
    counts: bytes


def pack(text: str) -> Packed:
    passages = bytearray()
    terms: list[int] = []
    counts: list[int] = []
    for start, end in split(text):
        found = Counter(map(term, tokens(text[start:end])))
        passages += PASSAGE.pack(start, end, len(found), found.total())
        terms += found
        counts += found.values()
    if max(counts, default=0) > 255:
        counts = [min(count, 255) for count in counts]
    return Packed(bytes(passages), struct.pack(f"<{len(terms)}I", *terms), bytes(counts))


def spans(passages: bytes) -> list[tuple[int, int]]:
    return [(start, end) for start, end, _, _ in PASSAGE.iter_unpack(passages)]
