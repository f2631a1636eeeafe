"""`hitherto serve`, and the commands for its keys and its audit."""

import logging
import signal
import sys
from dataclasses import dataclass
from typing import Any

import click

from hitherto import limits
from hitherto.access.audit import Audit, Trail
from hitherto.access.keys import ROLES, Key, Keys, Role
from hitherto.api.core import store_of
from hitherto.cli.beliefs import model_options
from hitherto.cli.commands import Shared, command, group, show
from hitherto.cli.terminal import say, table
from hitherto.errors import InvalidInput, missing_extra


@command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a key.")
@click.option("--port", default=8765, type=click.IntRange(0, 65535), show_default=True, help="0 takes any.")
@click.option(
    "--origin", "origins", metavar="URL", multiple=True, help="A proxy's address, as browsers see it."
)
@click.option(
    "--rate", default=limits.KEY_RATE, type=click.FloatRange(0), show_default=True, metavar="N",
    help="Requests a second for each key. 0 is no limit.",
)  # fmt: skip
@click.option("--tls-cert", metavar="FILE", help="Serve HTTPS with this certificate, in PEM.")
@click.option("--tls-key", metavar="FILE", help="Its private key, if that is in another file.")
@click.option("--no-worker", is_flag=True, help="Leave the queue of turns to `hitherto work`.")
@click.option("--quiet", is_flag=True, help="Log failures only, and not each request.")
@model_options
def serve(
    shared: Shared, /, host: str, port: int, origins: tuple[str, ...], rate: float, tls_cert: str | None,
    tls_key: str | None, no_worker: bool, quiet: bool, **models: Any,
) -> None:  # fmt: skip
    """Serve the store over HTTP. With no keys, only to this machine."""
    with missing_extra("server", "The server"):
        from hitherto.server.running import Server
    if shared.scope is not None or (tls_key and not tls_cert):
        raise InvalidInput(
            "--tls-key needs --tls-cert." if shared.scope is None else "To pin a scope, give it to a key.",
            "bad_option",
        )
    db = shared.open(create=True, **models)
    server = Server(
        db, host, port, origins=origins, rate=rate, worker=not no_worker,
        certificate=(tls_cert, tls_key) if tls_cert else None,
    )  # fmt: skip
    log = logging.getLogger("hitherto.server")
    log.addHandler(logging.StreamHandler(sys.stderr))
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    # uvicorn raises a signal again once it has stopped, which would end us before the store is closed.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: server.stop())
    access = "requests need a key" if server.needs_keys else "it has no keys, so only this machine may call"
    store = "the store" if store_of(db).backend.tenants() else "an empty store"
    say(f"Serving {store} at {server.url} ({access}).", err=True)
    server.run()


@dataclass(frozen=True)
class KeyList:
    keys: list[Key]

    def to_json(self) -> dict[str, Any]:
        return {"keys": [key.to_json() for key in self.keys]}


@dataclass(frozen=True)
class NewKey:
    key: Key
    secret: str

    def to_json(self) -> dict[str, Any]:
        return self.key.to_json() | {"secret": self.secret}


@group.group("key")
def key_commands() -> None:
    """Make, list and revoke the keys of a server. A running one follows at once."""


@key_commands.command("create")
@click.argument("name")
@click.option("--role", type=click.Choice(ROLES), default="write", show_default=True, help="What it may do.")
@click.option(
    "--also-tenant", "others", metavar="NAME", multiple=True, help="One more tenant that it reaches."
)
def create(shared: Shared, /, name: str, role: Role, others: tuple[str, ...]) -> None:
    """Make a key for --tenant, pinned to --scope if that is given. What it writes is by NAME."""
    store = store_of(shared.open(create=True))
    was_empty = not store.backend.tenants()
    shared.reply(NewKey(*Keys(store).create(name, role, [shared.tenant, *others], shared.scope)))
    if was_empty and not shared.as_json:
        say("This store holds nothing else yet. If you meant another, name it with --db.", err=True)


@key_commands.command("list")
def list_(shared: Shared, /) -> None:
    """List the keys of all tenants."""
    shared.reply(KeyList(Keys(store_of(shared.open(create=False))).all()))


@key_commands.command("revoke")
@click.argument("id_", metavar="ID")
def revoke(shared: Shared, /, id_: str) -> None:
    """Revoke a key, given its id or its secret."""
    shared.reply(KeyList([Keys(store_of(shared.open(create=False))).revoke(id_)]))


@command("audit")
def audit(shared: Shared, /) -> None:
    """List what admins did in the tenant through a server."""
    shared.reply(Audit(store_of(shared.open(create=False))).trail(shared.tenant))


@show.register
def _(reply: NewKey) -> None:
    say(reply.secret)
    say(f"This is the {reply.key.role} key {reply.key.id}. Keep it now: only its hash is stored.", err=True)


@show.register
def _(reply: KeyList) -> None:
    rows = [
        [
            key.id, key.name, key.role, ", ".join(key.tenants), key.scope or "", str(key.created)[:10],
            str(key.revoked or "")[:10],
        ]
        for key in reply.keys
    ]  # fmt: skip
    if rows:
        table(["id", "name", "role", "tenants", "scope", "created", "revoked"], rows)
    else:
        say("The store has no keys. `hitherto key create NAME` makes one.")


@show.register
def _(reply: Trail) -> None:
    rows = [
        [str(each.at), each.by, each.key or "", each.action, str(each.known or "")] for each in reply.records
    ]
    if rows:
        table(["when", "by", "key", "action", "write"], rows)
    else:
        say("Nothing has been audited in this tenant.")
