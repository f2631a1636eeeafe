"""The --labels option of `hitherto import`."""

import json
import os
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from hitherto.cli.commands import SOME_REFUSED, Shared
from hitherto.cli.terminal import say
from hitherto.errors import FileError


def with_labels(import_: Callable[..., None]) -> Callable[..., None]:
    """Read the labels before the facts, so that a bad file stops both, and file them after."""

    @click.option(
        "--labels",
        "--label",
        metavar="ID=NAME|FILE",
        multiple=True,
        help="Names for ids: with --fact, an id's column and its name's; or a file with an id, its label and "
        "any aliases on each line. Repeatable.",
    )
    @wraps(import_)
    def run(shared: Shared, /, file: str | None, labels: tuple[str, ...], **given: Any) -> None:
        from hitherto.formats.labels import label_rows

        columns = tuple(each for each in labels if "=" in each and not os.path.lexists(each))
        labels = tuple(each for each in labels if each not in columns)
        if file is None and (columns or not labels):
            raise click.UsageError("Give a FILE of facts, --labels FILE, or both.")
        rows = [row for each in labels for row in label_rows(each, encoding=given["encoding"])]
        if labels and not rows:
            raise FileError(f"There are no labels in {', '.join(labels)}.", "bad_labels")
        refused = False
        try:
            if file is not None:
                import_(shared, file=file, label_columns=columns, **given)
        except click.exceptions.Exit as stop:
            if stop.exit_code != SOME_REFUSED:
                raise
            refused = True
        if rows and given["dry_run"]:
            say(f"Dry run: {len(rows):,} labels were read.", err=shared.as_json)
        elif rows:
            refused |= _file(shared, rows, alone=file is None)
        if refused:
            raise click.exceptions.Exit(SOME_REFUSED)

    return run


def _file(shared: Shared, rows: list[dict[str, Any]], *, alone: bool) -> bool:
    """Whether any was refused."""
    receipt = shared.open(create=True).add(rows)
    if shared.as_json and alone:
        click.echo(
            json.dumps({name: part for name, part in receipt.to_json().items() if name != "ids"}, indent=2)
        )
    else:
        counts = (
            f"{receipt.recorded:,} recorded, {receipt.duplicate:,} duplicate, {receipt.refused:,} refused"
        )
        say(f"Labels: {counts}.", err=shared.as_json)
        for reason in receipt.reasons[:3]:
            say(f"  {rows[reason.index]['entity'][:60]}: {reason.message}", err=shared.as_json)
    return bool(receipt.refused)
