"""A tenant's conversation memory: its embedder and its indexes, which all views of the tenant share."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from hitherto.backends.turns import TurnState
from hitherto.errors import InvalidInput, StoreError
from hitherto.memory.forgetting.scrubbing import scrub
from hitherto.memory.outcomes import Processed
from hitherto.memory.remember import Call, Remembered, store_messages
from hitherto.memory.settings import ExtractorSpec, Settings
from hitherto.memory.vectors import BATCH, Vectors
from hitherto.memory.work import Work
from hitherto.model.instant import Instant
from hitherto.providers.failure import ModelError
from hitherto.providers.models import Embedder, EmbedderSpec, embedder_for
from hitherto.retrieval.results import Recall, keyword_note, unembedded_note
from hitherto.store.handle import Store

if TYPE_CHECKING:
    from hitherto.memory.forgetting.eraser import Eraser
    from hitherto.memory.forgetting.expiry import Expiry
    from hitherto.retrieval.indexes import Indexes
    from hitherto.retrieval.request import Request

# How many turns that earlier calls left without vectors one call makes up for, so that none takes long.
CATCH_UP_TURNS = BATCH


class ConversationMemory:
    def __init__(self, store: Store, embedder: EmbedderSpec, settings: Settings) -> None:
        self.settings = settings
        self._backend, self._tenant = store.backend, store.tenant
        self._embedder = embedder
        self._vectors = self._vectors_by(embedder)

    def vectors_for(self, tenant: str) -> Vectors | None:
        embedder = embedder_for(self._embedder)
        return None if embedder is None else Vectors(self._backend, tenant, embedder)

    @property
    def embedder(self) -> Embedder | None:
        return None if self._vectors is None else self._vectors.embedder

    def _vectors_by(self, spec: EmbedderSpec) -> Vectors | None:
        embedder = embedder_for(spec)
        return None if embedder is None else Vectors(self._backend, self._tenant, embedder)

    @cached_property
    def _indexes(self) -> Indexes:
        from hitherto.retrieval.indexes import Indexes

        return Indexes(self._backend, self._tenant)

    def _state(self, scope: str) -> TurnState:
        return self._backend.turns(self._tenant, scope).state()

    def check_embedder(self, store: Store) -> None:
        """Another model is refused before anything is stored. One that is down must not cost the turns."""
        if self._vectors:
            with suppress(ModelError):
                self._vectors.check(self._state(store.scope).model)

    def embed_new(self, store: Store, turns: int) -> tuple[str, ...]:
        """Embed this many turns that were just stored. Gives notes on any that are left without vectors."""
        if self._vectors is None:
            return ()
        notes = self._catch_up(self._vectors, store.scope, 2 * turns + CATCH_UP_TURNS, wait=True)
        left = self._backend.turns(self._tenant, store.scope).count(self._state(store.scope).last_embedded)
        return (*notes, *[unembedded_note(left)] * bool(left))

    def remember(self, store: Store, call: Call) -> Remembered:
        vectors = self._vectors
        if call.wait:
            self.check_embedder(store)
        receipt, turns = store_messages(store, call, extracts=self.settings.extracts)
        work = self.work(store)
        if call.wait and (stamp := work.take(turns)):
            receipt = replace(receipt, known=Instant(stamp))
        facts = work.finish()
        notes, left = [], 0
        if vectors:
            if call.wait:
                notes = self._catch_up(vectors, store.scope, 2 * receipt.recorded + CATCH_UP_TURNS, wait=True)
            left = self._backend.turns(self._tenant, store.scope).count(
                self._state(store.scope).last_embedded
            )
            notes += [unembedded_note(left)] if left and call.wait else []
        return Remembered(**vars(receipt), unembedded=left, notes=(*notes, *facts.notes), facts=facts)

    def reprocess(self, stores: list[Store], extractor: ExtractorSpec, session: str | None) -> Processed:
        reader = copy(self)
        reader.settings = self.settings.with_extractor(extractor)
        for store in stores:
            reader.work(store).requeue(session)
        return reader.process(stores, None, retry=True)

    def process(self, stores: Iterable[Store], most: int | None, *, retry: bool) -> Processed:
        result = Processed()
        for store in stores:
            work = self.work(store, result)
            work.drain(None if most is None else most - result.processed, retry=retry)
            if most != 0:
                self._expiry.run(store, result)
            work.finish()
            if self._vectors and most != 0:
                result.warnings += self._catch_up(
                    self._vectors, store.scope, sys.maxsize if most is None else most, wait=True
                )
        result.warnings += scrub(self._backend)
        return result

    def work(self, store: Store, result: Processed | None = None) -> Work:
        return Work(store, self.settings, result or Processed(), partial(self._erased, store))

    def eraser(self, store: Store) -> Eraser:
        from hitherto.memory.forgetting.eraser import Eraser

        return Eraser(store, self.settings, self._erased)

    @cached_property
    def _expiry(self) -> Expiry:
        from hitherto.memory.forgetting.expiry import Expiry

        return Expiry(self.eraser)

    def _erased(self, store: Store, masked_turns: list[int]) -> None:
        from hitherto.memory.forgetting.keying import key_ids

        key_ids(store, masked_turns)
        if "_indexes" in vars(self):
            self._indexes.drop(store.scope)
        self._embed_again(store.scope, masked_turns)

    def _embed_again(self, scope: str, turns: list[int]) -> None:
        # If the model is down they keep their zeros, which hold nothing of what was erased.
        with suppress(ModelError, StoreError):
            if self._vectors and turns:
                self._vectors.embed_again(scope, turns)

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
            return Search(store, request, self.settings.reading, None, [keyword_note(notes[0])]).run(
                self._indexes, states, 0
            )
        return Search(store, request, self.settings.reading, vectors.embed, notes).run(
            self._indexes, states, model
        )

    def reembed(self, embedder: EmbedderSpec, on_progress: Callable[[int, int], None]) -> tuple[str, int]:
        """The name of the model that now serves, and how many turns it embedded."""
        vectors = self._vectors if embedder is None else self._vectors_by(embedder)
        if vectors is None:
            raise InvalidInput("There is no embedder to embed with. Name one.", "bad_embedder")
        embedded = vectors.reembed(on_progress)
        self._vectors = vectors
        return vectors.name, embedded
