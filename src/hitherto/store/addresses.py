"""The ids of a write's rows, by input index, in memory that does not grow with the write."""

import tempfile
import weakref
from typing import IO

from hitherto.model.entry import ADDRESS_BYTES
from hitherto.store.spool import staging

NO_ADDRESS = bytes(ADDRESS_BYTES)
_BYTES_IN_MEMORY = 2**20


class Addresses:
    """The newest are in memory, and those before them in a private temporary file."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._in_file = 0
        self._newest = bytearray()

    def put(self, index: int, address: bytes) -> None:
        start = index * ADDRESS_BYTES - self._in_file
        if start == len(self._newest) < _BYTES_IN_MEMORY:
            self._newest += address
        elif 0 <= start < _BYTES_IN_MEMORY:
            self._newest += bytes(max(start - len(self._newest), 0))
            self._newest[start : start + ADDRESS_BYTES] = address
        elif start < 0:
            self._write(index * ADDRESS_BYTES, address)
        else:
            self._write(self._in_file, self._newest)
            self._in_file, self._newest = index * ADDRESS_BYTES, bytearray(address)

    def ids(self) -> list[str | None]:
        packed = b""
        if self._file:
            self._file.seek(0)
            packed = self._file.read().ljust(self._in_file, b"\0")
        packed += self._newest
        addresses = (packed[start : start + ADDRESS_BYTES] for start in range(0, len(packed), ADDRESS_BYTES))
        return [None if address == NO_ADDRESS else address.hex() for address in addresses]

    def _write(self, offset: int, packed: bytes | bytearray) -> None:
        with staging():
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            self._file.seek(offset)
            self._file.write(packed)
