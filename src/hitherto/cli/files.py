"""`hitherto import` and `hitherto export`."""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import click

from hitherto.api.core import is_remote, is_server, store_of
from hitherto.cli import snapshots
from hitherto.cli.commands import SOME_REFUSED, Shared, command
from hitherto.cli.labels import with_labels
from hitherto.cli.terminal import is_terminal, say
from hitherto.errors import StoreError
from hitherto.formats.options import CENTURY_START, Clock, DateNumbers, DateOrder, Ends
from hitherto.store.handle import Store
from hitherto.store.snapshots.comparing import Missing
from hitherto.store.snapshots.receipt import SyncReceipt

if TYPE_CHECKING:
    from hitherto.formats.exporting import Format
    from hitherto.formats.importing import ImportReceipt
    from hitherto.formats.source import Progress

F = TypeVar("F", bound=Callable[..., None])

_SHOWN_PER_CODE = 3


def _choice(name: str, kind: object, text: str, **settings: Any) -> Callable[[F], F]:
    return click.option(name, type=click.Choice(get_args(kind)), help=text, **settings)


@command("import")
@click.argument("file", required=False)
@click.option(
    "--columns",
    metavar="LIST",
    help="Map columns, as entity=Name,object=Firm,at=Joined. For a file with no header, name each in order, "
    "as subject,relation,object,start,end.",
)
@click.option(
    "--fact",
    "facts",
    multiple=True,
    metavar="TEMPLATE",
    help="Make a fact from each row, as '{company_no} {role} @{officer_id}'; @ marks an entity. Repeatable.",
)
@click.option("--at", metavar="COLUMN", help="The column of starts.")
@click.option("--until", metavar="COLUMN", help="The column of ends, excluded.")
@click.option("--through", metavar="COLUMN", help="The column of last days, included.")
@click.option(
    "--sheet", multiple=True, metavar="NAME", help="A workbook's sheet, by name or number. Repeatable."
)
@click.option("--mapping", metavar="FILE", help="Read the file as this saved mapping says.")
@click.option("--save-mapping", metavar="FILE", help="Save how the file was mapped, for the next one.")
@click.option(
    "--snapshot", metavar="SOURCE", help="The file is all that SOURCE says: write only what has changed."
)
@click.option("--effective", metavar="WHEN", help="The snapshot's date. The default is --known, else now.")
@_choice(
    "--missing", Missing, "Whether a row that the snapshot lacks has ended (the default) or was never true."
)
@click.option(
    "--allow-vanishing", is_flag=True, help="Go on even if a large share of the source's rows vanishes."
)
@_choice("--ends", Ends, "How to read the end column, whatever its name.")
@_choice("--date-order", DateOrder, "The order in dates such as 01/02/2024, where the file does not show it.")
@_choice("--date-numbers", DateNumbers, "What a bare number in a date column is.")
@click.option("--century-start", default=CENTURY_START, metavar="YEAR", help="The earliest two-digit year.")
@click.option("--blank-retracts", is_flag=True, help="Read a blank value as: nothing holds from here on.")
@click.option("--separator", metavar="CHAR", help="The separator, if it is not a comma, tab, ; or |.")
@click.option("--encoding", metavar="NAME", help="The file's encoding, such as cp1250, if it can't be told.")
@click.option("--source", default="import", metavar="NAME", help="Who says so, for rows that do not say.")
@click.option("--known", metavar="WHEN", help="The date on which the file was received.")
@_choice("--clock", Clock, "With replay, each row is learned at its known column or start.", default="write")
@click.option("--refused", metavar="FILE", help="Write refused rows here, to be fixed and imported.")
@click.option("--dry-run", is_flag=True, help="Show what would be recorded, and write nothing.")
@with_labels
def import_(shared: Shared, /, file: str, refused: str | None, separator: str | None, **given: Any) -> None:
    """Load facts from CSV, TSV, XLSX, Parquet, JSON or JSON Lines, as one write.

    FILE may be gzipped, or - for standard input.
    """
    from hitherto.formats.importing import import_file
    from hitherto.formats.mappings import options_from

    mapping, save_to = given.pop("mapping"), given.pop("save_mapping")
    options = options_from(mapping, separator="\t" if separator in ("tab", r"\t") else separator, **given)
    lists_changes = options.dry_run and options.snapshot is not None and not shared.as_json
    show_change = partial(snapshots.show_change, err=refused == "-")
    with nullcontext() if lists_changes else _progress_bar(file) as progress:
        if is_server(shared.location):
            receipt = shared.open(create=True).import_file(
                file, **asdict(options), save_mapping=save_to, refused=refused, progress=progress
            )
            if lists_changes and isinstance(receipt, SyncReceipt):
                snapshots.show_listed(receipt, err=refused == "-")
        else:
            receipt = import_file(
                lambda: _store(shared, options.dry_run), file, options, refused=refused, save_to=save_to,
                progress=progress, on_change=show_change if lists_changes else None,
            )  # fmt: skip
    if shared.as_json:
        click.echo(json.dumps(receipt.to_json(), indent=2), err=refused == "-")
    else:
        for line in _summary(receipt, refused):
            say(line, err=refused == "-")
    if receipt.refused:
        raise click.exceptions.Exit(SOME_REFUSED)


def _store(shared: Shared, dry_run: bool) -> Store:
    try:
        return store_of(shared.open(create=not dry_run))
    except StoreError as error:
        if not (dry_run and error.code == "no_store"):
            raise
    # On disk, so that trying a large file takes no more memory than loading it.
    folder = click.get_current_context().with_resource(TemporaryDirectory())
    return store_of(replace(shared, location=str(Path(folder, "trial.db"))).open(create=True))


@contextmanager
def _progress_bar(file: str) -> Iterator[Progress | None]:
    if not is_terminal(sys.stderr) or (file == "-" and is_terminal(sys.stdin)):
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.DownloadColumn(), progress.TimeRemainingColumn()
    with progress.Progress("Importing", *columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, size: bar.update(task, completed=done, total=size)


def _summary(receipt: ImportReceipt | SyncReceipt, refused_file: str | None) -> Iterator[str]:
    counts = f"{receipt.recorded:,} recorded, {receipt.duplicate:,} duplicate, {receipt.refused:,} refused."
    if isinstance(receipt, SyncReceipt):
        counts = snapshots.counts(receipt)
    yield f"Dry run, so nothing was written: {counts}" if receipt.dry_run else counts
    yield from receipt.notes
    for code, count in receipt.refused_by_code.items():
        yield f"{count:,} refused as {code}:"
        # One bad cell of a wide row refuses each of its facts in the same words.
        examples = Counter(
            f"  line {reason.origin and reason.origin.line}: {reason.message}"
            for reason in receipt.reasons
            if reason.code == code
        )
        listed = list(examples)[:_SHOWN_PER_CODE]
        yield from listed
        if rest := count - sum(examples[line] for line in listed):
            yield f"  and {rest:,} more"
    if receipt.refused and refused_file and isinstance(receipt, SyncReceipt):
        yield f"The refused rows are in {refused_file}. Fix them in the snapshot, and load all of it again."
    elif receipt.refused and refused_file:
        yield f"The refused rows are in {refused_file}. Fix them there, and import that file."
    elif receipt.refused:
        yield "To get the refused rows in a file, run this again with --refused FILE."


@command("export")
@click.argument("file", default="-")
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "csv"]),
    help="jsonl is the whole log and keeps every answer. csv is the rows that stand, for a spreadsheet. "
    "The default is csv for a FILE that ends in .csv.",
)
@click.option("--as-known", metavar="WHEN", help="Leave out what was learned after this.")
def export(shared: Shared, /, file: str, form: Format | None, as_known: str | None) -> None:
    """Write the store as JSON Lines or CSV, to FILE or standard output."""
    from hitherto.formats.exporting import format_for

    form = format_for(file, form)
    db = shared.open(create=False)
    count = db.export(file, format=form, as_known=as_known)
    if file != "-" and shared.as_json:
        click.echo(json.dumps({"rows": count}))
    elif file != "-":
        say(f"Rows written to {file}: {count:,}.")
    if is_remote(db):
        return
    store = store_of(db)
    if form == "csv" and shared.scope is None and set(store.backend.scopes(store.tenant)) - {store.scope}:
        say(
            "A CSV export holds one scope. Use --scope for each of the others, or JSON Lines for all.",
            err=True,
        )
