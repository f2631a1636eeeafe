"""Vectors kept between runs, by model and text, because embedding the data sets takes over an hour."""

import hashlib
import sqlite3
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hitherto.providers.models import embedder_for

FOLDER = Path.home() / ".cache" / "hitherto-bench"


class CachedEmbedder:
    """An embedder that computes only what it has not seen. An interrupted run resumes."""

    def __init__(self, spec: str = "default") -> None:
        embedder = embedder_for(spec)
        assert embedder is not None
        self.name, self._embed = embedder.name, embedder
        FOLDER.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(FOLDER / "vectors.db", timeout=60, check_same_thread=False)
        self._db.execute("pragma journal_mode = wal")
        self._db.execute("create table if not exists vectors(key blob primary key, vector blob not null)")

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        found = {text: self.stored(text) for text in texts}
        if new := [text for text, vector in found.items() if vector is None]:
            found.update(
                zip(new, (vector.astype("<f4").tobytes() for vector in self._embed(new)), strict=True)
            )
            with self._db:
                rows = [(self._key(text), found[text]) for text in new]
                self._db.executemany("insert or ignore into vectors values (?, ?)", rows)
        return np.array([np.frombuffer(found[text], "<f4") for text in texts])

    def stored(self, text: str) -> bytes | None:
        row = self._db.execute("select vector from vectors where key = ?", (self._key(text),)).fetchone()
        return row[0] if row else None

    def _key(self, text: str) -> bytes:
        return hashlib.blake2b(f"{self.name}\0{text}".encode(), digest_size=16).digest()
