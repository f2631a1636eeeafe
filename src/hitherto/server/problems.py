"""Errors as RFC 9457 gives them."""

import hashlib
import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from starlette.responses import Response

from hitherto import errors
from hitherto.errors import Denied, Error, NotFound, StoreError
from hitherto.providers.failure import ModelError

MEDIA_TYPE = "application/problem+json"

_STATUS_OF_CODE = {
    "unauthorized": 401,
    "hold_exists": 409,
    "on_hold": 409,
    "too_large": 413,
    "too_many_requests": 429,
    "no_model": 503,
}
_STATUS_OF_KIND = ((Denied, 403), (NotFound, 404), (ModelError, 502), (StoreError, 503), (Error, 400))
_HEADERS = {401: {"WWW-Authenticate": 'Bearer realm="hitherto"'}, 429: {"Retry-After": "1"}}
# Other errors of a store name its file or its host, which are no business of a caller's.
_TOLD_AS_THEY_ARE = {"not_audited", "reembed_overtaken", "scope_too_large"}

SCHEMA = {
    "type": "object",
    "required": ["type", "title", "status", "detail", "code"],
    "properties": {
        **{name: {"type": "string"} for name in ("type", "title", "detail", "code", "kind", "fingerprint")},
        "status": {"type": "integer"},
    },
}


def problem(
    status: int, detail: str, code: str, headers: Mapping[str, str] | None = None, **extra: Any
) -> Response:
    body = problem_body(status, detail, code) | extra
    return Response(json.dumps(body), status, {**_HEADERS.get(status, {}), **(headers or {})}, MEDIA_TYPE)


def problem_body(status: int, detail: str, code: str) -> dict[str, Any]:
    return {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "detail": detail,
        "code": code,
        # The same for all errors of one kind, to group them by.
        "fingerprint": hashlib.sha256(f"{status} {code}".encode()).hexdigest()[:16],
    }


def described(error: Error) -> dict[str, Any]:
    """The problem that stands for one of our errors. `kind` is its class in `hitherto.errors`."""
    status = _STATUS_OF_CODE.get(error.code) or next(
        status for kind, status in _STATUS_OF_KIND if isinstance(error, kind)
    )
    detail = error.message
    if isinstance(error, StoreError) and status == 503 and error.code not in _TOLD_AS_THEY_ARE:
        detail = f"The server can't use its store just now ({error.code}). Try again, or tell its operator."
    kind = next(each.__name__ for each in type(error).__mro__ if each.__module__ == errors.__name__)
    return problem_body(status, detail, error.code) | {"kind": kind}


def problem_for(error: Error) -> Response:
    body = described(error)
    return problem(body["status"], body["detail"], error.code, kind=body["kind"])
