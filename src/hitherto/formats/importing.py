"""An import: one file, one write, and a receipt that says how the file was read."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from hitherto.errors import FileError, InvalidInput
from hitherto.formats.frames import library_of
from hitherto.formats.mappings import save_mapping
from hitherto.formats.options import ImportOptions
from hitherto.formats.reading import FileRows, Frame
from hitherto.formats.refused import RefusedRows
from hitherto.formats.source import File, Progress, open_table
from hitherto.formats.target import is_same_file, open_target
from hitherto.formats.templates import LABEL
from hitherto.model.assertion import Origin
from hitherto.store.dump import load_dump
from hitherto.store.handle import Store
from hitherto.store.receipt import OnRefused, Receipt
from hitherto.store.snapshots.options import Snapshot
from hitherto.store.snapshots.receipt import Change, SyncReceipt
from hitherto.store.snapshots.syncing import sync
from hitherto.store.writing import read_ahead, write


@dataclass(frozen=True)
class ImportReceipt(Receipt):
    """`notes` has a sentence for each choice that was made in reading the file."""

    notes: list[str] = field(default_factory=list, repr=False)
    dry_run: bool = field(default=False, repr=False)

    def to_json(self) -> dict[str, Any]:
        counts = {key: value for key, value in super().to_json().items() if key != "ids"}
        return {**counts, "notes": self.notes, "dry_run": self.dry_run}


def import_file(
    open_store: Callable[[], Store],
    file: File,
    options: ImportOptions,
    *,
    refused: File | None = None,
    save_to: File | None = None,
    progress: Progress | None = None,
    on_change: Callable[[Change], None] | None = None,
) -> ImportReceipt | SyncReceipt:
    """The store is opened only once the start of the file has been read, so a bad file creates none."""
    if is_same_file(file, refused):
        raise InvalidInput("The refused rows would replace the file itself. Name another file.", "bad_option")
    if is_same_file(file, save_to):
        raise InvalidInput("The mapping would replace the file itself. Name another file.", "bad_option")
    receipt = None
    try:
        with ExitStack() as stack:
            opening = open_table(file, encoding=options.encoding, progress=progress)
            content = FileRows(Frame(file) if library_of(file) else stack.enter_context(opening), options)
            rows: Iterable[object] = content.dump or content.rows
            kept = None
            if refused is not None:
                target = stack.enter_context(open_target(refused))
                kept = stack.enter_context(closing(RefusedRows(refused, target)))
                rows = kept.watch(rows, content)
            load: Callable[..., Receipt] = _load_export if content.dump else _load_rows
            if options.snapshot is not None:
                load = partial(_load_snapshot, source=options.snapshot, on_change=on_change)
            receipt = load(open_store, rows, content, options, kept.refuse if kept else None)
            if kept:
                kept.write_all()
            if save_to is not None:
                save_mapping(save_to, options)
            if isinstance(receipt, SyncReceipt):
                return replace(receipt, notes=content.notes() + receipt.notes)
            return ImportReceipt(**vars(receipt), notes=content.notes(), dry_run=options.dry_run)
    except FileError as error:
        if receipt is None:
            raise
        # The write is committed by now, and the caller must not take it for undone.
        done = f"The import itself is done: {receipt.recorded:,} recorded, {receipt.refused:,} refused."
        raise FileError(f"{error} {done}", error.code) from error


def _load_rows(
    open_store: Callable[[], Store],
    rows: Iterable[object],
    content: FileRows,
    options: ImportOptions,
    on_refused: OnRefused | None,
) -> Receipt:
    rows = read_ahead(rows)
    receipt = write(
        open_store(),
        rows,
        source=options.source,
        known=options.known,
        replay=options.clock == "replay",
        dry_run=options.dry_run,
        keep_ids=False,
        on_refused=on_refused,
    )
    if not receipt.recorded + receipt.duplicate + receipt.refused:
        content.say("The file holds no rows.")
    return receipt


def _load_snapshot(
    open_store: Callable[[], Store],
    rows: Iterable[object],
    content: FileRows,
    options: ImportOptions,
    on_refused: OnRefused | None,
    *,
    source: str,
    on_change: Callable[[Change], None] | None,
) -> Receipt:
    if content.dump:
        raise InvalidInput(
            "An export is a whole history and no snapshot. Leave out --snapshot.", "bad_option"
        )
    snapshot = Snapshot(
        source=source, effective=options.effective, missing=options.missing or "end", known=options.known,
        allow_vanishing=options.allow_vanishing, dry_run=options.dry_run,
        labels=LABEL if options.label_columns else None,
    )  # fmt: skip
    if options.effective is None and options.known is None:
        content.say("The snapshot is dated now; --effective gives it the date on which it was taken.")
    rows = read_ahead(map(_without_blank_start, rows))
    return sync(open_store(), rows, snapshot, on_refused=on_refused, on_change=on_change)


def _without_blank_start(row: object) -> object:
    """In a snapshot, a row with no date of its own starts when it is first seen."""
    if isinstance(row, dict) and row.get("at") == "unknown":
        del row["at"]
    return row


def _load_export(
    open_store: Callable[[], Store],
    rows: Iterable[object],
    content: FileRows,
    options: ImportOptions,
    on_refused: OnRefused | None,
) -> Receipt:
    if options.known is not None:
        raise InvalidInput(
            "An export says when each of its rows became known. Leave out --known.", "bad_option"
        )
    lines = _Lines()
    rows = read_ahead(lines.watch(rows, content))
    receipt, kept_stamps = load_dump(open_store(), rows, dry_run=options.dry_run, on_refused=on_refused)
    if kept_stamps:
        content.say("This is an export: each row keeps its id, its author and the time when it became known.")
    elif receipt.recorded:
        content.say(
            "This is an export, but the tenant was not empty, so its rows became known now, in order."
        )
    # A row of an export names the file that it first came from, which is not the place to look now.
    reasons = [replace(why, origin=Origin(content.name, lines.of(why.index))) for why in receipt.reasons]
    return replace(receipt, reasons=reasons)


class _Lines:
    """The line of each row, kept only where it is not the one after the last row's."""

    def __init__(self) -> None:
        self._jumps = [(0, 0)]

    def watch(self, rows: Iterable[object], content: FileRows) -> Iterator[object]:
        for index, row in enumerate(rows):
            if (offset := content.record[0] - index) != self._jumps[-1][1]:
                self._jumps.append((index, offset))
            yield row

    def of(self, index: int) -> int:
        return index + self._jumps[bisect_right(self._jumps, index, key=lambda jump: jump[0]) - 1][1]
