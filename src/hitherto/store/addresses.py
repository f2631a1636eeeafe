"""The ids of a write's rows, by input index, in memory that does not grow with the write."""

from hitherto.backends.scratch import Scratch, new_scratch
from hitherto.model.entry import ADDRESS_BYTES

NO_ADDRESS = bytes(ADDRESS_BYTES)
_BYTES_IN_MEMORY = 2**20
_OFFSET_BYTES = 8


class Addresses:
    """The newest are in memory, and those before them in an encrypted temporary file."""

    def __init__(self) -> None:
        self._file: Scratch | None = None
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
        packed = bytearray(self._in_file) + self._newest
        for block in map(self._file.read, range(self._file.blocks)) if self._file else ():
            offset = int.from_bytes(block[:_OFFSET_BYTES])
            packed[offset : offset + len(block) - _OFFSET_BYTES] = block[_OFFSET_BYTES:]
        addresses = (packed[start : start + ADDRESS_BYTES] for start in range(0, len(packed), ADDRESS_BYTES))
        return [None if address == NO_ADDRESS else address.hex() for address in addresses]

    def _write(self, offset: int, packed: bytes | bytearray) -> None:
        self._file = self._file or new_scratch()
        self._file.append(offset.to_bytes(_OFFSET_BYTES) + packed)
