"""Where text is written: a stream, or a file that appears whole or not at all."""

from __future__ import annotations

import codecs
import csv
import gzip
import io
import json
import os
import re
import secrets
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any, TypeAlias, TypeGuard

from hitherto.errors import FileError
from hitherto.formats.formula_guard import guard
from hitherto.formats.source import DATABASE_SIGNATURE, File, is_open_database, printable_path

Write: TypeAlias = Callable[[str], object]

_encode = json.JSONEncoder(ensure_ascii=False).encode
# JSON allows these raw, but some readers end a line at them, and terminals obey them.
_NOT_IN_A_LINE = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NOT_ON_A_SCREEN = re.compile(rf"[\x00-\x09\x0b\x0c\x0e-\x1f]|\r(?!\n)|{_NOT_IN_A_LINE.pattern}")
# After its salt, the cipher leaves the page size, the versions and three constants readable.
_ENCRYPTED_DATABASE = re.compile(rb".{17}[\0\1][\1\2]{2}.@  ", re.DOTALL)


@contextmanager
def open_target(file: File) -> Iterator[Write]:
    """Write UTF-8 to a path (zipped if it ends in .gz), `-` for standard output, or a stream.

    A terminal is shown control characters instead of being sent them.
    """
    if file == "-":
        if sys.stdout is None:
            raise FileError("Standard output is closed. Name a file to write.", "cannot_write")
        sys.stdout.flush()
        file = sys.stdout.buffer
    name = printable_path(file) if _is_path(file) else "the output"
    try:
        with ExitStack() as stack:
            stream: Any = file
            if _is_path(file):
                stream = stack.enter_context(_replacing(Path(file)))
                if name.lower().endswith(".gz"):
                    stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
            is_text = isinstance(stream, io.TextIOBase) or hasattr(stream, "encoding")
            write = (stream if is_text else codecs.getwriter("utf-8")(stream)).write
            yield (lambda text: write(_spelled(_NOT_ON_A_SCREEN, text))) if _is_screen(stream) else write
            stream.flush()
    except BrokenPipeError:
        raise
    except OSError as why:
        raise FileError(f"Can't write {name}: {why.strerror or why}.", "unwritable_file") from None


def csv_writer(file: File, write: Write) -> Callable[[Iterable[str]], None]:
    """Writes rows that a spreadsheet opens as text. The first column must be one of hitherto's own."""
    writer = csv.writer(SimpleNamespace(write=write))
    # Excel takes a file for UTF-8 only with this mark; a pipe's reader is better off without it.
    marks = ["\ufeff"] if _is_path(file) else []

    def write_row(cells: Iterable[str]) -> None:
        if marks:
            write(marks.pop())
        writer.writerow(map(guard, cells))

    return write_row


def json_line(item: object) -> str:
    return _spelled(_NOT_IN_A_LINE, _encode(item)) + "\n"


def _spelled(characters: re.Pattern[str], text: str) -> str:
    return characters.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _is_screen(stream: Any) -> bool:
    return hasattr(stream, "isatty") and bool(stream.isatty())


def is_same_file(one: object, other: object) -> bool:
    return _is_path(one) and _is_path(other) and os.path.realpath(one) == os.path.realpath(other)


def _is_path(file: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(file, str | os.PathLike) and file != "-"


def _is_database(path: Path) -> bool:
    if is_open_database(path) or path.name.endswith(("-wal", "-shm")):
        return True
    with path.open("rb") as stream:
        start = stream.read(24)
    return start.startswith(DATABASE_SIGNATURE) or bool(_ENCRYPTED_DATABASE.match(start))


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    if path.exists() and not path.is_file():
        # A pipe or a device can't be replaced.
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    if path.exists() and _is_database(path):
        raise FileError(
            f"{printable_path(path)} is part of a database. Name another file.", "unwritable_file"
        )
    draft = path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}")
    try:
        draft.touch(path.stat().st_mode & 0o777 | 0o200 if path.exists() else 0o666, exist_ok=False)
        with draft.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
