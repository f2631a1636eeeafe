"""Embedders and rerankers that run in this process. A text too long for the model is read in windows."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hitherto.providers.files import ModelFiles
from hitherto.providers.network import Network, Tokens

# What the smallest common models were trained on, for one that does not state its own.
_USUAL_TOKENS = 256
_PAIR_TOKENS = 512


class OnnxEmbedder:
    def __init__(self, files: ModelFiles, *, read_settings: bool = True) -> None:
        self._network = Network(files)
        length = files.settings("sentence_bert_config.json") if read_settings else {}
        pooling = files.settings("1_Pooling/config.json") if read_settings else {}
        self._most_tokens = int(length.get("max_seq_length") or _USUAL_TOKENS)
        self._first_token_only = bool(pooling.get("pooling_mode_cls_token"))

    def __call__(self, texts: Sequence[str]) -> NDArray[Any]:
        windows = [self._windows(self._network.tokenize(text).ids) for text in texts]
        pooled = self._network.run([window for each in windows for window in each], self._pool)
        return np.add.reduceat(pooled, _firsts(windows))

    def _windows(self, ids: list[int]) -> list[Tokens]:
        if len(ids) <= self._most_tokens:
            return [Tokens(ids, [0] * len(ids))]
        opening, *body, closing = ids
        size = math.ceil(len(body) / math.ceil(len(body) / (self._most_tokens - 2)))
        windows = ([opening, *body[start : start + size], closing] for start in range(0, len(body), size))
        return [Tokens(window, [0] * len(window)) for window in windows]

    def _pool(self, output: NDArray[Any]) -> NDArray[Any]:
        if output.ndim == 2:
            return output
        # A sum, not a mean: each window then counts by its length, and vectors are normalised later.
        pooled: NDArray[Any] = output[:, 0].copy() if self._first_token_only else output.sum(axis=1)
        return pooled


class OnnxReranker:
    """A cross-encoder. A text scores as its best window."""

    def __init__(self, files: ModelFiles) -> None:
        self._network = Network(files)

    def __call__(self, query: str, texts: Sequence[str]) -> NDArray[Any]:
        windows = [self._windows(query, text) for text in texts]
        # With two classes, the last is "relevant".
        scores = self._network.run(
            [window for each in windows for window in each],
            lambda output: output.reshape(len(output), -1)[:, -1],
        )
        return np.maximum.reduceat(scores, _firsts(windows))

    def _windows(self, query: str, text: str) -> list[Tokens]:
        pair = self._network.tokenize(query, text)
        if len(pair.ids) <= _PAIR_TOKENS:
            return [pair]
        if len(query) > len(text):
            middle = len(query) // 2
            return self._windows(query[:middle], text) + self._windows(query[middle:], text)
        middle = len(text) // 2
        return self._windows(query, text[:middle]) + self._windows(query, text[middle:])


def _firsts(windows: list[list[Tokens]]) -> NDArray[Any]:
    return np.cumsum([0, *map(len, windows[:-1])])
