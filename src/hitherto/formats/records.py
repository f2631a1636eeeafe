"""What every reader of a table yields, whatever the format: a line, the names of its cells, and the cells."""

from __future__ import annotations

import pickle
from collections.abc import Iterable, Iterator
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple, TypeAlias

from hitherto.errors import FileError

# Columns that hitherto adds to the files it writes. They are no part of a fact.
OWN_PREFIX = "hitherto_"

_SPOOL_MEMORY_BYTES = 2**20
_SPOOL_BATCH = 256


class Header(NamedTuple):
    """What is known of a record besides its cells. Records that follow each other share one."""

    names: tuple[str, ...]
    # Cells are JSON values, not text.
    typed: bool = False
    # Space around a cell's text is part of it.
    verbatim: bool = False
    # The code and message of a refusal, for a record that could not be split into its cells.
    fault: tuple[str, str] | None = None


Record: TypeAlias = tuple[int, Header, list[Any]]


def spooled(records: Iterable[Record]) -> Iterator[Record]:
    """Take all of `records` now, into a file with no name, and give them back later."""
    records = iter(records)
    spool = SpooledTemporaryFile(_SPOOL_MEMORY_BYTES)  # noqa: SIM115 - closed by its reader
    try:
        while batch := list(islice(records, _SPOOL_BATCH)):
            pickle.dump(batch, spool)
        pickle.dump([], spool)
        spool.seek(0)
    except BaseException as why:
        spool.close()
        if isinstance(why, OSError):
            raise FileError(
                f"Can't hold rows in a temporary file: {why.strerror}. Set TMPDIR to a folder with room.",
                "no_temporary_file",
            ) from None
        raise
    return _unspooled(spool)


def _unspooled(spool: IO[bytes]) -> Iterator[Record]:
    with spool:
        while batch := pickle.load(spool):
            yield from batch
