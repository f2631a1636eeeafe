"""Importing and exporting files. docs/files.md explains each option."""

from __future__ import annotations

from typing import TYPE_CHECKING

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
from hitherto.model.instant import When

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

    def export(self, file: File, *, format: Format | None = None, as_known: When | None = None) -> int:
        """Write the whole log as JSON Lines, or the rows that stand as CSV. Returns the number of rows."""
        from hitherto.formats.exporting import export, format_for

        return export(self._store, file, format_for(file, format), as_known)
