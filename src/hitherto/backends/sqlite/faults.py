"""The driver's and the system's errors, as errors that say what to do."""

import errno

import apsw

from hitherto.errors import StoreError

_FULL = ("disk_full", "The disk is full. Free some space; the write was undone.")
_READ_ONLY = ("read_only", "The file, its folder and any -wal and -shm file beside it must be writable.")
_CANNOT_OPEN = ("cannot_open", "Check that its folder exists, and the permissions of both.")
_DISK = ("disk_error", "The disk is full, over a quota or failing. A write that was under way was undone.")

_OF_DRIVER: tuple[tuple[type[apsw.Error], tuple[str, str]], ...] = (
    (apsw.BusyError, ("busy", "Another writer held it for too long. Try again when that one has finished.")),
    (apsw.FullError, _FULL),
    (apsw.ReadOnlyError, _READ_ONLY),
    (apsw.CantOpenError, _CANNOT_OPEN),
    (apsw.IOError, _DISK),
    (apsw.CorruptError, ("damaged", "The file is damaged. Restore a backup, unless `verify` can repair it.")),
    (apsw.NotADBError, ("damaged", "The start of the file is damaged. Restore a backup.")),
    (apsw.ConnectionClosedError, ("closed", "It was closed. Open it again.")),
    (apsw.Error, ("database_error", "The operation was undone.")),
)
_OF_SYSTEM = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), _FULL),
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), _READ_ONLY),
    **dict.fromkeys((errno.EIO, errno.EFBIG), _DISK),
}


def fault(what: str, error: apsw.Error | OSError) -> StoreError:
    if isinstance(error, OSError):
        code, advice = _OF_SYSTEM.get(error.errno or 0, _CANNOT_OPEN)
    else:
        code, advice = next(found for kind, found in _OF_DRIVER if isinstance(error, kind))
    return StoreError(f"Can't {what} ({getattr(error, 'strerror', None) or error}). {advice}", code)


def locked_out(path: str, *, encrypted: bool, has_key: bool) -> StoreError:
    """Why a file that looks like a database could not be read."""
    if encrypted and has_key:
        return StoreError(f"The key does not open {path}. Check key= or HITHERTO_KEY.", "wrong_key")
    if encrypted:
        return StoreError(f"{path} is encrypted. Give its key in HITHERTO_KEY, or as key=.", "key_needed")
    if has_key:
        return StoreError(
            f"A key was given, but {path} is not encrypted. Unset HITHERTO_KEY or leave out key=; "
            "then `hitherto rekey` can encrypt it.",
            "not_encrypted",
        )
    return fault(f"use the store {path}", apsw.NotADBError("its header is not valid"))


def cannot_encrypt() -> StoreError:
    return StoreError(
        "This build of SQLite would ignore the key, probably because plain apsw has replaced apsw-sqlite3mc. "
        "Run: pip uninstall apsw && pip install --force-reinstall apsw-sqlite3mc",
        "cannot_encrypt",
    )
