"""Request bodies, read within their limits."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import AsyncIterator
from typing import Any

from starlette.requests import ClientDisconnect, Request

from hitherto import limits
from hitherto.errors import InvalidInput

_LARGEST_NUMBER = 2**62
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


def stated_length(request: Request) -> int | None:
    for name, text in request.scope["headers"]:
        if name == b"content-length" and text.isdigit():
            return int(text)
    return None


async def chunks(request: Request, most: int) -> AsyncIterator[bytes]:
    size = 0
    if (stated_length(request) or 0) > most:
        raise too_large(most)
    async for chunk in request.stream():
        if (size := size + len(chunk)) > most:
            raise too_large(most)
        yield chunk


async def read_body(request: Request, length: int | None) -> bytes:
    if length is None or length > limits.BODY_BYTES:
        return b"".join([chunk async for chunk in chunks(request, limits.BODY_BYTES)])
    # Starlette's own reader makes a generator for each request, which costs a tenth of a point read.
    parts = []
    while (message := await request.receive())["type"] == "http.request":
        parts.append(message.get("body", b""))
        if not message.get("more_body"):
            return b"".join(parts)
    raise ClientDisconnect


def parse_object(body: bytes) -> dict[str, Any]:
    """A body that is one JSON object. An empty one has no fields."""
    parsed = parse_json(body) if body.strip() else {}
    if not isinstance(parsed, dict):
        raise InvalidInput("The body must be a JSON object.", "bad_json")
    return parsed


def parse_json(body: bytes) -> Any:
    most, opened = limits.BODY_CONTAINERS, _brackets(body)
    if opened > most and _brackets(_STRING.sub(b"", body)) > most:
        raise InvalidInput(
            f"The body has over {most:,} lists and objects. Send fewer, or import a file.", "too_many_rows"
        )
    try:
        parsed = _decode(body.removeprefix(BOM_UTF8).decode())
    except RecursionError:
        raise _too_deep() from None
    except InvalidInput:
        raise
    except ValueError as why:
        raise InvalidInput(f"The body is not JSON in UTF-8: {why}.", "bad_json") from None
    # Most bodies are too short to break either limit.
    if len(body) > limits.BODY_ROWS or opened > limits.BODY_NESTING:
        _check_shape(parsed)
    return parsed


def _brackets(body: bytes) -> int:
    return body.count(b"[") + body.count(b"{")


def _whole_number(digits: str) -> int:
    if len(digits) > 20 or abs(number := int(digits)) > _LARGEST_NUMBER:
        raise InvalidInput(f"The number {digits[:30]} is too large. Send it as text.", "bad_json")
    return number


_decode = json.JSONDecoder(parse_int=_whole_number).decode


def _check_shape(parsed: object) -> None:
    level = [parsed] if isinstance(parsed, list | dict) else []
    for _ in range(limits.BODY_NESTING):
        if any(len(each) > limits.BODY_ROWS for each in level):
            raise InvalidInput(
                f"A list in the body has over {limits.BODY_ROWS:,} items. Send fewer, or import a file.",
                "too_many_rows",
            )
        level = [
            inner
            for each in level
            for inner in (each.values() if isinstance(each, dict) else each)
            if isinstance(inner, list | dict)
        ]
    if level:
        raise _too_deep()


def _too_deep() -> InvalidInput:
    return InvalidInput(f"The body is nested over {limits.BODY_NESTING} deep. Flatten it.", "too_deep")


def too_large(most: int) -> InvalidInput:
    advice = "Send less at a time, or import a file." if most == limits.BODY_BYTES else "Split the file."
    return InvalidInput(f"The body has over {most:,} bytes. {advice}", "too_large")
