"""A file, a pipe or a stream as text: unzipped, decoded, and read once in bounded memory."""

from __future__ import annotations

import gzip
import io
import os
import stat
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path, PurePath, PureWindowsPath
from typing import IO, Any, NamedTuple, TypeAlias

from hitherto import limits
from hitherto.errors import FileError, InvalidInput, shown
from hitherto.formats.encoding import Decoder
from hitherto.formats.unpacking import check_unpacked

DATABASE_SIGNATURE = b"SQLite format 3\0"

_BLOCK_BYTES = 2**18
_GZIP = b"\x1f\x8b"
_ZIP = b"PK\x03\x04"
_PARQUET = b"PAR1\x15"
_SAVE_AS_CSV = "Save it as CSV."
_UNPACK = "Unpack it first; only gzip is read directly."
_NOT_TEXT = {
    _ZIP: f"a workbook or a zip archive. {_SAVE_AS_CSV}",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office document. Save it as plain XLSX or as CSV.",
    _PARQUET: f"a Parquet file. {_SAVE_AS_CSV}",
    b"%PDF-": f"a PDF. {_SAVE_AS_CSV}",
    DATABASE_SIGNATURE: "a database. To copy a store, import what `hitherto export` writes.",
    b"BZh91AY": f"compressed with bzip2. {_UNPACK}",
    b"\xfd7zXZ": f"compressed with xz. {_UNPACK}",
    b"\x28\xb5\x2f\xfd": f"compressed with zstd. {_UNPACK}",
}

File: TypeAlias = str | os.PathLike[str] | IO[bytes] | IO[str]
# Called with the bytes read so far, and the size of the file if it has one.
Progress: TypeAlias = Callable[[int, int | None], None]


class Source:
    """Text that is read once, by `chunks` or by `lines`. `head` is its start, for telling its format."""

    def __init__(self, name: str, blocks: Iterator[bytes], encoding: str | None) -> None:
        self.name = name
        self._decoder = Decoder(name, encoding)
        self.has_no_break_space = False
        self._chunks = map(self._look_at, self._decoder.decode(blocks))
        self.head = next(self._chunks, "")

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    @property
    def guessed_encoding(self) -> str | None:
        """The code page in use, if the text so far was not Unicode and the caller named none."""
        return self._decoder.guessed

    def chunks(self) -> Iterator[str]:
        return chain([self.head], self._chunks)

    def lines(self) -> Iterator[str]:
        """Each line with its end, which is LF, CRLF or CR."""
        return chain.from_iterable(self._batches_of_lines())

    def _look_at(self, chunk: str) -> str:
        self.has_no_break_space |= "\xa0" in chunk
        return chunk

    def _batches_of_lines(self) -> Iterator[list[str]]:
        count, unfinished = 0, ""
        for chunk in self.chunks():
            if "\n" in chunk or "\r" in chunk:
                lines = io.StringIO(unfinished + chunk, newline="").readlines()
                # A final CR may be half of a CRLF.
                unfinished = "" if chunk.endswith("\n") else lines.pop()
                count += len(lines)
                yield lines
            else:
                unfinished += chunk
            if len(unfinished) > limits.LINE_CHARS:
                raise FileError(
                    f"{self.name}, line {count + 1}: the line has over {limits.LINE_CHARS:,} characters. "
                    "Put each row on a line of its own.",
                    "line_too_long",
                )
        yield io.StringIO(unfinished, newline="").readlines()


class Packed(NamedTuple):
    """A workbook or a Parquet file. Each has its index at the end, so `stream` can seek."""

    name: str
    is_workbook: bool
    stream: IO[bytes]


@contextmanager
def open_source(
    file: File, *, encoding: str | None = None, progress: Progress | None = None
) -> Iterator[Source]:
    """Open a path, `-` for standard input, or a stream, which is left open."""
    with _opened(file) as (name, stream, is_text):
        yield Source(name, _blocks(name, _Bytes(stream, progress)), "utf-8" if is_text else encoding)


@contextmanager
def open_table(
    file: File, *, encoding: str | None = None, progress: Progress | None = None
) -> Iterator[Source | Packed]:
    """The same for a file that may also be a workbook or in Parquet."""
    with _opened(file) as (name, stream, is_text):
        is_at_start = _is_at_start(stream)
        raw = _Bytes(stream, progress)
        blocks = _blocks(name, raw, allowed=(_ZIP, _PARQUET))
        first = next(blocks, b"")
        if not first.startswith((_ZIP, _PARQUET)):
            yield Source(name, chain([first] if first else [], blocks), "utf-8" if is_text else encoding)
        else:
            is_direct = is_at_start and raw.first != _GZIP
            yield Packed(
                name, first.startswith(_ZIP), stream if is_direct else _held(name, chain([first], blocks))
            )


def _is_at_start(stream: IO[Any]) -> bool:
    try:
        return stream.seekable() and stream.tell() == 0
    except (OSError, AttributeError):
        return False


def _held(name: str, blocks: Iterator[bytes]) -> IO[bytes]:
    held = io.BytesIO()
    for block in blocks:
        held.write(block)
        if held.tell() > limits.PIPED_BYTES:
            raise FileError(
                f"{name} is piped or gzipped, and has over {limits.PIPED_BYTES:,} bytes. Name the file.",
                "too_large",
            )
    held.seek(0)
    return held


@contextmanager
def _opened(file: File) -> Iterator[tuple[str, IO[Any], bool]]:
    """The name, the stream, and whether that gives text."""
    with ExitStack() as stack:
        stream: IO[Any]
        if file == "-":
            if sys.stdin is None:
                raise FileError("Standard input is closed. Pipe a file in, or name one.", "cannot_read")
            name, stream = "stdin", sys.stdin.buffer
        elif isinstance(file, str | os.PathLike):
            name = printable_path(file)
            with _reading(name):
                if is_open_database(Path(file)):
                    raise FileError(f"{name} is {_NOT_TEXT[DATABASE_SIGNATURE]}", "not_text")
                stream = stack.enter_context(Path(file).open("rb"))
        elif not hasattr(file, "read"):
            raise InvalidInput(f"Give a path or an open file, not {shown(file)}.", "bad_type")
        else:
            path = getattr(file, "name", None)
            name, stream = printable_path(path) if isinstance(path, str) else "stream", file
        with _reading(name):
            is_text = isinstance(stream.read(0), str)
        yield name, stream, is_text


def is_open_database(path: Path) -> bool:
    """Told without opening the file, because closing it again would drop this process's locks on it."""
    return os.path.lexists(f"{os.path.realpath(path)}-wal")


def printable_path(path: str | os.PathLike[str]) -> str:
    """A path as text that can be stored: the system allows bytes in it that are not UTF-8."""
    return os.fspath(path).encode(errors="surrogateescape").decode(errors="replace")


def without_own_folders(path: str) -> str:
    """A path as every reader of the store may see it. One from outside the current folder keeps its name."""
    # Either kind of path, since a client's may come from another system.
    parts = PureWindowsPath(path)
    return parts.name if parts.anchor or ".." in parts.parts else path


def suffix_of(name: str) -> str:
    """The extension that tells a file's format: `.csv` for `Facts.CSV.gz`."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


class _Bytes(io.RawIOBase):
    """Any stream as bytes, with a count of those read."""

    def __init__(self, stream: IO[Any], progress: Progress | None) -> None:
        self._stream = stream
        self._progress = progress
        self._size = _size_of(stream)
        self.done = 0
        self._rest = b""
        self.first = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        room = len(buffer)
        # A pipe may give a byte at a time, and a peek at the first bytes reads only once.
        while len(self._rest) < room and (more := self._stream.read(room - len(self._rest))):
            self._rest += more.encode(errors="surrogatepass") if isinstance(more, str) else more
        data, self._rest = self._rest[:room], self._rest[room:]
        buffer[: len(data)] = data
        self.first = self.first or data[: len(_GZIP)]
        self.done += len(data)
        if self._progress:
            self._progress(self.done, self._size)
        return len(data)


def _size_of(stream: IO[Any]) -> int | None:
    try:
        status = os.fstat(stream.fileno())
    except (OSError, AttributeError):
        return None
    return status.st_size if stat.S_ISREG(status.st_mode) else None


def _blocks(name: str, raw: _Bytes, allowed: tuple[bytes, ...] = ()) -> Iterator[bytes]:
    with _reading(name):
        buffered = io.BufferedReader(raw)
        stream = gzip.GzipFile(fileobj=buffered) if buffered.peek().startswith(_GZIP) else buffered
        block = stream.read(_BLOCK_BYTES)
        for signature, what in _NOT_TEXT.items():
            if block.startswith(signature) and signature not in allowed:
                raise FileError(f"{name} is {what}", "not_text")
        unpacked = 0
        while block:
            check_unpacked(name, raw.done, unpacked := unpacked + len(block))
            yield block
            block = stream.read(_BLOCK_BYTES)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise FileError(f"There is no file {name}. Check the path.", "no_file") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as why:
        raise FileError(f"{name} is damaged or cut short ({why}). Get it again.", "bad_gzip") from None
    except UnicodeError as why:
        raise FileError(f"Can't decode {name} ({why}). Open it in binary mode.", "bad_encoding") from None
    except OSError as why:
        raise FileError(f"Can't read {name}: {why.strerror or why}.", "unreadable_file") from None
