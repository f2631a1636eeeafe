"""A tenant's conversation memory: its embedder and its indexes, which all views of the tenant share."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from hitherto.backends.turns import TurnState
from hitherto.errors import InvalidInput, StoreError
from hitherto.memory.remember import Remembered, store_messages
from hitherto.memory.vectors import BATCH, Vectors
from hitherto.providers.failure import ModelError
from hitherto.providers.models import EmbedderSpec, embedder_for
from hitherto.retrieval.results import Recall, keyword_note, unembedded_note
from hitherto.store.handle import Store

if TYPE_CHECKING:
    from hitherto.retrieval.indexes import Indexes
    from hitherto.retrieval.request import Request

# How many turns that earlier calls left without vectors one call makes up for, so that none takes long.
CATCH_UP_TURNS = BATCH


class ConversationMemory:
    def __init__(self, store: Store, embedder: EmbedderSpec) -> None:
        self._backend, self._tenant = store.backend, store.tenant
        self._vectors = self._vectors_by(embedder)

    def _vectors_by(self, spec: EmbedderSpec) -> Vectors | None:
        embedder = embedder_for(spec)
        return None if embedder is None else Vectors(self._backend, self._tenant, embedder)

    @cached_property
    def _indexes(self) -> Indexes:
        from hitherto.retrieval.indexes import Indexes

        return Indexes(self._backend, self._tenant)

    def _state(self, scope: str) -> TurnState:
        return self._backend.turns(self._tenant, scope).state()

    def remember(
        self, store: Store, messages: object, session: object, at: object, metadata: object
    ) -> Remembered:
        vectors = self._vectors
        if vectors:
            # Another model is refused before anything is stored. One that is down must not cost the turns.
            with suppress(ModelError):
                vectors.check(self._state(store.scope).model)
        receipt = store_messages(store, messages, session, at, metadata)
        if vectors is None:
            return Remembered(**vars(receipt))
        notes = self._catch_up(vectors, store.scope, 2 * receipt.recorded + CATCH_UP_TURNS, wait=True)
        left = self._backend.turns(self._tenant, store.scope).count(self._state(store.scope).last_embedded)
        notes += [unembedded_note(left)] if left else []
        return Remembered(**vars(receipt), unembedded=left, notes=tuple(notes))

    def _catch_up(self, vectors: Vectors, scope: str, most: int, *, wait: bool) -> list[str]:
        """Embed what is waiting, and say why not if that fails: the turns are safe either way."""
        state = self._state(scope)
        if state.last_embedded < state.last_turn:
            try:
                vectors.catch_up(scope, most, wait=wait)
            except (ModelError, StoreError) as failure:
                return [failure.message]
        return []

    def recall(self, store: Store, request: Request) -> Recall:
        from hitherto.retrieval.search import Search

        vectors = self._vectors
        states = {scope: self._state(scope) for scope in request.scopes}
        behind = next(
            (scope for scope, state in states.items() if state.last_embedded < state.last_turn), None
        )
        notes = [] if vectors else ["The store was opened with no embedder."]
        if vectors and behind is not None:
            notes = self._catch_up(vectors, behind, CATCH_UP_TURNS, wait=False)
            states = {scope: self._state(scope) for scope in request.scopes}
        model = max(state.model for state in states.values())
        if vectors:
            try:
                vectors.check(model)
            except ModelError as failure:
                vectors, notes = None, [failure.message]
        if vectors is None or (notes and not any(state.last_embedded for state in states.values())):
            return Search(store, request, None, [keyword_note(notes[0])]).run(self._indexes, states, 0)
        return Search(store, request, vectors.embed, notes).run(self._indexes, states, model)

    def reembed(self, embedder: EmbedderSpec, on_progress: Callable[[int, int], None]) -> tuple[str, int]:
        """The name of the model that now serves, and how many turns it embedded."""
        vectors = self._vectors if embedder is None else self._vectors_by(embedder)
        if vectors is None:
            raise InvalidInput("There is no embedder to embed with. Name one.", "bad_embedder")
        embedded = vectors.reembed(on_progress)
        self._vectors = vectors
        return vectors.name, embedded
