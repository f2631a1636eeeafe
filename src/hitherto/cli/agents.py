"""`hitherto mcp`."""

import logging
import signal
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Any

import click

from hitherto.access.listening import address_of, listen
from hitherto.cli.beliefs import model_options
from hitherto.cli.commands import Shared, command
from hitherto.cli.project import AUTO, project_scope
from hitherto.cli.terminal import say
from hitherto.errors import NotFound, missing_extra


@command("mcp")
@click.option("--http", is_flag=True, help="Serve streamable HTTP, and not stdio.")
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="With --http. Any but loopback needs a key."
)
@click.option("--port", default=8766, type=click.IntRange(0, 65535), show_default=True, help="With --http.")
@click.option(
    "--origin", "origins", metavar="URL", multiple=True, help="A page from which browsers may call."
)
@click.option("--debug", is_flag=True, help="Log each call to stderr, without its text.")
@model_options
def mcp(
    shared: Shared, /, http: bool, host: str, port: int, origins: tuple[str, ...], debug: bool, **models: Any
) -> None:
    """Be an agent's memory, over the Model Context Protocol. --scope auto keeps each Git project apart."""
    with missing_extra("mcp", "The MCP server"):
        from hitherto.mcp import over_http, serving
        from hitherto.mcp.place import place_in
    log = logging.getLogger("hitherto.mcp")
    log.addHandler(logging.StreamHandler(sys.stderr))
    log.setLevel(logging.DEBUG if debug else logging.WARNING)
    scope = _project_or_none() if shared.scope == AUTO else shared.scope
    with redirect_stdout(sys.stderr):
        db = replace(shared, scope=None).open(create=True, **models)
    if not http:
        return serving.serve_stdio(place_in(db, scope))
    listening = listen(db, host, port)
    say(f"Serving MCP at http://{address_of(listening, host)}{over_http.PATH}", err=True)
    # uvicorn raises a signal again once it has stopped, which would end us before the store is closed.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: None)
    return over_http.serve_http(over_http.Door(db, scope, origins), listening)


def _project_or_none() -> str | None:
    # One line of configuration serves all of a client's sessions, and some are in no project.
    try:
        return project_scope()
    except NotFound:
        say("This folder is in no Git repository, so the common scope is used.", err=True)
        return None
