"""Importing and exporting files. docs/files.md explains each option."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from hitherto.api.core import Core
from hitherto.formats.options import (
    CENTURY_START,
    Clock,
    Columns,
    DateNumbers,
    DateOrder,
    Ends,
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
        file: File | Any,
        *,
        columns: Columns | None = None,
        facts: str | Sequence[str] = (),
        label_columns: Columns = (),
        at: str | None = None,
        until: str | None = None,
        through: str | None = None,
        sheet: str | int | Sequence[str] = (),
        mapping: File | Mapping[str, Any] | None = None,
        save_mapping: File | None = None,
        snapshot: str | None = None,
        effective: When | None = None,
        missing: Missing | None = None,
        allow_vanishing: bool = False,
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
    ) -> ImportReceipt | SyncReceipt:
        """Load a CSV, TSV, XLSX, Parquet, JSON or JSON Lines file, or a data frame, as one write.

        `file` is a path or an open stream. `refused` is a file for the refused rows. `progress` is called
        with the bytes read so far and the file's size, if it has one.
        """
        from hitherto.formats.importing import import_file
        from hitherto.formats.mappings import options_from

        options = options_from(
            mapping, facts=facts, label_columns=label_columns, at=at, until=until, through=through,
            sheet=sheet, snapshot=snapshot, effective=effective, missing=missing,
            allow_vanishing=allow_vanishing,
            columns=columns, ends=ends, date_order=date_order, date_numbers=date_numbers,
            century_start=century_start, blank_retracts=blank_retracts, separator=separator,
            encoding=encoding, source=source, known=known, clock=clock, dry_run=dry_run,
        )  # fmt: skip
        return import_file(
            lambda: self._store, file, options, refused=refused, save_to=save_mapping, progress=progress
        )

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
        from hitherto.formats.frames import library_of

        if library_of(rows):
            receipt = self.import_file(
                rows, snapshot=source, effective=effective, missing=missing, known=known,
                allow_vanishing=allow_vanishing, dry_run=dry_run,
            )  # fmt: skip
            assert isinstance(receipt, SyncReceipt)
            return receipt
        snapshot = Snapshot(
            source=source, effective=effective, missing=missing, known=known,
            allow_vanishing=allow_vanishing, dry_run=dry_run,
        )  # fmt: skip
        return syncing.sync(self._store, rows, snapshot)

    def export(self, file: File, *, format: Format | None = None, as_known: When | None = None) -> int:
        """Write the whole log as JSON Lines, or the rows that stand as CSV. Returns the number of rows."""
        from hitherto.formats.exporting import export, format_for

        return export(self._store, file, format_for(file, format), as_known)
