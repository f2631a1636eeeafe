"""Verifying and backing up a store on PostgreSQL. The pages of its files are the server's to check."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from psycopg.conninfo import make_conninfo

from hitherto.backends.postgres import checks, queries
from hitherto.backends.postgres.database import Database, see_every_tenant
from hitherto.backends.postgres.laying_out import for_partition
from hitherto.backends.postgres.layout import EVERY_TENANT_SETTING, TENANT_TABLES
from hitherto.backends.postgres.schema import MIGRATIONS
from hitherto.backends.postgres.session import Session
from hitherto.backends.postgres.tenant import LockedTenant
from hitherto.backends.upkeep import Damage
from hitherto.errors import FileError, StoreError

_INDEX = re.compile(r"CREATE (?:UNIQUE )?INDEX (\w+) [^;]+")
_PRESENT = "SELECT relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = $1"
# These queries read a whole tenant, and want the plans that other sessions are kept from.
_FREE_PLANNING = "SET LOCAL enable_seqscan = on; SET LOCAL enable_nestloop = off"


def cannot_encrypt() -> StoreError:
    return StoreError(
        "A store on PostgreSQL takes no key. "
        "Unset HITHERTO_KEY or leave out key=, and encrypt the server's disk.",
        "unsupported_key",
    )


class PostgresUpkeep:
    def __init__(self, database: Database) -> None:
        self._database = database

    def addresses(self, tenant: str, scope: str, after: int, through: int) -> dict[int, bytes]:
        sql = queries.select("scope = $2 AND position > $3 AND position <= $4", "position, address")
        salt = queries.scope_salt(scope)
        rows = self._database.read(sql, tenant, scope, after, through)
        return {position: (start ^ salt).to_bytes(8, signed=True) for position, start in rows}

    def check(self) -> Iterator[Damage]:
        found = []
        for session, endings in self._servers():
            present = _present(session)
            tables = (table + ending for ending in endings for table in TENANT_TABLES)
            if lost := [table for table in tables if table not in present]:
                return (Damage("missing_table", f"The table {name} is missing.") for name in lost)
            found += [
                Damage("missing_index", f"The index {name} is missing.", repairable=True)
                for name in _missing_indexes(session, endings)
            ]
        with self._database.upkeep() as session:
            for tenant in _owners(session, TENANT_TABLES):
                found += self._check_tenant(session, tenant)
        return iter(dict.fromkeys(found))

    def repair(self) -> None:
        for session, endings in self._servers():
            for definition in _missing_indexes(session, endings).values():
                session.script(definition)
        with self._database.upkeep() as session:
            damaged = [
                name
                for name in _owners(session, ["tenant"])
                if any(each.repairable for each in self._check_tenant(session, name))
            ]
        for tenant in damaged:
            with self._database.write(tenant, partial(LockedTenant, name=tenant)) as locked:
                locked.session.script(_FREE_PLANNING)
                checks.repair(locked)
                locked.save(locked.stamp)
                self._database.commit(locked.session)

    def back_up(self, target: Path, *, overwrite: bool) -> None:
        """As an archive for pg_restore."""
        if self._database.layout.nodes:
            raise StoreError(
                "pg_dump would leave out the rows that lie on nodes. "
                "Back up each server by itself, or use `hitherto copy` to copy the store to a file.",
                "backup_failed",
            )
        target = Path(os.path.realpath(target))
        if target.exists() and not target.is_file():
            raise FileError(f"{target} is not a plain file. Name a file to write.", "unwritable_file")
        if target.exists() and not overwrite:
            raise FileError(
                f"{target} exists. Name another file, or overwrite it (--overwrite).", "file_exists"
            )
        try:
            with tempfile.TemporaryDirectory(".partial", dir=target.parent) as folder:
                draft = Path(folder, "archive")
                draft.touch(0o600)
                self._dump(draft)
                draft.replace(target)
        except OSError as error:
            raise FileError(
                f"Can't write the backup {target} ({error.strerror}).", "unwritable_file"
            ) from error

    def change_key(self, key: str | None) -> None:
        raise cannot_encrypt()

    def _servers(self) -> Iterator[tuple[Session, list[str]]]:
        """Each that holds rows, with the endings of its tables' names."""
        layout = self._database.layout
        for node in layout.nodes or [None]:
            with self._database.upkeep(node) as session:
                yield session, layout.suffixes(node)

    def _check_tenant(self, session: Session, tenant: str) -> list[Damage]:
        session.script(f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {_FREE_PLANNING}")
        self._database.enter(session, tenant)
        found = [
            each._replace(message=f"In the tenant {tenant!r}: {each.message}")
            for each in checks.check(session, tenant)
        ]
        session.commit()
        return found

    def _dump(self, draft: Path) -> None:
        address = self._database.address
        if (program := shutil.which("pg_dump")) is None:
            raise StoreError(
                "A backup of a store on PostgreSQL needs pg_dump. Put the server's version of it on PATH.",
                "no_pg_dump",
            )
        # Any user of the machine can read a command line.
        parameters = {name: value for name, value in address.parameters.items() if "password" not in name}
        password = {"PGPASSWORD": address.parameters["password"]} if "password" in address.parameters else {}
        options = ["--format=custom", "--no-password", f"--schema={address.schema}", f"--file={draft}"]
        if self._database.layout.row_security:
            options.append("--enable-row-security")
            given = parameters.get("options", os.environ.get("PGOPTIONS", ""))
            parameters["options"] = f"{given} -c {EVERY_TENANT_SETTING}=on"
        done = subprocess.run(
            [program, *options, f"--dbname={make_conninfo('', **parameters)}"],
            env=os.environ | password,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode:
            said = address.without_secrets(" ".join(done.stderr.split()))
            raise StoreError(f"Can't back up {address} ({said}). No file was written.", "backup_failed")


def _present(session: Session) -> set[str]:
    return {name for (name,) in session.rows(_PRESENT, session.schema)}


def _missing_indexes(session: Session, endings: Sequence[str]) -> dict[str, str]:
    """Their definitions, by name."""
    present = _present(session)
    definitions = ";".join(for_partition(";".join(MIGRATIONS), ending) for ending in endings)
    return {found[1]: found[0] for found in _INDEX.finditer(definitions) if found[1] not in present}


def _owners(session: Session, tables: Sequence[str]) -> list[str]:
    see_every_tenant(session)
    rows = session.rows(" UNION ".join(f"SELECT tenant FROM @{table}" for table in tables) + " ORDER BY 1")
    session.commit()
    return [tenant for (tenant,) in rows]
