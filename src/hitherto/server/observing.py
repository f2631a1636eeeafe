"""What surrounds every request: its id, its line in the log, its metrics, and the last resort for errors.

A line of the log has the route as it was declared, and never a path, a query, a body, a name of a tenant or
scope, or an error's message: any of them can hold a user's words. Of a key it has only the id.
"""

import json
import logging
import os
import re
import time
import traceback
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hitherto.server.problems import problem

log = logging.getLogger("hitherto.server")

_REQUEST_ID = re.compile(rb"[0-9a-fA-F-]{8,64}")
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
_BUCKETS = (0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "hitherto_requests", "Requests answered.", ["method", "route", "status"], registry=registry
        )
        self._seconds = Histogram(
            "hitherto_request_seconds", "Time to answer.", ["route"], buckets=_BUCKETS, registry=registry
        )
        self.running = Gauge("hitherto_requests_running", "Requests being answered.", registry=registry)
        self.turns = Counter(
            "hitherto_queue_turns", "Turns that the queue's worker took.", ["outcome"], registry=registry
        )
        self._series: dict[tuple[str, str, int], tuple[Counter, Histogram]] = {}

    def count(self, method: str, route: str, status: int, seconds: float) -> None:
        if (series := self._series.get((method, route, status))) is None:
            series = self._requests.labels(method, route, status), self._seconds.labels(route)
            self._series[method, route, status] = series
        series[0].inc()
        series[1].observe(seconds)


def log_event(level: int, event: str, **fields: object) -> None:
    if log.isEnabledFor(level):
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        log.log(level, json.dumps({"time": now, "event": event, **fields}))


def log_failure(error: BaseException, **fields: object) -> None:
    frames = traceback.extract_tb(error.__traceback__)
    stack = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    code = getattr(error, "code", None)
    log_event(logging.ERROR, "failure", **fields, error=type(error).__name__, code=str(code), stack=stack)


class Observed:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        id_, began, status = _request_id(scope), time.perf_counter(), 0

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                marks = [(b"x-request-id", id_.encode()), (b"x-content-type-options", b"nosniff")]
                message["headers"] = [*message.get("headers", ()), *marks]
            await send(message)

        self._metrics.running.inc()
        try:
            await self._app(scope, receive, send_marked)
        except ClientDisconnect:
            status = status or 499
        except Exception as error:  # noqa: BLE001
            log_failure(error, request=id_)
            # A reply that has begun is left unfinished, so the connection is dropped and the caller knows.
            if not status:
                detail = f"The server failed. Its log has the place, under the request id {id_}."
                await problem(500, detail, "internal_error")(scope, receive, send_marked)
        finally:
            self._metrics.running.dec()
            self._account(scope, id_, status, time.perf_counter() - began)

    def _account(self, scope: Scope, id_: str, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = scope.get("hitherto.route", "other")
        self._metrics.count(method, route, status, seconds)
        fields: dict[str, Any] = {"key": scope.get("hitherto.key"), "code": scope.get("hitherto.code")}
        log_event(
            logging.WARNING if status >= 500 else logging.INFO, "request", request=id_, method=method,
            route=route, status=status, ms=round(seconds * 1000, 1), **fields,
        )  # fmt: skip


def _request_id(scope: Scope) -> str:
    """A proxy's id is kept if it can't be anything else, such as a key."""
    for name, text in scope["headers"]:
        if name == b"x-request-id" and _REQUEST_ID.fullmatch(text):
            return str(text.decode())
    return os.urandom(8).hex()
