"""Connections to one SQLite database, shared between threads.

Invariants: there is one writer at a time; a read is one statement, fetched whole, on a connection that no
one else is using; in a file, reads and the write never wait for each other; no driver error gets out.
"""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import apsw

from hitherto import limits
from hitherto.backends.sqlite import schema
from hitherto.errors import StoreError

_PAUSE_SECONDS = 0.005
_READER_WAIT_SECONDS = 5
_WRITER_CACHE_KIB = 48 * 1024
_MAPPED_BYTES = 2**31
_KEPT_LOG_BYTES = 16 * 2**20

_FAULTS: tuple[tuple[type[apsw.Error], str, str], ...] = (
    (apsw.BusyError, "busy", "Another writer held it for too long. Try again when that one has finished."),
    (apsw.FullError, "disk_full", "The disk is full. Free some space; the write was undone."),
    (
        apsw.ReadOnlyError,
        "read_only",
        "The file, its folder and any -wal and -shm file beside it must be writable.",
    ),
    (apsw.CantOpenError, "cannot_open", "Check that its folder exists, and the permissions of both."),
    (apsw.CorruptError, "damaged", "The file is damaged. Restore it from a backup."),
    (apsw.ConnectionClosedError, "closed", "It was closed. Open it again."),
    (apsw.Error, "database_error", "The operation was undone."),
)


class Database:
    """A store file in WAL mode."""

    def __init__(self, path: str, *, create: bool) -> None:
        self._path = path
        self._closed = False
        self._idle: list[apsw.Cursor] = []
        self._write_lock = threading.RLock()
        self._file = self._locate(create=create)
        self._writer = self._connect()
        try:
            self._prepare(create=create)
        except BaseException:
            self._writer.close()
            raise

    def read(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        try:
            cursor = self._idle.pop()
        except IndexError:
            cursor = self._new_reader()
        try:
            rows = list(cursor.execute(sql, parameters))
        except apsw.Error as error:
            raise self._fault(error) from error
        # Only a reader that finished is used again: a half-read statement would pin its snapshot.
        if not self._closed:
            self._idle.append(cursor)
        return rows

    @contextmanager
    def write(self) -> Iterator[apsw.Connection]:
        """An open transaction, which is undone unless the caller commits it."""
        if not self._write_lock.acquire(timeout=limits.WRITE_WAIT_SECONDS):
            raise self._fault(apsw.BusyError("database is locked"))
        try:
            if self._writer.in_transaction:
                raise StoreError(
                    "A write can't start inside another. Put the rows in a list before you add them.",
                    "nested_write",
                )
            try:
                self._writer.execute("BEGIN IMMEDIATE")
                yield self._writer
            finally:
                if self._writer.in_transaction:
                    self._writer.execute("ROLLBACK")
        except apsw.Error as error:
            raise self._fault(error) from error
        finally:
            self._write_lock.release()

    def rebuild(self) -> bool:
        """Write the file anew and empty its log, to leave no deleted byte. False if a read prevents it."""
        with self._write_lock:
            try:
                self._writer.execute("VACUUM")
                self._writer.set_busy_handler(lambda attempts: _keep_waiting(attempts, _READER_WAIT_SECONDS))
                try:
                    return not self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").get[0]
                finally:
                    self._writer.set_busy_handler(_keep_waiting)
            except apsw.Error as error:
                raise self._fault(error) from error

    def close(self) -> None:
        with self._write_lock:
            self._closed = True
            idle, self._idle = self._idle, []
            for cursor in idle:
                cursor.connection.close()
            self._writer.close()

    def _locate(self, *, create: bool) -> str:
        # Absolute, because readers connect later, when the working folder may have changed.
        file = Path(self._path).expanduser().absolute()
        if file.is_dir():
            raise StoreError(f"{self._path!r} is a folder. Give the path of a file.", "cannot_open")
        if not create and not file.exists():
            raise self._no_store()
        # SQLite takes a file of one byte for an empty database, and would write over it.
        if file.exists() and file.stat().st_size == 1:
            raise schema.not_a_store(self._path)
        return str(file)

    def _connect(self) -> apsw.Connection:
        try:
            connection = apsw.Connection(self._file, statementcachesize=200)
        except apsw.Error as error:
            raise self._fault(error) from error
        connection.set_busy_handler(_keep_waiting)
        # Or SQLite looks at the bound values, and plans a statement anew each time that it runs.
        connection.config(apsw.SQLITE_DBCONFIG_ENABLE_QPSG, 1)
        return connection

    def _prepare(self, *, create: bool) -> None:
        try:
            blank = schema.is_blank(self._writer, self._path)
            if blank and not create:
                raise self._no_store()
            self._writer.execute(
                f"PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA cache_size = -{_WRITER_CACHE_KIB};"
                f"PRAGMA journal_size_limit = {_KEPT_LOG_BYTES}; PRAGMA threads = 2"
            ).fetchall()
            if blank:
                self._switch_to_wal()
        except apsw.Error as error:
            raise self._fault(error) from error
        if blank:
            with self.write() as connection:
                # Another process may have got here first.
                if schema.is_blank(connection, self._path):
                    schema.create(connection)
                    connection.execute("COMMIT")

    def _switch_to_wal(self) -> None:
        # When two processes switch at once, SQLite fails one of them without calling the busy handler.
        attempts = 0
        while True:
            try:
                self._writer.pragma("journal_mode", "wal")
                return
            except apsw.BusyError:
                attempts += 1
                if not _keep_waiting(attempts):
                    raise

    def _new_reader(self) -> apsw.Cursor:
        if self._closed:
            raise self._fault(apsw.ConnectionClosedError("the store is closed"))
        connection = self._connect()
        try:
            connection.execute(f"PRAGMA query_only = ON; PRAGMA mmap_size = {_MAPPED_BYTES}").fetchall()
        except apsw.Error as error:
            raise self._fault(error) from error
        return connection.cursor()

    def _no_store(self) -> StoreError:
        return StoreError(
            f"There is no store at {self._path}. Check the path, or write to it first.", "no_store"
        )

    def _fault(self, error: apsw.Error) -> StoreError:
        if isinstance(error, apsw.NotADBError):
            return schema.not_a_store(self._path)
        code, advice = next((code, advice) for kind, code, advice in _FAULTS if isinstance(error, kind))
        return StoreError(f"Can't use the store {self._path} ({error}). {advice}", code)


class MemoryDatabase(Database):
    """A store that lives in one connection, so reads take turns with the writer."""

    def read(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self._write_lock:
            try:
                return list(self._writer.execute(sql, parameters))
            except apsw.Error as error:
                raise self._fault(error) from error

    def _locate(self, *, create: bool) -> str:
        return self._path


def _keep_waiting(attempts: int, seconds: float | None = None) -> bool:
    # In Python, not SQLite's own timeout, so that Ctrl-C works while we wait.
    time.sleep(_PAUSE_SECONDS)
    return attempts * _PAUSE_SECONDS < (seconds or limits.WRITE_WAIT_SECONDS)
