"""Gives stored turns their vectors, and sees to it that a tenant's vectors all come from one model.

A model is never called while the write lock is held. Writing vectors adds no knowledge, so it takes no stamp.
"""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from hitherto.backends.base import Backend
from hitherto.backends.turns import StoredModel, StoredTurn
from hitherto.errors import StoreError
from hitherto.providers.failure import ModelError
from hitherto.providers.models import Embedder
from hitherto.text.packing import spans
from hitherto.text.passages import embedded_text

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_log = logging.getLogger("hitherto")

# Turns that are embedded between two commits, and passages that go to the embedder at once.
BATCH = 256

# Stored probes are vectors of this text, so it can never change.
_PROBE = "I moved to a house by the sea in March, and my sister now works in the city. What did we eat? 42"
# Quantised models differ a little between processors; different models differ far more.
_SAME_MODEL = 0.95


class Vectors:
    """One tenant's vectors, as made by one embedder."""

    def __init__(self, backend: Backend, tenant: str, embedder: Embedder) -> None:
        self._backend, self._tenant, self._embedder = backend, tenant, embedder
        self._probe: NDArray[np.float32] | None = None
        self._checked = 0
        # So that threads which write to one scope do not each embed the others' turns as well.
        self._busy: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        self._busy_lock = threading.Lock()

    @property
    def embedder(self) -> Embedder:
        return self._embedder

    @property
    def name(self) -> str:
        return self._embedder.name

    def check(self, model: int) -> None:
        """Raise unless `model`, the tenant's active one or 0, is this embedder."""
        if model in (0, self._checked):
            return
        stored = next(
            (each for each in self._backend.turns(self._tenant, "").models() if each.id == model), None
        )
        if stored is None:
            raise ModelError("The store's embedder was changed just now. Try again.", "embedder_changed")
        if not self._is(stored):
            ours = f"another model that is also called {self.name}" if stored.name == self.name else self.name
            raise StoreError(
                f"The store's vectors were made by {stored.name}, and it was opened with {ours}. "
                "Open it with the first, or re-embed it with the second: "
                "db.reembed(), or `hitherto reembed`.",
                "embedder_mismatch",
            )
        self._checked = model

    def _is(self, stored: StoredModel) -> bool:
        import numpy as np

        if (stored.named or self._embedder.named) and stored.name != self.name:
            return False
        ours, theirs = self._probed(), np.frombuffer(stored.probe, "<f4")
        if ours.shape != theirs.shape:
            return False
        return float(ours @ theirs) >= _SAME_MODEL if ours.any() or theirs.any() else stored.name == self.name

    def _probed(self) -> NDArray[np.float32]:
        if self._probe is None:
            self._probe = self._embedder([_PROBE])[0]
        return self._probe

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        dimension = len(self._probed())
        vectors = self._embedder(texts)
        if vectors.shape[1] != dimension:
            raise ModelError(
                f"The embedder {self.name} gave vectors of {dimension} numbers, then of {vectors.shape[1]}.",
                "bad_vectors",
            )
        return vectors

    def catch_up(self, scope: str, most: int, *, wait: bool) -> None:
        """Embed the oldest turns that lack vectors. Without `wait`, leave that to a thread that is at it."""
        with self._busy_lock:
            busy = self._busy.setdefault(scope, threading.Semaphore())
        if not busy.acquire(blocking=wait):
            return
        try:
            model = self._backend.turns(self._tenant, scope).state().model or self._register()
            self.check(model)
            for done in accumulate(self._fill(scope, model, min(most, BATCH))):
                if done >= most:
                    break
        finally:
            busy.release()

    def embed_again(self, scope: str, numbers: Sequence[int]) -> None:
        """Give masked turns the vectors of what is left of them."""
        reader = self._backend.turns(self._tenant, scope)
        if model := reader.state().model:
            self.check(model)
            turns = reader.numbered(numbers)
            vectors = self._vectors_of(turns)
            with self._backend.transaction(self._tenant) as transaction:
                now = reader.numbered(numbers)
                unchanged = [each for each, turn in zip(vectors, turns, strict=True) if turn in now]
                transaction.eraser(scope).replace_vectors(model, unchanged)
                transaction.commit(transaction.latest_stamp)

    def _register(self) -> int:
        """The active model's id. The first embedder that gets here is the tenant's."""
        probe = self._probed().astype("<f4").tobytes()
        with self._backend.transaction(self._tenant) as transaction:
            models = transaction.embedders()
            if active := next((each for each in models.models() if each.active), None):
                return active.id
            model = models.add(self.name, self._embedder.named, probe)
            models.activate(model)
            transaction.commit(transaction.latest_stamp)
        self._checked = model
        return model

    def _fill(self, scope: str, model: int, batch: int = BATCH) -> Iterator[int]:
        """Embed a scope's remaining turns, and yield the size of each batch once it is committed."""
        reader = self._backend.turns(self._tenant, scope)
        after = reader.last_embedded(model)
        while True:
            erasures = reader.state().erasures
            if not (turns := reader.page(after, batch)):
                return
            vectors = self._vectors_of(turns)
            with self._backend.transaction(self._tenant) as transaction:
                if reader.state().erasures != erasures:
                    continue  # They may be the vectors of words that are gone.
                transaction.turns(scope).add_vectors(model, vectors)
                transaction.commit(transaction.latest_stamp)
            after = turns[-1].number
            yield len(turns)

    def _vectors_of(self, turns: list[StoredTurn]) -> list[tuple[int, bytes]]:
        by_turn = [
            [embedded_text(turn.text[start:end], turn.speaker) for start, end in spans(passages)]
            for _, passages, turn in turns
        ]
        texts = [text for each in by_turn for text in each]
        rows = [
            vector.tobytes()
            for start in range(0, len(texts), BATCH)
            for vector in self._embed_each(texts[start : start + BATCH]).astype("<f2")
        ]
        bounds = pairwise([0, *accumulate(map(len, by_turn))])
        return [
            (turn.number, b"".join(rows[start:end])) for turn, (start, end) in zip(turns, bounds, strict=True)
        ]

    def _embed_each(self, texts: list[str]) -> NDArray[np.float32]:
        """A text that a working model refuses is embedded in halves, so that it holds up no other."""
        import numpy as np

        try:
            return self.embed(texts)
        except ModelError as failure:
            if failure.code == "bad_vectors":
                raise
            # This raises if the model is down, and then the texts are not at fault.
            self._embedder([_PROBE])
        if len(texts) > 1:
            middle = len(texts) // 2
            return np.concatenate([self._embed_each(texts[:middle]), self._embed_each(texts[middle:])])
        [text] = texts
        if len(text) <= len(_PROBE) // 4:
            _log.warning(
                "The embedder %s refuses a few words of a turn. They are found by keyword.", self.name
            )
            return np.zeros((1, len(self._probed())), np.float32)
        middle = len(text) // 2
        whole: NDArray[np.float32] = self._embed_each([text[:middle], text[middle:]]).sum(
            axis=0, keepdims=True
        )
        return whole / max(float(np.linalg.norm(whole)), 1e-30)

    def reembed(self, on_progress: Callable[[int, int], None]) -> int:
        """Make this embedder the tenant's, in all scopes, and count the turns that it embedded.

        New vectors are built beside the old ones, which serve until one commit swaps them. If that is never
        reached, the store is as it was, and the next call goes on where this one stopped.
        """
        model = self._stage()
        readers = {
            scope: self._backend.turns(self._tenant, scope) for scope in self._backend.scopes(self._tenant)
        }
        total = sum(reader.count(reader.last_embedded(model)) for reader in readers.values())
        done = 0
        for done in accumulate(size for scope in readers for size in self._fill(scope, model)):
            on_progress(done, max(done, total))
        with self._backend.transaction(self._tenant) as transaction:
            models = transaction.embedders()
            others = {each.id for each in models.models()}
            if model not in others:
                raise StoreError(
                    "Another re-embedding took over, and this one was dropped.", "reembed_overtaken"
                )
            for other in others - {model}:
                models.remove(other)
            models.activate(model)
            transaction.commit(transaction.latest_stamp)
        return done

    def _stage(self) -> int:
        """The id under which this embedder's vectors are kept. Those of an abandoned attempt are dropped."""
        probe = self._probed().astype("<f4").tobytes()
        with self._backend.transaction(self._tenant) as transaction:
            models = transaction.embedders()
            stored = models.models()
            if ours := next((each for each in stored if self._is(each)), None):
                return ours.id
            for each in stored:
                if not each.active:
                    models.remove(each.id)
            model = models.add(self.name, self._embedder.named, probe)
            transaction.commit(transaction.latest_stamp)
        return model
