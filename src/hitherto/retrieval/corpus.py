"""The turns that one recall searches: one or more scopes, numbered as one, with their joint statistics."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hitherto.retrieval.columns import Floats, Ints, Mask
from hitherto.retrieval.index import Labels, Snapshot
from hitherto.retrieval.indexed_vectors import IndexedVectors
from hitherto.retrieval.postings import unpack


def _joined(arrays: list[NDArray[Any]]) -> NDArray[Any]:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _starts(sizes: Iterable[int]) -> list[int]:
    return [0, *accumulate(sizes)]


class Corpus:
    """Arrays are by turn unless their name says otherwise. Turns with no text are not in it."""

    def __init__(self, snapshots: Sequence[Snapshot]) -> None:
        self.parts = [part for part in snapshots if len(part.words)]
        self._turn_starts = _starts(len(part.turns["number"]) for part in self.parts)
        self._passage_starts = _starts(len(part.words) for part in self.parts)
        self._session_starts = _starts(int(part.turns["session"].max()) + 1 for part in self.parts)
        self.size = self._turn_starts[-1]
        self.passages = self._passage_starts[-1]
        self.sessions = self._session_starts[-1]
        self.embedded_passages = sum(len(part.vectors) for part in self.parts)
        self._holding: dict[tuple[int, ...], Mask] = {}

    def column(self, name: str) -> Ints:
        return _joined([part.turns[name] for part in self.parts])

    def _shifted(self, name: str, starts: list[int]) -> Ints:
        return _joined([part.turns[name] + start for part, start in zip(self.parts, starts, strict=False)])

    def where(self, name: str, codes: Callable[[Labels], Iterable[int | None]]) -> Mask:
        """The turns whose coded column has one of the codes, which each scope numbers its own way."""
        masks = []
        for part in self.parts:
            wanted = [code for code in codes(part.labels) if code is not None]
            column = part.turns[name]
            masks.append(column == wanted[0] if len(wanted) == 1 else np.isin(column, wanted))
        return _joined(masks)

    def locate(self, turn: int) -> tuple[str, int]:
        """The scope of a turn, and its number in the store."""
        part = int(np.searchsorted(self._turn_starts, turn, "right")) - 1
        return self.parts[part].scope, int(self.parts[part].turns["number"][turn - self._turn_starts[part]])

    def place(self, scope: str, number: int) -> int | None:
        """Where a turn of the store is in the corpus, if it is there."""
        for part, start in zip(self.parts, self._turn_starts, strict=False):
            numbers = part.turns["number"]
            if part.scope == scope and (at := int(numbers.searchsorted(number))) < len(numbers):
                return start + at if numbers[at] == number else None
        return None

    @cached_property
    def session(self) -> Ints:
        return self._shifted("session", self._session_starts)

    @cached_property
    def passages_end(self) -> Ints:
        return self._shifted("passages_end", self._passage_starts)

    @cached_property
    def passages_start(self) -> Ints:
        return np.concatenate([[0], self.passages_end[:-1]])

    @cached_property
    def turn_of_passage(self) -> Ints:
        return np.repeat(np.arange(self.size), self.passages_end - self.passages_start)

    @cached_property
    def words(self) -> Floats:
        return np.add.reduceat(_joined([part.words for part in self.parts]), self.passages_start)

    @cached_property
    def relative_length(self) -> Floats:
        return self.words / max(float(self.words.mean()), 1.0)

    @cached_property
    def relative_passage_length(self) -> Floats:
        words: Floats = _joined([part.words for part in self.parts])
        return words / max(float(words.mean()), 1.0)

    @cached_property
    def previous(self) -> Ints:
        """The turn before in the session. `size` stands for no turn, and has an entry too."""
        shifted = self._shifted("previous", self._turn_starts)
        return np.append(np.where(self.column("previous") < 0, self.size, shifted), self.size)

    @cached_property
    def following(self) -> Ints:
        following = np.full(self.size + 1, self.size)
        following[self.previous] = np.arange(self.size + 1)
        following[self.size] = self.size
        return following

    @cached_property
    def latest_offset(self) -> int:
        return int(self.column("offset")[self.column("at").argmax()])

    @cached_property
    def embedded(self) -> Mask:
        return _joined([part.turns["passages_end"] <= len(part.vectors) for part in self.parts])

    def holding(self, terms: tuple[int, ...]) -> Mask:
        """The turns that hold any of a fixed set of terms. The answer is kept."""
        if terms not in self._holding:
            found = np.zeros(self.size, np.bool_)
            for passages, _ in self.postings(list(terms)):
                found[self.turn_of_passage[passages]] = True
            self._holding[terms] = found
        return self._holding[terms]

    def passages_of(self, turn: int) -> slice:
        return slice(int(self.passages_start[turn]), int(self.passages_end[turn]))

    def best_of_session(self, by_turn: Floats) -> Floats:
        best = np.full(self.sessions, -np.inf, by_turn.dtype)
        np.maximum.at(best, self.session, by_turn)
        return best

    def best_of_turn(self, by_passage: Floats) -> Floats:
        if self.passages == self.size:
            return by_passage
        best = by_passage[self.passages_start]
        np.maximum.at(best, self.turn_of_passage, by_passage)
        return best

    @cached_property
    def sample(self) -> Ints | None:
        """If the database indexes some vectors, the turns whose cosines are known whatever the query."""
        if not any(isinstance(part.vectors, IndexedVectors) for part in self.parts):
            return None
        return _joined(
            [
                start + part.vectors.sample
                if isinstance(part.vectors, IndexedVectors)
                else np.arange(start, end)
                for part, (start, end) in zip(self.parts, pairwise(self._turn_starts), strict=True)
            ]
        )

    def similarities(self, vector: Floats, allowed: Mask, leads: Mask) -> Floats:
        """The cosine of each passage. One that has no vector yet gets the mean of the others.

        The two masks say which turns matter, to a scope whose vectors are not all at hand.
        """
        found = []
        for part, (start, end) in zip(self.parts, pairwise(self._turn_starts), strict=True):
            if not len(part.vectors):
                found.append(vector[:0])
            elif isinstance(part.vectors, IndexedVectors):
                found.append(part.vectors.cosines(vector, allowed[start:end], leads[start:end]))
            else:
                found.append(part.vectors @ vector)
        if self.embedded_passages < self.passages:
            mean = np.concatenate(found).mean()
            found = [
                np.pad(cosines, (0, len(part.words) - len(cosines)), constant_values=mean)
                for part, cosines in zip(self.parts, found, strict=True)
            ]
        return _joined(found)

    def vectors(self, passages: Ints) -> Floats:
        """The vectors of embedded passages, which are given in order."""
        by_part = np.split(passages, passages.searchsorted(self._passage_starts[1:-1]))
        return _joined(
            [
                part.vectors[rows - start]
                for part, rows, start in zip(self.parts, by_part, self._passage_starts, strict=False)
                if len(rows)
            ]
        )

    def postings(self, terms: list[int]) -> list[tuple[Ints, Ints]]:
        """For each term, the passages that hold it, in order, and how often."""
        by_part = [
            [unpack(found, start) for found in part.postings.find(terms, len(part.words))]
            for part, start in zip(self.parts, self._passage_starts, strict=False)
        ]
        return [
            (_joined([passages for passages, _ in each]), _joined([counts for _, counts in each]))
            for each in zip(*by_part, strict=True)
        ]
