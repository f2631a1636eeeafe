"""Which passages of documents and notes a recall may return: those that hold at its two instants."""

import threading
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hitherto.backends.turns import TurnState
from hitherto.model.document import DOCUMENT, NOTE
from hitherto.model.entry import KNOWN, VALUE, Entry
from hitherto.model.instant import END_OF_TIME, Instant
from hitherto.retrieval.columns import Ints, Mask
from hitherto.retrieval.corpus import Corpus
from hitherto.retrieval.results import Hit
from hitherto.store import documents
from hitherto.store.documents import Life
from hitherto.store.handle import Store

_NO_SPANS = np.empty((0, 3), np.int64)


class Lives:
    """One scope's lives, kept between recalls. Only a document with a new version is read again."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._stamp: int | None = None
        self._positions = {DOCUMENT: 0, NOTE: 0}
        self._rows: dict[str, list[Entry]] = {}
        self._numbers: dict[str, int] = {}
        # By key: when its lives last changed, and each life as its turn's number, its start and its end.
        self._latest: dict[str, tuple[int, Ints]] = {}
        self._all_latest: tuple[int, Ints] | None = None

    def holding(self, store: Store, state: TurnState, as_of: int, as_known: int) -> Ints:
        """The numbers of the turns."""
        with self._lock:
            if self._stamp is None or state.stamp > self._stamp:
                self._catch_up(store, state.stamp)
            spans = self._spans_as_known(as_known)
        return spans[(spans[:, 1] <= as_of) & (as_of < spans[:, 2]), 0]

    def life(self, key: str, turn: str, as_of: int, as_known: int) -> Life | None:
        return next(iter(documents.standing_at(self._lives(key, as_known, turn), as_of)), None)

    def _catch_up(self, store: Store, stamp: int) -> None:
        reader, positions, changed = store.backend.turns(store.tenant, store.scope), {}, set()
        for role, after in self._positions.items():
            for position, entry in documents.version_rows(store.log, role, stamp, after):
                positions[role] = position
                changed.add(documents.key_of(entry))
        for key in changed:
            self._all_latest = None
            rows = self._rows[key] = documents.life_rows(store.log, key, stamp)
            new = documents.turns_named(rows) - self._numbers.keys()
            self._numbers |= {stored.turn.id: stored.number for stored in reader.with_ids(list(new))}
            self._latest[key] = max((row[KNOWN] for row in rows), default=stamp), self._spans(key, stamp)
        # Only now, so that a read which failed is made again.
        self._positions |= positions
        self._stamp = stamp

    def _spans_as_known(self, as_known: int) -> Ints:
        if self._all_latest is not None and self._all_latest[0] <= as_known:
            return self._all_latest[1]
        by_key = [
            spans if known <= as_known else self._spans(key, as_known)
            for key, (known, spans) in self._latest.items()
        ]
        joined = np.concatenate([_NO_SPANS, *by_key])
        if (last := max((known for known, _ in self._latest.values()), default=as_known)) <= as_known:
            self._all_latest = last, joined
        return joined

    def _lives(self, key: str, as_known: int, turn: str = "") -> list[Life]:
        rows = self._rows.get(key, ())
        return documents.lives_in(
            [row for row in rows if row[KNOWN] <= as_known and row[VALUE].startswith(turn)]
        )

    def _spans(self, key: str, as_known: int) -> Ints:
        spans = [
            (self._numbers[life.turn], life.at.micros, END_OF_TIME if life.until is None else life.until)
            for life in self._lives(key, as_known)
            if life.turn in self._numbers
        ]
        return np.array(spans, np.int64).reshape(-1, 3)


class Passages:
    """The passages of one recall. `lives` has the scopes that have any."""

    def __init__(
        self,
        store: Store,
        lives: Mapping[str, Lives],
        states: Mapping[str, TurnState],
        as_of: Instant,
        as_known: int,
    ) -> None:
        self._store, self._lives, self._states = store, lives, states
        self._point = as_of.micros, as_known

    def among(self, corpus: Corpus, said: Mask) -> Mask:
        """`said`, in which each passage is judged by its life instead."""
        if not self._lives:
            return said
        holding = []
        for part in corpus.parts:
            numbers: Ints = _NO_SPANS[:, 0]
            if lives := self._lives.get(part.scope):
                store = self._store if part.scope == self._store.scope else self._store.in_scope(part.scope)
                numbers = lives.holding(store, self._states[part.scope], *self._point)
            holding.append(np.isin(part.turns["number"], numbers))
        is_passage = corpus.where("role", lambda labels: map(labels.roles.of.get, (DOCUMENT, NOTE)))
        return np.where(is_passage, np.concatenate(holding), said)

    def cited(self, hit: Hit) -> Hit:
        """A passage gets the heading and the date that it has at this time."""
        lives = self._lives.get(hit.scope)
        life = lives.life(hit.session, hit.turn.id, *self._point) if lives else None
        return replace(hit, heading=life.heading, turn=replace(hit.turn, at=life.at)) if life else hit
