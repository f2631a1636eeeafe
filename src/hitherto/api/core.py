"""What all parts of a `Memory` share: its store, its scopes and its lifetime."""

from collections.abc import Callable
from copy import copy
from functools import lru_cache
from typing import Any, Self, TypeVar

from hitherto.backends.base import Backend
from hitherto.memory.conversations import ConversationMemory
from hitherto.memory.settings import Settings
from hitherto.providers.models import EmbedderSpec, embedder_for
from hitherto.store.handle import COMMON_SCOPE, Store, exact_name

_SCOPES_KEPT = 1024


class Core:
    def __init__(self, store: Store, settings: Settings, *, embedder: EmbedderSpec = None) -> None:
        self._store = store
        loaded: Any = embedder_for(embedder)
        self._embedder: EmbedderSpec = False
        if loaded is not None:
            self._embedder = loaded
        self._conversations = ConversationMemory(store, self._embedder, settings)
        self._owns_backend = True
        # Kept, so that a view made for each request does not start with cold caches.
        self._store_in: Callable[[str], Store] = lru_cache(_SCOPES_KEPT)(store.in_scope)

    def scope(self, name: str) -> Self:
        """A view whose facts and turns are those of one end user or project. It shares this connection."""
        view = copy(self)
        view._store = self._store_in(exact_name(name, "scope")).written_by(self._store.by)
        view._owns_backend = False
        return view

    def close(self) -> None:
        """Close the store and all its views. Closing a view does nothing."""
        if self._owns_backend:
            self._store.backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<hitherto.Memory tenant={self._store.tenant!r} scope={self._store.scope!r}>"


def store_of(db: Core) -> Store:
    """For the package's own doors. It is no part of the public surface."""
    return db._store


def conversations_of(db: Core) -> ConversationMemory:
    return db._conversations


def is_remote(db: Core) -> bool:
    """Whether a server holds the store, so that there is no `store_of` it here."""
    return "_store" not in vars(db)


def is_server(location: object) -> bool:
    return isinstance(location, str) and location.lower().startswith(("http://", "https://"))


_Memory = TypeVar("_Memory", bound=Core)


def written_by(db: _Memory, by: str) -> _Memory:
    """A view whose writes carry `by`, for a door that knows who is calling."""
    view = copy(db)
    view._store, view._owns_backend = db._store.written_by(by), False
    return view


def common_view(db: _Memory) -> _Memory:
    """A view of the common scope of the same tenant, for a door that knows that its caller may reach it."""
    view = copy(db)
    view._store, view._owns_backend = db._store_in(COMMON_SCOPE).written_by(db._store.by), False
    return view


def seen_through(db: _Memory, backend: Backend) -> _Memory:
    """A view of the tenant that reaches the store only by `backend`, and shares the models and indexes."""
    view = copy(db)
    view._store, view._owns_backend = db._store.through(backend, db._store.tenant), False
    view._store_in = lru_cache(_SCOPES_KEPT)(view._store.in_scope)
    return view


def for_tenant(db: _Memory, tenant: str, *, forget: str | None = None) -> _Memory:
    """A view of another tenant, with the same models. `forget` replaces that setting."""
    view = copy(db)
    settings = copy(db._conversations.settings)
    settings.forget = forget or settings.forget
    store = db._store.through(db._store.backend, exact_name(tenant, "tenant"))
    Core.__init__(view, store, settings, embedder=db._embedder)
    view._owns_backend = False
    return view
