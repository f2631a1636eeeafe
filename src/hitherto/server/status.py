"""The routes that tell of the server and the caller, and not of the data."""

from importlib.metadata import version
from typing import Any

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import Request
from starlette.responses import Response

from hitherto.server import paging
from hitherto.server.arguments import Arguments
from hitherto.server.observing import Metrics
from hitherto.server.routes import Call, Routes, json_response


def add_routes(routes: Routes, metrics: Metrics) -> None:
    paged = Arguments("audit", paging.ARGUMENTS)
    release = version("hitherto")

    async def health(_: Request) -> Response:
        return json_response({"status": "ok"})

    async def ready(_: Request) -> Response:
        await routes.in_thread("read", routes.gate.keys.check, None)
        return json_response({"status": "ready"})

    async def openapi(_: Request) -> Response:
        key = {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}}
        document = routes.app.openapi()
        return json_response(document | {"components": document.get("components", {}) | key})

    def whoami(call: Call) -> dict[str, Any]:
        caller, key = call.caller, call.caller.key
        return {
            "by": caller.by, "role": caller.role, "tenant": caller.tenant, "scope": caller.scope,
            "key": key and key.to_json(), "version": release,
        }  # fmt: skip

    def audit(call: Call) -> dict[str, Any]:
        given: dict[str, Any] = {"limit": paging.DEFAULT_ROWS} | paged.read(call.json())
        paging.check_limit(given["limit"])
        return routes.gate.audit.trail(call.caller.tenant, given["limit"], given.get("cursor")).to_json()

    def figures(_: Call) -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    routes.add_raw("GET", "/health", "public", health, summary="Whether the process answers.")
    routes.add_raw("GET", "/ready", "public", ready, summary="Whether it can read its store.")
    routes.add_raw("GET", "/openapi.json", "public", openapi, listed=False)
    routes.add("GET", "/metrics", "read", figures, summary="Counts and times, for Prometheus.")
    routes.add("GET", "/v1/whoami", "read", whoami, summary="The caller's name, role, tenant and scope.")
    routes.add("POST", "/v1/audit", "admin", audit, summary="List what admins did here.", body=paged.schema)
