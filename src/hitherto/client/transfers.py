"""The client's side of what is too large to hold: files and rows going up, and exports coming down."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

from hitherto.client.sending import plain
from hitherto.errors import FileError, InvalidInput, shown
from hitherto.formats.source import File, Progress, is_open_database, printable_path
from hitherto.formats.target import open_target
from hitherto.model.assertion import Assertion

_BLOCK_BYTES, _BLOCK_ROWS = 2**18, 1000


def json_line(value: object) -> bytes:
    return json.dumps(plain(value), separators=(",", ":")).encode() + b"\n"


def row_blocks(rows: Any) -> tuple[bytes, Iterator[bytes] | None]:
    """The first rows, and the rest if there may be more."""
    if isinstance(rows, Mapping | Assertion):
        rows = [rows]
    if isinstance(rows, str | bytes) or not isinstance(rows, Iterable) or hasattr(rows, "columns"):
        raise InvalidInput(f"Give a list of rows, not {shown(rows)}.", "bad_row")
    lines = map(json_line, rows)
    first = list(islice(lines, _BLOCK_ROWS))
    rest = iter(lambda: b"".join(islice(lines, _BLOCK_ROWS)), b"")
    return b"".join(first), rest if len(first) == _BLOCK_ROWS else None


@contextmanager
def file_blocks(file: File, progress: Progress | None) -> Iterator[tuple[str, bool, Iterator[bytes]]]:
    """A file's name, whether it was text and so is now UTF-8, and its bytes."""
    if isinstance(file, str | os.PathLike) and file != "-":
        name = printable_path(file)
        if is_open_database(Path(file)):
            raise FileError(f"{name} is a database. Import what `hitherto export` writes.", "not_text")
        with _reading(name):
            opened = Path(file).open("rb")  # noqa: SIM115
        with opened:
            yield name, False, _blocks(name, opened, os.fstat(opened.fileno()).st_size or None, progress)
        return
    stream: Any = sys.stdin.buffer if isinstance(file, str) else file
    if not hasattr(stream, "read"):
        raise InvalidInput(f"Give a server a path or an open file, not {shown(file)}.", "bad_type")
    path = "stdin" if isinstance(file, str) else getattr(stream, "name", None)
    name = printable_path(path) if isinstance(path, str) else "stream"
    yield name, isinstance(stream.read(0), str), _blocks(name, stream, None, progress)


def write_lines(lines: Iterable[bytes], file: File, *, is_csv: bool) -> int:
    """Write a reply to a file that appears whole or not at all, and count its rows."""
    rows, row, quotes = 0, [], 0
    # Excel takes a file for UTF-8 only with this mark.
    mark = "\ufeff" * (is_csv and isinstance(file, str | os.PathLike) and file != "-")
    with open_target(file) as write:
        for line in lines:
            row.append(line)
            quotes += line.count(b'"') * is_csv
            if quotes % 2 == 0:
                write(mark + b"".join(row).decode())
                rows, row, mark = rows + 1, [], ""
    return rows - is_csv


def _blocks(name: str, stream: IO[Any], size: int | None, progress: Progress | None) -> Iterator[bytes]:
    done = 0
    while True:
        with _reading(name):
            block = stream.read(_BLOCK_BYTES)
        if not block:
            return
        yield (block := block.encode(errors="surrogatepass") if isinstance(block, str) else block)
        done += len(block)
        if progress:
            progress(done, size)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError) as why:
        raise FileError(f"Can't read {name}: {getattr(why, 'strerror', why)}.", "unreadable_file") from None
