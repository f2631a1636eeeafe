"""How a route is added. Each states the role that it needs, and is run only for a caller who has it."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypeVar

from fastapi import FastAPI
from pydantic_core import PydanticSerializationError, to_json
from starlette.requests import Request
from starlette.responses import Response

from hitherto.access import Caller, Gate, Role
from hitherto.errors import Error
from hitherto.server import problems
from hitherto.server.bodies import parse_object, read_body, stated_length
from hitherto.server.busy import Busy
from hitherto.server.streams import Streams

T = TypeVar("T")

# Writers wait for each other, and have threads of their own so that they keep no reader waiting.
_READERS, _WRITERS = 8, 16
# A body up to this size is read before its key is checked, which saves a change of threads.
_SMALL_BODY = 2**16

_PLACE = [
    {"name": "X-Tenant", "in": "header", "schema": {"type": "string"}, "description": "The tenant."},
    {"name": "X-Scope", "in": "header", "schema": {"type": "string"}, "description": "A scope of it."},
]  # fmt: skip


@dataclass(frozen=True)
class Call:
    caller: Caller
    request: Request
    body: bytes

    def json(self) -> dict[str, Any]:
        return parse_object(self.body)


Handler: TypeAlias = Callable[[Call], Mapping[str, Any] | Response]
Endpoint: TypeAlias = Callable[[Request], Awaitable[Response]]


def json_response(content: object) -> Response:
    try:
        body = to_json(content)
    except PydanticSerializationError:
        # Half of a surrogate pair, echoed from a request, can only be written as an escape.
        body = json.dumps(content).encode()
    return Response(body, media_type="application/json")


class Routes:
    def __init__(self, app: FastAPI, gate: Gate) -> None:
        self.app, self.gate = app, gate
        self._readers = ThreadPoolExecutor(_READERS, "hitherto-read")
        self._writers = ThreadPoolExecutor(_WRITERS, "hitherto-write")
        self.busy = Busy()
        self.streams = Streams(self.busy)

    def add(
        self, method: str, path: str, role: Role, handler: Handler, *, brief: bool = False, **described: Any
    ) -> None:
        """`handler` runs in a thread, and may raise any `hitherto.Error`. `described` is as for `add_raw`.

        A `brief` one never waits and costs less than a change of threads, so it runs on the event loop.
        But not while threads have work, which a flood of them would leave no turn at the interpreter.
        """

        def handle(request: Request, caller: Caller | None, body: bytes) -> Response:
            reply = handler(Call(caller or self._admit(request, role), request, body))
            return reply if isinstance(reply, Response) else json_response(reply)

        async def endpoint(request: Request) -> Response:
            length = 0 if method == "GET" else stated_length(request)
            is_small = length is not None and length <= _SMALL_BODY
            caller = None if is_small else await self.admit(request, role)
            body = b"" if method == "GET" else await read_body(request, length)
            if not (brief and is_small):
                return await self.in_thread(role, handle, request, caller, body)
            if self.busy:
                return await self._in_pool(role, handle, request, caller, body)
            return handle(request, caller, body)

        self.add_raw(method, path, role, endpoint, **described)

    def add_raw(
        self,
        method: str,
        path: str,
        role: Role | Literal["public"],
        endpoint: Endpoint,
        *,
        summary: str = "",
        body: Mapping[str, Any] | None = None,
        query: Mapping[str, Any] | None = None,
        listed: bool = True,
        openapi: Mapping[str, Any] | None = None,
    ) -> None:
        """For a route that streams or is public. Unless it is public, `endpoint` must begin with `admit`.

        `body` and `query` are JSON Schemas of objects, for the OpenAPI document.
        """

        async def answer(request: Request) -> Response:
            request.scope["hitherto.route"] = path
            try:
                return await endpoint(request)
            except Error as error:
                request.scope["hitherto.code"] = error.code
                return problems.problem_for(error)

        extra: dict[str, Any] = {"x-role": role, "parameters": _query_parameters(query or {})}
        if role != "public":
            extra |= {"security": [{"key": []}], "parameters": extra["parameters"] + _PLACE}
        if body is not None:
            extra["requestBody"] = {"content": {"application/json": {"schema": body}}}
        refusal = {"description": "A problem.", "content": {problems.MEDIA_TYPE: {"schema": problems.SCHEMA}}}
        self.app.add_api_route(
            path,
            answer,
            methods=[method],
            summary=summary.partition("\n")[0] or path,
            description=summary,
            operation_id=method.lower() + path.replace("/", "_").replace("{", "").replace("}", ""),
            responses={"default": refusal},
            include_in_schema=listed,
            openapi_extra=extra | dict(openapi or {}),
        )

    async def admit(self, request: Request, role: Role) -> Caller:
        return await self.in_thread("read", self._admit, request, role)

    async def in_thread(self, role: Role, work: Callable[..., T], *arguments: object) -> T:
        with self.busy.working():
            return await self._in_pool(role, work, *arguments)

    async def _in_pool(self, role: Role, work: Callable[..., T], *arguments: object) -> T:
        pool = self._readers if role == "read" else self._writers
        return await asyncio.get_running_loop().run_in_executor(pool, work, *arguments)

    def close(self) -> None:
        """Wait for the work that has begun."""
        self.streams.close()
        self._readers.shutdown(cancel_futures=True)
        self._writers.shutdown(cancel_futures=True)

    def _admit(self, request: Request, role: Role) -> Caller:
        headers = {name.decode("latin-1"): text.decode("latin-1") for name, text in request.scope["headers"]}
        caller = self.gate.admit(headers, (request.scope.get("client") or ("",))[0])
        request.scope["hitherto.key"] = caller.key and caller.key.id
        caller.require(role, "call this route")
        return caller


def _query_parameters(schema: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [
        {"name": name, "in": "query", "required": name in schema.get("required", ()), "schema": field}
        for name, field in schema.get("properties", {}).items()
    ]
