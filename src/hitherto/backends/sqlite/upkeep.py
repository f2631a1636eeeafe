"""Verifying, backing up and changing the key of a SQLite store."""

import os
import secrets
from collections.abc import Iterator
from pathlib import Path

import apsw

from hitherto.backends.sqlite import checks, faults, files
from hitherto.backends.sqlite.database import Database
from hitherto.backends.upkeep import Damage
from hitherto.errors import FileError


class SqliteUpkeep:
    def __init__(self, database: Database) -> None:
        self._database = database

    def addresses(self, tenant: str, scope: str, after: int, through: int) -> dict[int, bytes]:
        rows = self._database.read(
            "SELECT position, address FROM entry WHERE position > ?3 AND position <= ?4 AND scope ="
            " (SELECT id FROM scope WHERE tenant = (SELECT id FROM tenant WHERE name = ?1) AND name = ?2)",
            (tenant, scope, after, through),
        )
        return {position: start.to_bytes(8, signed=True) for position, start in rows}

    def check(self) -> Iterator[Damage]:
        with self._database.snapshot() as connection:
            connection.execute("BEGIN")
            try:
                found = list(checks.check(connection))
            finally:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")
        return iter(found)

    def repair(self) -> None:
        with self._database.write() as connection:
            checks.repair(connection)
            connection.execute("COMMIT")

    def back_up(self, target: Path, *, overwrite: bool) -> None:
        try:
            target = Path(os.path.realpath(target))
            self._refuse_to_harm(target, overwrite=overwrite)
            draft = target.with_name(f"{target.name[:50]}.{secrets.token_hex(4)}.partial")
            with files.drafting(draft):
                with self._database.snapshot() as connection:
                    # One read, so one snapshot. The copy has the store's key, and none of its free pages.
                    _copy(connection, draft, target)
                self._refuse_to_harm(target, overwrite=overwrite)
                files.publish(draft, target)
        except OSError as error:
            raise faults.fault(f"write the backup {target}", error) from error

    def change_key(self, key: str | None) -> None:
        self._database.change_key(key)

    def _refuse_to_harm(self, target: Path, *, overwrite: bool) -> None:
        # A log that is left beside the new file would be played into it.
        in_use = any(Path(f"{target}{suffix}").exists() for suffix in ("-wal", "-journal"))
        if in_use or target == self._database.file or target.name.endswith(("-wal", "-shm")):
            raise FileError(
                f"{target} belongs to a store that is open, or was not closed. Name another file, "
                "or close that store and move it away with its -wal and -shm files.",
                "in_use",
            )
        if target.exists() and not target.is_file():
            raise FileError(f"{target} is not a plain file. Name a file to write.", "unwritable_file")
        if target.exists() and not overwrite:
            raise FileError(
                f"{target} exists. Name another file, or overwrite it (--overwrite).", "file_exists"
            )


def _copy(connection: apsw.Connection, draft: Path, target: Path) -> None:
    try:
        connection.execute("VACUUM INTO ?", (str(draft),))
    except (apsw.FullError, apsw.IOError, apsw.CantOpenError) as error:
        raise faults.fault(f"write the backup {target}", error) from error
