"""Room on disk for what a large write must set aside, whichever back end holds the store."""

from typing import Protocol


class Scratch(Protocol):
    """Blocks, numbered from 0. No one can read them from the disk, and they are gone when it is closed."""

    blocks: int

    def append(self, block: bytes) -> None: ...

    def read(self, number: int) -> bytes: ...

    def close(self) -> None: ...


def new_scratch() -> Scratch:
    from hitherto.backends.sqlite.scratch import SqliteScratch

    return SqliteScratch()
