"""The two routes that the Python client calls. They are no stable interface, and are not in the OpenAPI.

A request is a line of JSON with the arguments, and then the rows or the file, if the method takes any. A
reply is a line with the result, and then the items of an iterator or the refused rows of an import.
"""

import inspect
import io
import json
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from importlib.metadata import version
from itertools import islice
from typing import IO, Any

from starlette.requests import Request
from starlette.responses import Response

from hitherto import limits
from hitherto.access import Caller, Role
from hitherto.access.offered import offered_arguments, offered_operations, role_for
from hitherto.api import Memory
from hitherto.client import methods
from hitherto.client.results import encode
from hitherto.client.sending import plan_from
from hitherto.errors import InvalidInput, NotFound, shown
from hitherto.model.assertion import Unreadable
from hitherto.operations import OPERATIONS
from hitherto.operations.table import Operation
from hitherto.server import paging
from hitherto.server.arguments import Arguments
from hitherto.server.bodies import parse_json, parse_object, too_large
from hitherto.server.routes import Routes
from hitherto.server.streams import Spooled, Write, upload

_MEDIA_TYPE = "application/x-ndjson"
_ITEMS_IN_A_LINE = 100
# Rows up to this size are held in memory, and take no place among the streams.
_SMALL_BYTES = 2**20


@dataclass(frozen=True)
class Target:
    """Something to call. `read` checks its arguments, and `streamed` is the one that follows them."""

    role: Role
    writes: bool
    run: Callable[..., Any]
    read: Callable[[dict[str, Any]], dict[str, Any]]
    streamed: str | None = None


def offered_methods() -> dict[str, Target]:
    """A method with no stated role is not offered, so one that is forgotten is closed and not open."""
    targets = {}
    for name in dir(Memory):
        if not (name.startswith("_") or name in methods.LOCAL or name in methods.IN_THE_CLIENT):
            operation = OPERATIONS.get(name)
            if role := methods.ROLES.get(name):
                targets[name] = _method(name, role, writes=role != "read")
            elif operation and not operation.local:
                targets[name] = _method(name, role_for(operation), writes=operation.writes)
    return targets


def _method(name: str, role: Role, *, writes: bool) -> Target:
    run = getattr(Memory, name)
    signature = inspect.signature(run)
    streamed = next((each for each in (methods.ROWS, methods.FILE) if each in signature.parameters), None)

    def read(given: dict[str, Any]) -> dict[str, Any]:
        for key in given:
            parameter = signature.parameters.get(key)
            if methods.stays_local(key, parameter and parameter.annotation):
                raise methods.not_taken(key)
        try:
            signature.bind(None, **given, **({streamed: None} if streamed else {}))
        except TypeError as why:
            raise InvalidInput(f"{name}: {str(why)[:200]}.", "bad_argument") from None
        return given | ({"plan": plan_from(given["plan"])} if "plan" in given else {})

    return Target(role, writes, run, read, streamed)


def _operation(operation: Operation) -> Target:
    offered = offered_arguments(operation)
    arguments = Arguments(operation.name, offered)

    def read(given: dict[str, Any]) -> dict[str, Any]:
        if local := given.keys() & {each.name for each in operation.arguments if each not in offered}:
            raise methods.not_taken(min(local))
        return arguments.read(given)

    return Target(role_for(operation), operation.writes, operation.run, read)


def add_routes(routes: Routes) -> None:
    operations = {operation.name: _operation(operation) for operation in offered_operations()}
    for kind, targets in (("methods", offered_methods()), ("operations", operations)):
        endpoint = _Endpoint(routes, targets)
        routes.add_raw("POST", f"/v1/python/{kind}/{{name}}", "read", endpoint.answer, listed=False)


class _Endpoint:
    def __init__(self, routes: Routes, targets: Mapping[str, Target]) -> None:
        self._routes, self._targets, self._release = routes, targets, version("hitherto")

    async def answer(self, request: Request) -> Response:
        routes, name = self._routes, request.path_params["name"]
        caller = await routes.admit(request, "read")
        if (theirs := request.headers.get("x-hitherto-version", self._release)) != self._release:
            raise InvalidInput(
                f"The server has hitherto {self._release} and this client {shown(theirs)}. "
                f"Install the same: pip install 'hitherto[client]=={self._release}'",
                "other_release",
            )
        if (target := self._targets.get(name)) is None:
            raise NotFound(f"A server does not offer {shown(name)}.", "local_only")
        caller.require(target.role, f"call {name}")
        body = upload(request)
        line, rest = await _first_line(body)
        payload = await self._payload(request, body, rest) if target.streamed else io.BytesIO()
        reply = await routes.in_thread(target.role, _call, caller, name, target, line, payload)
        if isinstance(reply, bytes):
            return Response(reply, media_type=_MEDIA_TYPE)
        return await routes.streams.send(reply, _MEDIA_TYPE)

    async def _payload(self, request: Request, body: AsyncIterator[bytes], first: bytes) -> Any:
        length = request.headers.get("content-length", "")
        if length.isdecimal() and int(length) <= _SMALL_BYTES:
            return _Small(b"".join([first, *[chunk async for chunk in body]]))
        return await self._routes.streams.receive(body, first)


class _Small(io.BytesIO):
    name = "upload"


async def _first_line(body: AsyncIterator[bytes]) -> tuple[bytes, bytes]:
    line = bytearray()
    async for chunk in body:
        head, ended, rest = chunk.partition(b"\n")
        line += head
        if len(line) > limits.BODY_BYTES:
            raise too_large(limits.BODY_BYTES)
        if ended:
            return bytes(line), rest
    return bytes(line), b""


def _call(
    caller: Caller, name: str, target: Target, line: bytes, payload: Any
) -> bytes | Callable[[Write], None]:
    """The whole reply, or the function that writes it."""
    with ExitStack() as stack:
        stream = stack.enter_context(io.BufferedReader(payload))
        head, refused = parse_object(line), None
        if not isinstance(given := head.get("arguments", {}), dict):
            raise InvalidInput("The arguments must be a JSON object.", "bad_argument")
        arguments = target.read(given)
        if "cursor" in inspect.signature(target.run).parameters:
            paging.check_limit(arguments.get("limit", paging.DEFAULT_ROWS))
            arguments = {"limit": paging.DEFAULT_ROWS} | arguments if name in ("log", "search") else arguments
        caller.permit(name, target.role, arguments, writes=target.writes)
        if target.streamed == methods.ROWS:
            arguments[methods.ROWS] = _rows(stream)
        elif target.streamed == methods.FILE:
            payload.name, arguments[methods.FILE] = str(head.get("name", "upload")), stream
            if head.get("refused"):
                arguments["refused"] = refused = Spooled()
        result = target.run(caller.db, **arguments)
    if isinstance(result, Iterator):
        return lambda write: _write_items(result, write)
    first = _line({"result": encode(result)})
    return first if refused is None else lambda write: _write_after(first, refused, write)


def _rows(stream: IO[bytes]) -> Iterator[object]:
    while line := stream.readline(limits.BODY_BYTES + 1):
        if len(line) > limits.BODY_BYTES:
            raise too_large(limits.BODY_BYTES)
        try:
            yield parse_json(line)
        except InvalidInput as error:
            yield Unreadable(error)


def _write_items(items: Iterator[object], write: Write) -> None:
    write(_line({"items": True}))
    while batch := list(islice(items, _ITEMS_IN_A_LINE)):
        write(_line({"items": encode(batch)}))


def _write_after(first: bytes, spooled: Spooled, write: Write) -> None:
    with spooled:
        write(first)
        while block := spooled.read(_SMALL_BYTES):
            write(block)


def _line(content: object) -> bytes:
    return json.dumps(content, separators=(",", ":")).encode() + b"\n"
