"""One scope's turns as arrays in memory, without their text.

Invariants: turns are appended in the order in which they became known, so what was known at any stamp is a
prefix. The passages that have vectors are a prefix too. A `Snapshot` never changes.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from threading import Lock

import numpy as np

from hitherto.backends.turns import IndexRow
from hitherto.errors import StoreError
from hitherto.retrieval.columns import Codes, Column, Floats, Ints
from hitherto.retrieval.indexed_vectors import IndexedVectors
from hitherto.retrieval.postings import MOST_PASSAGES, Postings
from hitherto.text.packing import PASSAGE
from hitherto.text.tokenizer import tokens

TURN_COLUMNS = (
    "number",
    "session",
    "role",
    "speaker",
    "metadata",
    "at",
    "offset",
    "known",
    "previous",  # The turn before in the same session, or -1.
    "passages_end",
)


class Labels:
    """The names behind the coded columns."""

    def __init__(self) -> None:
        self.sessions: Codes[str] = Codes()
        self.roles: Codes[str] = Codes()
        self.speakers: Codes[str | None] = Codes()
        self.metadata: Codes[str] = Codes()
        # The first word of a name, to each name that starts with it and that name's words.
        self.names: dict[str, list[tuple[str, list[str]]]] = {}
        self._entries: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        self._parsed = 0
        self._lock = Lock()

    def encode_speakers(self, speakers: Iterable[str | None]) -> Ints:
        before = len(self.speakers.values)
        codes = self.speakers.encode(speakers)
        for name in self.speakers.values[before:]:
            if name and (words := tokens(name)):
                self.names.setdefault(words[0], []).append((name, words))
        return codes

    def metadata_with(self, key: str, value: object) -> list[int]:
        """The codes of the maps in which `key` is `value`, or a list that holds it."""
        # Parsed on first use, since most stores never filter by metadata.
        with self._lock:
            for text in self.metadata.values[self._parsed :]:
                for name, held in json.loads(text).items():
                    for item in held if isinstance(held, list) else [held]:
                        self._entries[name, _spelled(item)].append(self._parsed)
                self._parsed += 1
            return list(self._entries.get((key, _spelled(value)), ()))


def _spelled(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return json.dumps(value, sort_keys=True, default=str)


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The turns of one scope that were known at some stamp."""

    scope: str
    turns: dict[str, Ints]
    words: Floats  # Of each passage.
    vectors: Floats | IndexedVectors
    postings: Postings
    labels: Labels


class ScopeIndex:
    """Not safe for two writers: its owner holds a lock while it appends or takes a snapshot."""

    def __init__(self, scope: str) -> None:
        self._scope = scope
        self._turns = {name: Column(np.int64) for name in TURN_COLUMNS}
        self._words = Column(np.float32)
        self._vectors = Column(np.float32)
        self._postings = Postings()
        self._labels = Labels()
        self._last_of_session: dict[int, int] = {}

    @property
    def nbytes(self) -> int:
        postings = sum(segment.nbytes for segment in self._postings.segments)
        return postings + self._vectors.values.nbytes + 8 * len(TURN_COLUMNS) * len(self._words)

    def add_turns(self, rows: Iterable[IndexRow]) -> None:
        with_text = [row for row in rows if row.passages]
        if not with_text:
            return
        number, session, role, speaker, at, offset, known, metadata, passages, terms, counts = zip(
            *with_text, strict=True
        )
        sizes = np.fromiter(map(len, passages), np.int64, len(passages)) // PASSAGE.size
        passages_end = len(self._words) + sizes.cumsum()
        self._add_passages(b"".join(passages), b"".join(terms), b"".join(counts))
        sessions = self._labels.sessions.encode(session)
        columns = {
            "number": number,
            "session": sessions,
            "role": self._labels.roles.encode(role),
            "speaker": self._labels.encode_speakers(speaker),
            "metadata": self._labels.metadata.encode(metadata),
            "at": at,
            "offset": offset,
            "known": known,
            "previous": self._link(sessions.tolist()),
            "passages_end": passages_end,
        }
        for name, values in columns.items():
            self._turns[name].extend(np.asarray(values))

    def _add_passages(self, passages: bytes, terms: bytes, counts: bytes) -> None:
        _, _, distinct, words = np.frombuffer(passages, "<u4").reshape(-1, 4).T
        first, size = len(self._words), len(self._words) + len(words)
        if size > MOST_PASSAGES:
            raise StoreError(
                f"Recall searches at most {MOST_PASSAGES:,} passages in a scope. Spread them over scopes.",
                "scope_too_large",
            )
        owners = np.repeat(np.arange(first, size, dtype=np.uint32), distinct)
        self._postings = self._postings.extended(
            np.frombuffer(terms, "<u4"), owners, np.frombuffer(counts, np.uint8)
        )
        self._words.extend(words)

    def _link(self, sessions: Sequence[int]) -> list[int]:
        previous = []
        for position, session in enumerate(sessions, len(self._turns["number"])):
            previous.append(self._last_of_session.get(session, -1))
            self._last_of_session[session] = position
        return previous

    def add_vectors(self, data: bytes, dimension: int) -> None:
        """Append float16 vectors, for the next passages that lack them."""
        self._vectors.reserve(len(self._words), (dimension,))
        self._vectors.extend(np.frombuffer(data, "<f2").reshape(-1, dimension))

    def drop_vectors(self) -> None:
        self._vectors = Column(np.float32)

    def snapshot(self, as_known: int) -> Snapshot:
        size = int(self._turns["known"].values.searchsorted(as_known, "right"))
        turns = {name: column.values[:size] for name, column in self._turns.items()}
        passages = int(turns["passages_end"][-1]) if size else 0
        words, vectors = self._words.values[:passages], self._vectors.values[:passages]
        return Snapshot(self._scope, turns, words, vectors, self._postings, self._labels)
