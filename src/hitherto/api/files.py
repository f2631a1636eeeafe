"""Importing and exporting files. docs/files.md explains each option."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from hitherto.api.core import Core
from hitherto.formats.options import (
    CENTURY_START,
    Clock,
    Columns,
    DateNumbers,
    DateOrder,
    Ends,
    ImportOptions,
)
from hitherto.model.assertion import Assertion
from hitherto.model.instant import When
from hitherto.store.snapshots import syncing
from hitherto.store.snapshots.comparing import Missing
from hitherto.store.snapshots.options import Snapshot
from hitherto.store.snapshots.receipt import SyncReceipt

if TYPE_CHECKING:
    from hitherto.formats.exporting import Format
    from hitherto.formats.importing import ImportReceipt
    from hitherto.formats.source import File, Progress


class Files(Core):
    def import_file(
        self,
        file: File,
        *,
        columns: Columns | None = None,
        ends: Ends | None = None,
        date_order: DateOrder | None = None,
        date_numbers: DateNumbers | None = None,
        century_start: int = CENTURY_START,
        blank_retracts: bool = False,
        separator: str | None = None,
        encoding: str | None = None,
        source: str = "import",
        known: When | None = None,
        clock: Clock = "write",
        dry_run: bool = False,
        refused: File | None = None,
        progress: Progress | None = None,
    ) -> ImportReceipt:
        """Load a CSV, TSV, JSON or JSON Lines file, zipped or not, as one write.

        `file` is a path or an open stream. `refused` is a file for the refused rows. `progress` is called
        with the bytes read so far and the file's size, if it has one.
        """
        from hitherto.formats.importing import import_file

        options = ImportOptions(
            columns=columns, ends=ends, date_order=date_order, date_numbers=date_numbers,
            century_start=century_start, blank_retracts=blank_retracts, separator=separator,
            encoding=encoding, source=source, known=known, clock=clock, dry_run=dry_run,
        )  # fmt: skip
        return import_file(lambda: self._store, file, options, refused=refused, progress=progress)

    def sync(
        self,
        rows: Iterable[Mapping[str, Any] | Assertion],
        *,
        source: str,
        effective: When | None = None,
        missing: Missing = "end",
        known: When | None = None,
        allow_vanishing: bool = False,
        dry_run: bool = False,
    ) -> SyncReceipt:
        """Take `rows` as all that `source` says on the date `effective`, and write only what has changed.

        A stored row of that source which is absent ends then, or is withdrawn with `missing="withdraw"`.
        """
        snapshot = Snapshot(
            source=source, effective=effective, missing=missing, known=known,
            allow_vanishing=allow_vanishing, dry_run=dry_run,
        )  # fmt: skip
        return syncing.sync(self._store, rows, snapshot)

    def export(self, file: File, *, format: Format | None = None, as_known: When | None = None) -> int:
        """Write the whole log as JSON Lines, or the rows that stand as CSV. Returns the number of rows."""
        from hitherto.formats.exporting import export, format_for

        return export(self._store, file, format_for(file, format), as_known)
