"""Connections to one SQLite database, shared between threads.

Invariants: there is one writer at a time; a read is one statement, fetched whole, on a connection that no
one else is using; in a file, reads and the write never wait for each other; no driver error gets out.
"""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import apsw

from hitherto import limits
from hitherto.backends.sqlite import faults, files, migrations, schema
from hitherto.errors import StoreError

_PAUSE_SECONDS = 0.005
_READER_WAIT_SECONDS = 5
_WRITER_CACHE_KIB = 48 * 1024
_MAPPED_BYTES = 2**31
_KEPT_LOG_BYTES = 16 * 2**20
_STEPS_BETWEEN_SIGNALS = 200_000


class Database:
    """A store file in WAL mode."""

    def __init__(self, path: str, *, create: bool, key: str | None = None) -> None:
        if key is not None and not files.can_encrypt():
            raise faults.cannot_encrypt()
        self._path = path
        self._key = key
        self._closed = False
        self._idle: list[apsw.Cursor] = []
        self._write_lock = threading.RLock()
        with self._translating():
            self.file = self._locate(create=create)
            self._open(create=create)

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
                # A newer hitherto may have migrated the file since it was opened.
                if migrations.version_of(self._writer) > schema.FORMAT_VERSION:
                    schema.is_blank(self._writer, self._path)
                yield self._writer
            finally:
                if self._writer.in_transaction:
                    self._writer.execute("ROLLBACK")
        except apsw.Error as error:
            raise self._fault(error) from error
        finally:
            self._write_lock.release()

    @contextmanager
    def snapshot(self) -> Iterator[apsw.Connection]:
        """A connection of its own for long work, which Ctrl-C can stop. It holds no writer back."""
        with self._translating(), closing(self._connect()) as connection:
            # Python sees a signal only while Python code runs.
            connection.set_progress_handler(lambda: False, _STEPS_BETWEEN_SIGNALS)
            yield connection

    def change_key(self, key: str | None) -> None:
        """Replace the file with a copy under the new key.

        Not in place: a crash would leave a journal under one key beside a file under the other, and opening
        that with the wrong one of the two destroys it.
        """
        if not files.can_encrypt():
            raise faults.cannot_encrypt()
        if self.file is None:
            raise StoreError("A store in memory has no file to encrypt.", "unsupported_key")
        with self._write_lock, self._translating():
            # Fails as any write would: in a closed store, or inside another write.
            with self.write():
                pass
            self._close_readers()
            try:
                self._shut_others_out()
                with files.drafting(draft := _draft_of(self.file)):
                    self._writer.execute("VACUUM INTO ?", (str(draft),))
                    if key != self._key:
                        files.change_key_of_draft(draft, self._key, key)
                    files.copy_permissions(self.file, draft)
                    if os.name == "nt":
                        # Windows replaces no file that is open.
                        self._writer.close()
                    files.publish(draft, self.file)
                    self._key = key
            finally:
                self._writer.close()
                self._open(create=False)

    def rebuild(self) -> bool:
        """Write the file anew and empty its log, to leave no deleted byte. False if a read prevents it."""
        with self._write_lock, self._translating():
            self._writer.execute("VACUUM")
            return self.empty_log()

    def empty_log(self) -> bool:
        """False if a read prevents it."""
        with self._write_lock, self._translating():
            self._writer.set_busy_handler(lambda attempts: _keep_waiting(attempts, _READER_WAIT_SECONDS))
            try:
                return not self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").get[0]
            finally:
                self._writer.set_busy_handler(_keep_waiting)

    def close(self) -> None:
        with self._write_lock:
            self._closed = True
            self._close_readers()
            self._writer.close()

    def _close_readers(self) -> None:
        idle, self._idle = self._idle, []
        for cursor in idle:
            cursor.connection.close()

    def _shut_others_out(self) -> None:
        # Every open connection to a file in WAL mode holds a lock that prevents leaving that mode.
        self._writer.set_busy_handler(None)
        with suppress(apsw.BusyError):
            self._writer.pragma("journal_mode", "delete")
            self._writer.execute("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT").fetchall()
            if self._writer.pragma("journal_mode") == "delete":
                return
        raise StoreError(f"{self._path} is open elsewhere. Close it there to change its key.", "in_use")

    def _locate(self, *, create: bool) -> Path | None:
        # Absolute, because readers connect later, when the working folder may have changed.
        file = Path(os.path.realpath(Path(self._path).expanduser()))
        if file.is_dir():
            raise StoreError(f"{self._path!r} is a folder. Give the path of a file.", "cannot_open")
        if create:
            files.create_private(file)
        elif not file.exists():
            raise self._no_store()
        # SQLite takes a file of one byte for an empty database, and would write over it.
        if file.stat().st_size == 1:
            raise schema.not_a_store(self._path)
        return file

    def _connect(self) -> apsw.Connection:
        if self._closed:
            raise apsw.ConnectionClosedError("the store is closed")
        connection = apsw.Connection(str(self.file or ":memory:"), statementcachesize=200)
        connection.set_busy_handler(_keep_waiting)
        # Or SQLite looks at the bound values, and plans a statement anew each time that it runs.
        connection.config(apsw.SQLITE_DBCONFIG_ENABLE_QPSG, 1)
        if self._key is not None:
            files.unlock(connection, self._key)
        # SQLite's temporary files are never encrypted, so only a plain file's sorting may use them.
        connection.pragma("temp_store", "file" if self.file and self._key is None else "memory")
        return connection

    def _open(self, *, create: bool) -> None:
        before = self.file and self.file.stat()
        self._writer = self._connect()
        try:
            blank = self._is_blank()
            if blank and not create:
                raise self._no_store()
            # No PRAGMA threads: in the encrypting build, a sort that spills to disk deadlocks on them.
            self._writer.execute(
                f"PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA cache_size = -{_WRITER_CACHE_KIB};"
                f"PRAGMA journal_size_limit = {_KEPT_LOG_BYTES}"
            ).fetchall()
            # A backup is not in WAL mode, so that it can be read where nothing can be written.
            with suppress(apsw.ReadOnlyError, apsw.CantOpenError):
                self._switch_to_wal()
            version = migrations.version_of(self._writer)
            if self.file and before:
                if not os.path.samestat(before, self.file.stat()):
                    raise StoreError(f"{self._path} was replaced while it was opened. Try again.", "busy")
                files.discard(_draft_of(self.file))
            if blank:
                self._create()
            elif version < schema.FORMAT_VERSION:
                self._migrate(version)
        except BaseException:
            self._writer.close()
            raise

    def _is_blank(self) -> bool:
        try:
            return schema.is_blank(self._writer, self._path)
        except apsw.NotADBError:
            encrypted = files.is_encrypted(self.file) if self.file else None
            if encrypted is None:
                raise schema.not_a_store(self._path) from None
            raise faults.locked_out(self._path, encrypted=encrypted, has_key=self._key is not None) from None
        except apsw.CorruptError:
            raise StoreError(
                f"{self._path} is cut short, or its list of tables is damaged, so none of it can be checked "
                "or repaired. Keep a copy of it, and restore a backup.",
                "damaged",
            ) from None

    def _create(self) -> None:
        with self.write() as connection:
            # Another process may have got here first.
            if schema.is_blank(connection, self._path):
                schema.create(connection)
                connection.execute("COMMIT")

    def _migrate(self, version: int) -> None:
        if version not in migrations.STEPS:
            raise StoreError(f"{self._path} has format {version}, which no hitherto wrote.", "damaged")
        migrations.migrate(self.write)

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
        with self._translating():
            connection = self._connect()
            connection.execute(f"PRAGMA query_only = ON; PRAGMA mmap_size = {_MAPPED_BYTES}").fetchall()
        return connection.cursor()

    def _no_store(self) -> StoreError:
        return StoreError(
            f"There is no store at {self._path}. Check the path, or write to it first.", "no_store"
        )

    def _fault(self, error: apsw.Error | OSError) -> StoreError:
        return faults.fault(f"use the store {self._path}", error)

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except (apsw.Error, OSError) as error:
            raise self._fault(error) from error


class MemoryDatabase(Database):
    """A store that lives in one connection, so reads take turns with the writer."""

    def read(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self._write_lock:
            try:
                return list(self._writer.execute(sql, parameters))
            except apsw.Error as error:
                raise self._fault(error) from error

    @contextmanager
    def snapshot(self) -> Iterator[apsw.Connection]:
        with self._write_lock, self._translating():
            yield self._writer

    def _locate(self, *, create: bool) -> None:
        return None


def _draft_of(file: Path) -> Path:
    """Where a change of key makes its copy. One that a crash left is removed when the store is opened."""
    return Path(f"{file}-rekey")


def _keep_waiting(attempts: int, seconds: float | None = None) -> bool:
    # In Python, not SQLite's own timeout, so that Ctrl-C works while we wait.
    time.sleep(_PAUSE_SECONDS)
    return attempts * _PAUSE_SECONDS < (seconds or limits.WRITE_WAIT_SECONDS)
