"""An import: one file, one write, and a receipt that says how the file was read."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from typing import Any

from hitherto.errors import FileError, InvalidInput
from hitherto.formats.options import ImportOptions
from hitherto.formats.reading import FileRows
from hitherto.formats.refused import RefusedRows
from hitherto.formats.source import File, Progress, open_source
from hitherto.formats.target import is_same_file, open_target
from hitherto.model.assertion import Origin
from hitherto.store.dump import load_dump
from hitherto.store.handle import Store
from hitherto.store.receipt import OnRefused, Receipt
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
    progress: Progress | None = None,
) -> ImportReceipt:
    """The store is opened only once the start of the file has been read, so a bad file creates none."""
    if is_same_file(file, refused):
        raise InvalidInput("The refused rows would replace the file itself. Name another file.", "bad_option")
    receipt = None
    try:
        with ExitStack() as stack:
            source = stack.enter_context(open_source(file, encoding=options.encoding, progress=progress))
            content = FileRows(source, options)
            rows: Iterable[object] = content.dump or content.rows
            kept = None
            if refused is not None:
                target = stack.enter_context(open_target(refused))
                kept = stack.enter_context(closing(RefusedRows(refused, target)))
                rows = kept.watch(rows, content)
            load = _load_export if content.dump else _load_rows
            receipt = load(open_store, rows, content, options, kept.refuse if kept else None)
            if kept:
                kept.write_all()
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
