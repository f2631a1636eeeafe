"""The indexes of a tenant's scopes, kept in memory and brought up to date before each use.

The store's state is read for every query, so no write by any process is missed; only what is new is loaded.
"""

import threading
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from hitherto.backends.base import Backend
from hitherto.backends.turns import IndexRow, TurnReader, TurnState, VectorIndex
from hitherto.model.document import DOCUMENT, NOTE
from hitherto.retrieval.corpus import Corpus
from hitherto.retrieval.index import ScopeIndex, Snapshot
from hitherto.retrieval.indexed_vectors import IndexedVectors
from hitherto.retrieval.passages import Lives

# Beyond either, the scopes that were searched longest ago are dropped, and loaded again when needed.
KEPT_BYTES = 2**30
KEPT_SCOPES = 1024
_PAGE = 4096


class _Kept:
    """One scope's index, and how far it has read the store."""

    def __init__(self, reader: TurnReader, scope: str) -> None:
        self._reader, self._scope = reader, scope
        self._lock = threading.Lock()
        self._erasures = 0
        self._forget()
        # The statistics of the latest search that began with this scope, for the next one like it.
        self.latest: tuple[object, Corpus] | None = None

    def _forget(self) -> None:
        self.index = ScopeIndex(self._scope)
        self.lives = Lives()
        self._last_turn = self._model = self._last_embedded = 0
        # The database's own index and the model's dimension, when the vectors are left there.
        self._indexed: tuple[VectorIndex, int] | None = None

    def snapshot(self, state: TurnState, as_known: int, model: int) -> Snapshot:
        with self._lock:
            try:
                if state.erasures != self._erasures:
                    self._forget()
                    self._erasures = state.erasures
                if state.last_turn > self._last_turn:
                    self.index.add_turns(self._new_turns())
                if model and model != self._model:
                    self.index.drop_vectors()
                    self._model, self._last_embedded, self._indexed = model, 0, None
                if model and state.last_embedded > self._last_embedded:
                    self._load_vectors(state.last_embedded)
            except BaseException:
                # Half an update would be wrong for ever.
                self._forget()
                raise
            snapshot = self.index.snapshot(as_known)
            if self._indexed is None:
                return snapshot
            vectors = IndexedVectors(*self._indexed, snapshot.turns, self._last_embedded)
            return replace(snapshot, vectors=vectors)

    def _new_turns(self) -> Iterator[IndexRow]:
        while rows := self._reader.index_rows(self._last_turn, _PAGE):
            self._last_turn = rows[-1].number
            yield from rows

    def _load_vectors(self, last_embedded: int) -> None:
        probes = [model.probe for model in self._reader.models() if model.id == self._model]
        if probes and (index := self._reader.vector_index(self._model)):
            self.index.drop_vectors()
            self._indexed, self._last_embedded = (index, len(probes[0]) // 4), last_embedded
            return
        if self._indexed:
            self._indexed, self._last_embedded = None, 0
        while probes and (page := self._reader.vectors(self._model, self._last_embedded, _PAGE)):
            self.index.add_vectors(b"".join(data for _, data in page), dimension=len(probes[0]) // 4)
            self._last_embedded = page[-1][0]


class Indexes:
    def __init__(self, backend: Backend, tenant: str) -> None:
        self._backend, self._tenant = backend, tenant
        self._kept: OrderedDict[str, _Kept] = OrderedDict()
        self._sizes: dict[str, int] = {}
        self._bytes = 0
        self._lock = threading.Lock()

    def corpus(self, states: Mapping[str, TurnState], as_known: int, model: int) -> Corpus:
        """What was known in these scopes. With `model` 0, no vector is loaded."""
        kept = {scope: self._use(scope) for scope in states}
        snapshots = [each.snapshot(states[scope], as_known, model) for scope, each in kept.items()]
        self._trim(kept)
        first = next(iter(kept.values()))
        key = (model, [(part.labels, len(part.words), len(part.vectors)) for part in snapshots])
        latest = first.latest
        if latest is None or latest[0] != key:
            latest = first.latest = (key, Corpus(snapshots))
        return latest[1]

    def lives(self, corpus: Corpus) -> dict[str, Lives]:
        """Of the scopes that have documents or notes."""
        return {
            part.scope: self._use(part.scope).lives
            for part in corpus.parts
            if DOCUMENT in part.labels.roles.of or NOTE in part.labels.roles.of
        }

    def drop(self, scope: str) -> None:
        """Let go of a scope's index now, not at its next search."""
        with self._lock:
            self._kept.pop(scope, None)
            self._bytes -= self._sizes.pop(scope, 0)

    def _use(self, scope: str) -> _Kept:
        with self._lock:
            if scope not in self._kept:
                self._kept[scope] = _Kept(self._backend.turns(self._tenant, scope), scope)
            self._kept.move_to_end(scope)
            return self._kept[scope]

    def _trim(self, in_use: dict[str, _Kept]) -> None:
        with self._lock:
            for scope in in_use.keys() & self._kept.keys():
                size = in_use[scope].index.nbytes
                self._bytes += size - self._sizes.get(scope, 0)
                self._sizes[scope] = size
            while len(self._kept) > len(in_use) and (
                self._bytes > KEPT_BYTES or len(self._kept) > KEPT_SCOPES
            ):
                self._bytes -= self._sizes.pop(self._kept.popitem(last=False)[0], 0)
