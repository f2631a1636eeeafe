"""The page at `/`: its files, which are public, and the reads that only it needs."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from hitherto.operations.table import Operation
from hitherto.server.arguments import Arguments
from hitherto.server.page import entities, finding, sources
from hitherto.server.problems import problem
from hitherto.server.routes import Call, Routes

_READS = (
    finding.start, finding.find, entities.record, entities.timeline, entities.clocks, entities.around,
    sources.source,
)  # fmt: skip
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {"Content-Security-Policy": _POLICY, "Referrer-Policy": "same-origin", "Cache-Control": "no-cache"}


def add_routes(routes: Routes) -> None:
    for read in _READS:
        _add_read(routes, read)
    routes.add_raw("GET", "/", "public", _file, listed=False)
    routes.add_raw("GET", "/page/{name}", "public", _file, listed=False)


def _add_read(routes: Routes, read: Callable[..., Any]) -> None:
    name = read.__name__
    arguments = Arguments(name, Operation(name, read, writes=False, creates=False, admin=False).arguments)

    def handle(call: Call) -> dict[str, Any]:
        reply: dict[str, Any] = read(call.caller.db, **arguments.read(call.json()))
        return reply

    # They change with the page, so OpenAPI does not offer them to other clients.
    routes.add("POST", f"/v1/page/{name}", "read", handle, body=arguments.schema, listed=False)


@cache
def _files() -> dict[str, tuple[bytes, str]]:
    return {
        each.name: (each.read_bytes(), kind)
        for each in (files(__name__) / "static").iterdir()
        if (kind := _TYPES.get(each.name.rpartition(".")[2]))
    }


async def _file(request: Request) -> Response:
    found = _files().get(request.path_params.get("name", "index.html"))
    if found is None:
        return problem(404, "The page has no such file.", "no_such_route")
    return Response(found[0], headers=_HEADERS, media_type=found[1])
