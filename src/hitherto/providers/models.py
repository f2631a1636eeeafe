"""Embedders and rerankers as callers name them, loaded on first use and checked on every call."""

from __future__ import annotations

import math
import os
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from hitherto.errors import InvalidInput, shown
from hitherto.providers.failure import ModelError, blamed_on
from hitherto.providers.files import ModelFiles

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

EmbedderSpec: TypeAlias = str | os.PathLike[str] | Callable[[list[str]], Any] | Literal[False] | None
RerankerSpec: TypeAlias = str | os.PathLike[str] | Callable[[str, list[str]], Any] | None

EMBEDDER_VARIABLE = "HITHERTO_EMBEDDER"
DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2:onnx/model_quantized.onnx"
_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
# After a model failed to load, calls fail at once for this long, so each does not wait for a dead network.
RELOAD_SECONDS = 300


class _Loader:
    """A function that is built on its first call."""

    def __init__(self, name: str, load: Callable[[], Callable[..., Any]]) -> None:
        self._name, self._load = name, load
        self._function: Callable[..., Any] | None = None
        self._failure: ModelError | None = None
        self._retry_at = 0.0
        self._lock = threading.Lock()

    def __call__(self, *arguments: object) -> Any:
        return (self._function or self._loaded())(*arguments)

    def _loaded(self) -> Callable[..., Any]:
        with self._lock:
            if self._failure and time.monotonic() < self._retry_at:
                raise ModelError(self._failure.message, self._failure.code)
            try:
                with blamed_on(f"Loading {self._name}"):
                    self._function = self._function or self._load()
            except ModelError as failure:
                self._failure, self._retry_at = failure, time.monotonic() + RELOAD_SECONDS
                raise
            return self._function


class Embedder:
    """Texts to unit vectors. `named` is false when `name` is only what Python calls the function."""

    def __init__(self, name: str, function: Callable[[list[str]], Any], *, named: bool = True) -> None:
        self.name, self.named, self._function = name, named, function

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        import numpy as np

        with blamed_on(f"The embedder {self.name}"):
            vectors = np.array(self._function(list(texts)), np.float32)
        if (
            vectors.ndim != 2
            or len(vectors) != len(texts)
            or not vectors.size
            or not np.isfinite(vectors).all()
        ):
            raise ModelError(
                f"The embedder {self.name} must return one vector of finite numbers for each text; "
                f"for {len(texts)} it returned an array of shape {vectors.shape}.",
                "bad_vectors",
            )
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
        return vectors


class Reranker:
    """A query and texts to one score for each text, higher for a better match."""

    def __init__(self, name: str, function: Callable[[str, list[str]], Any]) -> None:
        self.name, self._function = name, function

    def __call__(self, query: str, texts: Sequence[str]) -> list[float]:
        with blamed_on(f"The reranker {self.name}"):
            scores = [float(score) for score in self._function(query, list(texts))]
        if len(scores) != len(texts) or not all(map(math.isfinite, scores)):
            raise ModelError(
                f"The reranker {self.name} must return one finite number for each text.", "bad_scores"
            )
        return scores


def embedder_for(spec: EmbedderSpec) -> Embedder | None:
    """The embedder that a caller means, or None for keywords only. Nothing is loaded yet."""
    if isinstance(spec, Embedder):
        return spec
    if spec is None:
        spec = os.environ.get(EMBEDDER_VARIABLE) or "default"
    if spec is False or (isinstance(spec, str) and spec.lower() in ("none", "off", "false")):
        return None
    if isinstance(spec, str) and spec.lower().startswith(("http://", "https://")):
        from hitherto.providers.endpoint import EndpointEmbedder

        endpoint = EndpointEmbedder(spec)
        return Embedder(endpoint.model, endpoint)
    if spec in ("default", DEFAULT_EMBEDDER):
        return Embedder(DEFAULT_EMBEDDER, _DEFAULT)
    if isinstance(spec, str | os.PathLike) and spec:
        files = ModelFiles.parse(spec)
        return Embedder(files.name, _Loader(files.name, lambda: _onnx().OnnxEmbedder(files)))
    # A sentence-transformers model is callable too, but `encode` is what embeds.
    function = spec if isinstance(spec, str | bytes) else getattr(spec, "encode", spec)
    if not callable(function):
        raise InvalidInput(
            f"Can't use {shown(spec)} as an embedder. Give a hub name, a folder, BASE_URL#MODEL, "
            "a function from texts to vectors, or False.",
            "bad_embedder",
        )
    name = getattr(spec, "name", None)
    return (
        Embedder(name, function)
        if isinstance(name, str)
        else Embedder(_python_name(spec), function, named=False)
    )


def reranker_for(spec: RerankerSpec) -> Reranker | None:
    if spec is None:
        return None
    if isinstance(spec, str | os.PathLike) and spec:
        return _onnx_reranker(ModelFiles.parse(spec))
    if not callable(spec):
        raise InvalidInput(
            f"Can't use {shown(spec)} as a reranker. Give a hub name, a folder, "
            "or a function from a query and texts to scores.",
            "bad_reranker",
        )
    return Reranker(_python_name(spec), spec)


@lru_cache(maxsize=4)
def _onnx_reranker(files: ModelFiles) -> Reranker:
    return Reranker(files.name, _Loader(files.name, lambda: _onnx().OnnxReranker(files)))


def _python_name(function: object) -> str:
    return str(getattr(function, "__qualname__", type(function).__qualname__))


def _onnx() -> Any:
    from hitherto.providers import onnx

    return onnx


def _load_default() -> Any:
    files = replace(ModelFiles.parse(DEFAULT_EMBEDDER), revision=_DEFAULT_REVISION)
    return _onnx().OnnxEmbedder(files, read_settings=False)


# Shared by every store that the process opens.
_DEFAULT = _Loader(DEFAULT_EMBEDDER, _load_default)
