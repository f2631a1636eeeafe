"""`open()` and the object that it returns."""

import os
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, Literal

from hitherto import backends
from hitherto.api.conversations import Conversations
from hitherto.api.core import is_server
from hitherto.api.documents import Documents
from hitherto.api.erasure import Erasure
from hitherto.api.facts import Facts
from hitherto.api.files import Files
from hitherto.api.graph import Graph
from hitherto.api.pipeline import Pipeline
from hitherto.api.questions import Questions
from hitherto.api.rules import Rules
from hitherto.api.upkeep import Upkeep, key_to_open_with
from hitherto.errors import InvalidInput, shown
from hitherto.memory.settings import ExtractorSpec, Settings, VocabularySpec
from hitherto.store.handle import Store, exact_name


class Memory(Facts, Files, Graph, Questions, Conversations, Pipeline, Erasure, Rules, Documents, Upkeep):
    """One tenant of a store, or one scope of it. Threads may share it. Get one from `hitherto.open`."""


def open(
    location: str | os.PathLike[str],
    tenant: str = "default",
    clock: Callable[[], datetime] | None = None,
    key: str | None = None,
    embedder: Any = None,
    *,
    create: bool = True,
    extractor: ExtractorSpec = None,
    vocabulary: VocabularySpec = None,
    stages: Mapping[str, Callable[..., Any]] | None = None,
    forget: Literal["auto", "ask"] | None = None,
) -> Memory:
    """Open the store in a file, or a new one in ":memory:". With `create=False`, the file must exist.

    `key`, or else HITHERTO_KEY, encrypts a new file and opens an encrypted one. For a server's
    address, "https://...", it is the API key, or else HITHERTO_API_KEY is.

    The last four arguments say how turns become facts, and docs/facts.md explains them. With
    `extractor=False`, turns are stored and recalled but give no facts.
    """
    exact_name(tenant, "tenant")
    if not isinstance(location, str | os.PathLike):
        raise InvalidInput(f'Give the path of a file, or ":memory:", not {shown(location)}.', "bad_location")
    if not (clock is None or callable(clock)):
        raise InvalidInput(
            f"clock must be a function that returns a datetime, not {shown(clock)}.", "bad_clock"
        )
    if is_server(location):
        from hitherto.api.remote import connect

        chosen = {"clock": clock, "embedder": embedder, "extractor": extractor, "vocabulary": vocabulary}
        return connect(str(location), tenant, key, chosen | {"stages": stages, "forget": forget})
    settings = Settings(extractor, vocabulary, stages, forget)
    backend = backends.connect(os.fspath(location), create=create, key=key_to_open_with(key))
    try:
        return Memory(Store(backend, tenant, clock=clock), settings, embedder=embedder)
    except BaseException:
        backend.close()
        raise
