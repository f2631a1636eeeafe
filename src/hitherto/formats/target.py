"""Where text is written: a stream, or a file that appears whole or not at all."""

from __future__ import annotations

import codecs
import gzip
import io
import os
import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

from hitherto.errors import FileError
from hitherto.formats.source import File, printable_path

Write: TypeAlias = Callable[[str], object]


@contextmanager
def open_target(file: File) -> Iterator[Write]:
    """Write UTF-8 to a path (zipped if it ends in .gz), `-` for standard output, or a stream."""
    if file == "-":
        sys.stdout.flush()
        file = sys.stdout.buffer
    name = printable_path(file) if isinstance(file, str | os.PathLike) else "the output"
    try:
        with ExitStack() as stack:
            stream: Any = file
            if isinstance(file, str | os.PathLike):
                stream = stack.enter_context(_replacing(Path(file)))
                if name.lower().endswith(".gz"):
                    stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
            is_text = isinstance(stream, io.TextIOBase) or hasattr(stream, "encoding")
            # A refused row may hold half of a surrogate pair.
            yield (stream if is_text else codecs.getwriter("utf-8")(stream, "backslashreplace")).write
            stream.flush()
    except BrokenPipeError:
        raise
    except OSError as why:
        raise FileError(f"Can't write {name}: {why.strerror or why}.", "unwritable_file") from None


def is_same_file(one: object, other: object) -> bool:
    paths = [Path(file) for file in (one, other) if isinstance(file, str | os.PathLike) and file != "-"]
    return len(paths) == 2 and all(map(os.path.exists, paths)) and paths[0].samefile(paths[1])


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    if path.exists() and not path.is_file():
        # A pipe or a device can't be replaced.
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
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
