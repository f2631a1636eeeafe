"""A store as a file of the system: who may read it, and how a copy appears whole or not at all.

Closing any descriptor of a file drops all of this process's locks on it. So nothing here opens a file that
a connection may be using, except through SQLite, which knows that.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import apsw

_OWNER_ALONE = 0o600
_PLAIN_START = b"SQLite format 3\0"
# Bytes 21 to 23 of a database are constants, and the cipher leaves them readable.
_CONSTANTS = b"@  "
_HEADER_BYTES = 24

_creating = threading.Lock()


def create_private(file: Path) -> None:
    """Make an empty file, unless there is one. SQLite gives its -wal and -shm files the same permissions."""
    with _creating, suppress(FileExistsError):
        file.touch(_OWNER_ALONE, exist_ok=False)


def is_encrypted(file: Path) -> bool | None:
    """None if the file is no SQLite database at all."""
    flags = [apsw.SQLITE_OPEN_MAIN_DB | apsw.SQLITE_OPEN_READONLY, 0]
    try:
        opened = apsw.VFSFile("", str(file), flags)
        try:
            header = opened.xRead(_HEADER_BYTES, 0)
        finally:
            opened.xClose()
    except apsw.Error:
        return None
    return not header.startswith(_PLAIN_START) if header[21:] == _CONSTANTS else None


def can_encrypt() -> bool:
    # Plain apsw installs under the same name, accepts any key, and ignores it.
    return hasattr(apsw, "mc_version")


def unlock(connection: apsw.Connection, key: str, pragma: str = "key") -> None:
    # Named, so that a build with another default still opens today's files.
    connection.pragma("cipher", "chacha20")
    connection.pragma(pragma, key)


def change_key_of_draft(draft: Path, old: str | None, new: str | None) -> None:
    with closing(apsw.Connection(str(draft))) as connection:
        if old is not None:
            unlock(connection, old)
        connection.pragma("journal_mode", "off")
        unlock(connection, new or "", "rekey")


@contextmanager
def drafting(draft: Path) -> Iterator[None]:
    """An empty private file, which is removed unless it has been published."""
    try:
        discard(draft)
        create_private(draft)
        yield
    finally:
        discard(draft)


def discard(draft: Path) -> None:
    for name in (f"{draft}-journal", draft):
        with suppress(OSError):
            Path(name).unlink()


def publish(draft: Path, target: Path) -> None:
    """Put a finished draft in the target's place, so that a power cut leaves one or the other."""
    with draft.open("rb+") as stream:
        os.fsync(stream.fileno())
    draft.replace(target)
    # Not every system can sync a folder.
    with suppress(OSError):
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def copy_permissions(source: Path, target: Path) -> None:
    status = source.stat()
    target.chmod(status.st_mode & 0o777)
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(target, status.st_uid, status.st_gid)
