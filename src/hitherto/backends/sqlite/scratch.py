"""A temporary file of numbered blocks, encrypted with a key that is never stored."""

import os
import secrets
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import apsw

from hitherto.backends.sqlite import files
from hitherto.errors import StoreError

# One transaction that never ends: pages reach the disk as the small cache overflows.
_START = """
    PRAGMA page_size = 32768; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -1024;
    BEGIN; CREATE TABLE block (number INTEGER PRIMARY KEY, data BLOB)"""


@contextmanager
def _staging() -> Iterator[None]:
    try:
        yield
    except (OSError, apsw.Error) as error:
        raise StoreError(
            f"Can't stage the write in a temporary file ({error}). Free some space, or set TMPDIR. "
            "The write was undone.",
            "cannot_stage",
        ) from error


def _remove(name: str) -> None:
    with suppress(OSError):
        Path(name).unlink()


def _close(connection: apsw.Connection, name: str) -> None:
    connection.close(force=True)
    _remove(name)


class SqliteScratch:
    def __init__(self) -> None:
        self.blocks = 0
        with _staging():
            descriptor, name = tempfile.mkstemp(prefix="hitherto-")
            os.close(descriptor)
            self._connection = apsw.Connection(name)
            self._finalize = weakref.finalize(self, _close, self._connection, name)
            if files.can_encrypt():
                files.unlock(self._connection, f"x'{secrets.token_hex(32)}'")
            self._connection.execute(_START).fetchall()
        # At once where the system allows it, so that not even a killed process leaves it behind.
        _remove(name)

    def close(self) -> None:
        self._finalize()

    def append(self, block: bytes) -> None:
        with _staging():
            self._connection.execute("INSERT INTO block VALUES (?, ?)", (self.blocks, block))
        self.blocks += 1

    def read(self, number: int) -> bytes:
        with _staging():
            return bytes(self._connection.execute("SELECT data FROM block WHERE number = ?", (number,)).get)
