"""A transformer in ONNX Runtime, with its tokenizer."""

import mmap
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from hitherto.providers.files import ModelFiles

# Larger batches leave the processor's cache and are slower.
_BATCH_TOKENS = 512


class Tokens(NamedTuple):
    ids: list[int]
    types: list[int]


class Network:
    """Its output for a text never depends on the other texts of the call."""

    def __init__(self, files: ModelFiles) -> None:
        path = files.network_file()
        self._tokenizer = _whole_text_tokenizer(str(files.require("tokenizer.json")))
        onnxruntime = _quiet_runtime()
        options = onnxruntime.SessionOptions()
        # One text on each core is faster than each text on all cores, and no idle thread spins.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        self._inputs = {each.name for each in self._session.get_inputs()}
        # Dynamic quantisation scales by the whole batch, so such a model takes one text at a time.
        self._batch_tokens = 1 if _mentions(path, b"DynamicQuantizeLinear") else _BATCH_TOKENS

    def tokenize(self, text: str, second: str | None = None) -> Tokens:
        if second is None:
            found = self._tokenizer.encode(text)
        else:
            [found] = self._tokenizer.encode_batch([(text, second)])
        return Tokens(list(found.ids), list(found.type_ids))

    def run(self, inputs: Sequence[Tokens], reduce: Callable[[NDArray[Any]], NDArray[Any]]) -> NDArray[Any]:
        """A row for each input. `reduce` makes a batch's first output small before the next batch runs."""

        def run_batch(rows: list[int]) -> NDArray[Any]:
            ids = np.array([inputs[row].ids for row in rows], np.int64)
            feed = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.array([inputs[row].types for row in rows], np.int64),
            }
            return reduce(self._session.run(None, {name: feed[name] for name in self._inputs})[0])

        batches = list(self._batches(inputs))
        if len(batches) == 1:
            return run_batch(batches[0])
        with ThreadPoolExecutor(_cores()) as pool:
            outputs = np.concatenate(list(pool.map(run_batch, batches)))
        return outputs[np.argsort(np.concatenate(batches))]

    def _batches(self, inputs: Sequence[Tokens]) -> Iterator[list[int]]:
        """Inputs of equal length go together, so nothing is padded."""
        by_length: dict[int, list[int]] = {}
        for row, each in enumerate(inputs):
            by_length.setdefault(len(each.ids), []).append(row)
        for length, rows in sorted(by_length.items(), reverse=True):
            size = max(1, self._batch_tokens // max(1, length))
            yield from (rows[start : start + size] for start in range(0, len(rows), size))


def _quiet_runtime() -> Any:
    # Importing it starts an uploader and writes a device id, unless this is set first.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime  # type: ignore[import-untyped]

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def _whole_text_tokenizer(path: str) -> Any:
    tokenizer: Any = Tokenizer.from_file(path)
    if hasattr(tokenizer, "compile"):
        tokenizer.truncation = tokenizer.padding = None
        return tokenizer.compile()
    # Before 1.0, which transformers still installs.
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def _mentions(path: Path, operator: bytes) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.find(operator) >= 0


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
