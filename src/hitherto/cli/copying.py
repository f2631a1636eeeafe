"""`hitherto copy`."""

import sys
from contextlib import closing

import click

from hitherto import backends
from hitherto.api.upkeep import key_to_open_with
from hitherto.backends.base import Backend
from hitherto.cli.commands import FAILED, Shared, command, show
from hitherto.cli.terminal import is_terminal, say
from hitherto.errors import StoreError
from hitherto.store.copying.stores import Copied, copy_store


@command()
@click.argument("source")
@click.argument("target")
def copy(shared: Shared, source: str, target: str) -> None:
    """Copy a whole store between files and PostgreSQL, and check it. Run it again to go on, or to catch up.

    SOURCE and TARGET are each a file or a postgresql:// address. HITHERTO_KEY is the key of any file.
    """
    if shared.scope is not None or shared.tenant != "default":
        raise click.UsageError("A copy takes every tenant and scope. To move just one, use `export`.")
    with closing(_connect(source, create=False)) as ours, closing(_connect(target, create=True)) as theirs:
        copied = copy_store(ours, theirs, _report if is_terminal(sys.stderr) else None)
    shared.reply(copied)
    if not copied.complete:
        raise click.exceptions.Exit(FAILED)


def _connect(location: str, *, create: bool) -> Backend:
    try:
        return backends.connect(location, create=create, key=key_to_open_with(None))
    except StoreError as error:
        # A file must never be left plain because its build of SQLite can't encrypt.
        if error.code != "unsupported_key" or "://" not in location:
            raise
        return backends.connect(location, create=create)


def _report(written: int) -> None:
    click.echo(f"{written:,} written\r", err=True, nl=False)


@show.register
def _copied(copied: Copied) -> None:
    say(
        f"Checked and equal: tenants: {copied.tenants:,}, rows: {copied.rows:,}, turns: {copied.turns:,}, "
        f"vectors: {copied.vectors:,}, decisions: {copied.decisions:,}."
    )
    if not copied.complete:
        say("The source changed meanwhile. Stop its writers, and run this again to copy the rest.")
