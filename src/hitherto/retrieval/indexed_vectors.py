"""The vectors of a scope that the database indexes. They stay there, and a search fetches a few hundred.

Those are the nearest turns that the filters allow, the turns that its keywords lead to, and an even sample
that tells how near an ordinary turn is. Every other passage counts as ordinary.
"""

from functools import cached_property

import numpy as np

from hitherto.backends.turns import VectorIndex
from hitherto.retrieval.columns import Floats, Ints, Mask

NEAREST = 400
# If the filters leave fewer than this of the index's finds, the allowed turns are searched one by one.
ENOUGH = 100
SAMPLE = 256


class IndexedVectors:
    """Stands for the rows of a matrix, one for each passage of the turns up to `last_embedded`."""

    def __init__(
        self, index: VectorIndex, dimension: int, turns: dict[str, Ints], last_embedded: int
    ) -> None:
        size = int(turns["number"].searchsorted(last_embedded, "right"))
        self._index, self._dimension = index, dimension
        self._numbers, self._ends = turns["number"][:size], turns["passages_end"][:size]
        self.sample: Ints = np.unique(np.linspace(0, size - 1, min(SAMPLE, size)).astype(np.int64))

    def __len__(self) -> int:
        return int(self._ends[-1]) if len(self._ends) else 0

    def __getitem__(self, rows: Ints) -> Floats:
        passages, vectors = self._fetch(np.unique(self._ends.searchsorted(rows, "right")))
        return vectors[passages.searchsorted(rows)]

    def cosines(self, vector: Floats, allowed: Mask, leads: Mask) -> Floats:
        sampled, sample = self._sampled
        ordinary = sample @ vector
        cosines: Floats = np.full(len(self), ordinary.mean(), np.float32)
        cosines[sampled] = ordinary
        size = len(self._numbers)
        wanted = np.union1d(self._nearest(vector, allowed[:size]), np.flatnonzero(leads[:size]))
        passages, vectors = self._fetch(wanted)
        cosines[passages] = vectors @ vector
        return cosines

    @cached_property
    def _sampled(self) -> tuple[Ints, Floats]:
        return self._fetch(self.sample)

    def _nearest(self, vector: Floats, allowed: Mask) -> Ints:
        if np.count_nonzero(allowed) <= NEAREST:
            return np.flatnonzero(allowed)
        found = self._places(self._index.nearest(vector.tolist(), NEAREST))
        if np.count_nonzero(allowed[found]) >= ENOUGH:
            return found[allowed[found]]
        return self._places(self._index.nearest(vector.tolist(), NEAREST, self._numbers[allowed].tolist()))

    def _places(self, numbers: list[int]) -> Ints:
        """The index may know turns that are newer than this snapshot."""
        wanted = np.array(numbers, np.int64)
        places: Ints = self._numbers.searchsorted(wanted).clip(max=len(self._numbers) - 1)
        is_known: Mask = self._numbers[places] == wanted
        return places[is_known]

    def _fetch(self, turns: Ints) -> tuple[Ints, Floats]:
        """The passages of these turns, which are given in order, and their vectors."""
        starts = np.where(turns > 0, self._ends[turns - 1], 0)
        sizes = self._ends[turns] - starts
        numbers = self._numbers[turns].tolist()
        stored = dict(self._index.vectors(numbers))
        # A turn that was erased since the snapshot has no vectors, or another number of them.
        data = b"".join(
            stored.get(number, b"")[:length].ljust(length, b"\0")
            for number, length in zip(numbers, (2 * self._dimension * sizes).tolist(), strict=True)
        )
        passages = np.arange(sizes.sum()) + np.repeat(starts - sizes.cumsum() + sizes, sizes)
        return passages, np.frombuffer(data, "<f2").reshape(-1, self._dimension).astype(np.float32)
