"""An inverted index as a few sorted arrays, which load with one sort and grow without a rebuild.

A posting is one 64-bit number: 32 bits of term, 24 of passage, 8 of count. Segments cover ascending
ranges of passages, so a term's postings come out in passage order. A `Postings` never changes.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hitherto.retrieval.columns import Ints

MOST_PASSAGES = 2**24 - 1
# A segment joins the one before when it reaches this share of it, so each posting moves O(log n) times.
_MERGE_SHARE = 1 / 8


@dataclass(frozen=True, slots=True)
class Postings:
    segments: tuple[NDArray[np.uint64], ...] = ()

    def extended(self, terms: Ints, passages: Ints, counts: Ints) -> Postings:
        """These postings and more, of passages that come after all of these."""
        newest = terms.astype(np.uint64)
        newest <<= 24
        newest |= passages.astype(np.uint32, copy=False)
        newest <<= 8
        newest |= counts
        older = list(self.segments)
        while older and len(newest) >= len(older[-1]) * _MERGE_SHARE:
            newest = np.concatenate([older.pop(), newest])
        newest.sort()
        return Postings((*older, newest))

    def find(self, terms: list[int], size: int) -> list[NDArray[np.int64]]:
        """For each term, its postings among the first `size` passages. `unpack` reads them."""
        first = np.array(terms, np.uint64) << np.uint64(32)
        last = first | np.uint64(size << 8)
        found: list[list[NDArray[np.uint64]]] = [[] for _ in terms]
        for segment in self.segments:
            bounds = zip(
                segment.searchsorted(first).tolist(), segment.searchsorted(last).tolist(), strict=True
            )
            for pieces, (start, stop) in zip(found, bounds, strict=True):
                pieces.append(segment[start:stop])
        return [np.concatenate(pieces or [first[:0]]).view(np.int64) for pieces in found]


def unpack(postings: NDArray[np.int64], first: int) -> tuple[Ints, Ints]:
    """The passages of some postings, numbered from `first`, and the term's count in each."""
    return first + ((postings >> 8) & MOST_PASSAGES), postings & 0xFF
