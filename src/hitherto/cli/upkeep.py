"""The commands for whoever owns the store. They span all tenants and name files, so no server offers them."""

import os
import sys
from dataclasses import dataclass
from typing import Any

import click

from hitherto.api.upkeep import KEY_VARIABLE, Backup
from hitherto.backends.upkeep import Damage
from hitherto.cli.commands import FAILED, Shared, command, show
from hitherto.cli.terminal import is_terminal, say, table

_NEW_KEY_VARIABLE = "HITHERTO_NEW_KEY"


@dataclass(frozen=True)
class Rekeyed:
    encrypted: bool

    def to_json(self) -> dict[str, Any]:
        return {"encrypted": self.encrypted}


@command()
@click.option("--repair", is_flag=True, help="Make again the indexes and vectors that are damaged.")
def verify(shared: Shared, repair: bool) -> None:
    """Check the whole store, and name what is damaged. The exit status is 1 if anything is."""
    found = shared.open(create=False).verify(repair=repair)
    if shared.as_json:
        shared.reply(found)
    else:
        _list("Repaired:", found.repaired)
        _list("Damaged:", found.damage)
        for code, count in found.unlisted.items():
            say(f"And {count:,} more of the kind {code}.")
        for note in found.notes:
            say(note)
        say("Checked " + ", ".join(f"{name}: {count:,}" for name, count in found.checked.items()) + ".")
        if found.ok:
            say("The store is sound.")
        elif not all(damage.repairable for damage in found.damage):
            say("Not all of this can be made again. Keep a copy of the store, and restore a backup.")
        elif not repair:
            say("`hitherto verify --repair` mends all of this.")
    if not found.ok:
        raise click.exceptions.Exit(FAILED)


@command()
@click.argument("file")
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
def backup(shared: Shared, file: str, overwrite: bool) -> None:
    """Copy one moment of the whole store to FILE, while it is in use.

    To restore a file's backup, stop all that uses the store, and run:
    hitherto backup STORE --db BACKUP --overwrite
    """
    if shared.scope is not None or shared.tenant != "default":
        raise click.UsageError("A backup holds every tenant and scope. To copy just one, use `export`.")
    shared.reply(shared.open(create=False).backup(file, overwrite=overwrite))


@command()
@click.option("--decrypt", is_flag=True, help="Leave the store with no encryption.")
def rekey(shared: Shared, decrypt: bool) -> None:
    """Encrypt the store, or change its key.

    Any present key is in HITHERTO_KEY. The new one is read from HITHERTO_NEW_KEY, or asked for.
    """
    db = shared.open(create=False)
    db.rekey(None if decrypt else _new_key())
    shared.reply(Rekeyed(encrypted=not decrypt))


def _new_key() -> str:
    # Never an option, which other users could read in the list of processes.
    if _NEW_KEY_VARIABLE in os.environ:
        return os.environ[_NEW_KEY_VARIABLE]
    if not is_terminal(sys.stdin):
        raise click.UsageError(f"Put the new key in {_NEW_KEY_VARIABLE}, or give --decrypt.")
    return str(click.prompt("New key", hide_input=True, confirmation_prompt=True, err=True))


def _list(title: str, damage: list[Damage]) -> None:
    if damage:
        say(title)
        table(("kind", "what"), [(each.code, each.message) for each in damage])


@show.register
def _backup(reply: Backup) -> None:
    say(f"Wrote {reply.file} ({reply.bytes:,} bytes).")


@show.register
def _rekeyed(reply: Rekeyed) -> None:
    if reply.encrypted:
        say(f"The store is encrypted. Put the new key in {KEY_VARIABLE}. Earlier backups are as they were.")
    else:
        say(f"The store is no longer encrypted. Unset {KEY_VARIABLE}.")
