"""The files of conversations at a path: the file itself, or those of an export, zipped or unpacked."""

import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from hitherto.errors import FileError
from hitherto.formats.source import File, Progress, Source, open_source, printable_path
from hitherto.formats.unpacking import check_zip

# A large export is split into numbered files.
_CONVERSATIONS = re.compile(r"conversations(?:[-_]\d+)?\.json", re.IGNORECASE)
_ZIP = b"PK\x03\x04"
_GZIP = b"\x1f\x8b"

_Member = tuple[int, Callable[[], AbstractContextManager[File]]]


@contextmanager
def open_sources(file: File, encoding: str | None, progress: Progress | None) -> Iterator[Iterator[Source]]:
    """Each source is open until the next is asked for."""
    with ExitStack() as stack:
        path = Path(file) if isinstance(file, str | os.PathLike) and file != "-" else None
        if path and path.is_dir():
            members = _in_folder(path)
        elif path and _is_zip(path):
            stack.enter_context(_unzipping(path))
            members = _in_zip(path, stack.enter_context(zipfile.ZipFile(path)))
        else:
            yield iter([stack.enter_context(_open_plain(file, encoding, progress))])
            return
        if not members:
            raise FileError(
                f"{printable_path(path)} holds no conversations.json. Name a ChatGPT or Claude export, "
                "or the JSON file itself.",
                "no_conversations",
            )
        yield _each(members, encoding, progress)


@contextmanager
def _open_plain(file: File, encoding: str | None, progress: Progress | None) -> Iterator[Source]:
    try:
        with open_source(file, encoding=encoding, progress=progress) as source:
            yield source
    except FileError as error:
        if error.code != "not_text":
            raise
        # The advice for a table is to save it as CSV, which is of no use here.
        what = error.message.partition(". ")[0]
        advice = "Give JSON or JSON Lines, plain or gzipped, or the path of an export's zip."
        raise FileError(f"{what}. {advice}", error.code) from None


def _is_zip(path: Path) -> bool:
    try:
        # A pipe can be read only once.
        if not path.is_file():
            return False
        with path.open("rb") as stream:
            return stream.read(len(_ZIP)) == _ZIP
    except OSError:
        # Opening it as a plain file gives the reason.
        return False


@contextmanager
def _unzipping(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as why:
        name = printable_path(path)
        raise FileError(f"{name} is damaged or cut short ({why}). Get it again.", "bad_zip") from None


def _in_folder(folder: Path) -> list[_Member]:
    paths = sorted(
        path for path in folder.glob("*") if _CONVERSATIONS.fullmatch(path.name) and path.is_file()
    )
    return [(path.stat().st_size, partial(_unopened, path)) for path in paths]


def _unopened(path: Path) -> AbstractContextManager[File]:
    return nullcontext(path)


def _in_zip(path: Path, archive: zipfile.ZipFile) -> list[_Member]:
    def opened(member: zipfile.ZipInfo) -> IO[bytes]:
        name = f"{printable_path(path)}/{member.filename}"
        try:
            stream = archive.open(member)
            is_gzip = stream.peek(2).startswith(_GZIP)  # type: ignore[attr-defined]
        except (RuntimeError, OSError, ValueError, EOFError, zlib.error) as why:
            raise zipfile.BadZipFile(why) from None
        if is_gzip:
            # The two packings would multiply their limits.
            raise FileError(f"{name} is packed twice. Unpack it first.", "bad_zip")
        stream.name = name  # type: ignore[misc]
        return stream

    members = [
        member
        for member in sorted(archive.infolist(), key=lambda member: member.filename)
        if _CONVERSATIONS.fullmatch(PurePosixPath(member.filename).name)
    ]
    check_zip(printable_path(path), path.stat().st_size, members)
    return [(member.file_size, partial(opened, member)) for member in members]


def _each(members: list[_Member], encoding: str | None, progress: Progress | None) -> Iterator[Source]:
    total, before = sum(size for size, _ in members), 0

    def overall(done: int, _: int | None) -> None:
        if progress:
            progress(before + done, total)

    for size, opened in members:
        with opened() as file, open_source(file, encoding=encoding, progress=overall) as source:
            yield source
        before += size
