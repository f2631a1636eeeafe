"""The door on streamable HTTP, behind the same gate as the server. It keeps nothing between requests."""

import socket
from collections.abc import Iterable

import anyio.to_thread
import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from hitherto import limits
from hitherto.access import Gate
from hitherto.api import Memory
from hitherto.api.core import common_view
from hitherto.errors import Error, StoreError
from hitherto.mcp.place import Place
from hitherto.mcp.serving import Context, server_for

PATH = "/mcp"
_STATUS = {"unauthorized": 401, "forbidden": 403, "too_many_requests": 429}
_HEADERS = {401: {"WWW-Authenticate": 'Bearer realm="hitherto"'}, 429: {"Retry-After": "1"}}


class Door:
    """An ASGI application. `scope` is for callers who name none and whose key is pinned to none."""

    def __init__(self, db: Memory, scope: str | None, origins: Iterable[str] = ()) -> None:
        self._gate, self._scope = Gate(db, origins=origins), scope
        self._protocol = server_for(_place_of).streamable_http_app(
            streamable_http_path=PATH,
            json_response=True,
            stateless_http=True,
            max_request_body_size=limits.BODY_BYTES,
            # The gate checks Host and Origin, and unlike the SDK it knows whether the store has keys.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )

    async def __call__(self, request: Scope, receive: Receive, send: Send) -> None:
        if request["type"] == "http":
            peer = request["client"][0] if request.get("client") else ""
            try:
                request["place"] = await anyio.to_thread.run_sync(
                    self._admit, dict(Headers(scope=request)), peer
                )
            except Error as error:
                return await _refusal(error)(request, receive, send)
        return await self._protocol(request, receive, send)

    def _admit(self, headers: dict[str, str], peer: str) -> Place:
        caller = self._gate.admit(headers, peer)
        scope = caller.scope or self._scope
        if scope is None or (caller.key and caller.key.scope is not None):
            return Place(caller.db, scope, caller=caller)
        common = common_view(caller.db)
        return Place(common.scope(scope), scope, common, caller)


def _place_of(context: Context) -> Place:
    assert context.request is not None
    place: Place = context.request.scope["place"]
    return place


def _refusal(error: Error) -> JSONResponse:
    status = 503 if isinstance(error, StoreError) else _STATUS.get(error.code, 400)
    message = "The server can't use its store just now." if status == 503 else error.message
    body = {"jsonrpc": "2.0", "id": None, "error": {"code": -32000, "message": message}}
    return JSONResponse(body, status, _HEADERS.get(status))


def serve_http(door: Door, listening: socket.socket) -> None:
    """Answer until Ctrl-C or SIGTERM."""
    config = uvicorn.Config(
        door, log_config=None, access_log=False, server_header=False, ws="none", lifespan="on"
    )
    with listening:
        uvicorn.Server(config).run([listening])
