"""The application: its parts, and what starts and stops with it."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from hitherto import limits
from hitherto.access import Gate
from hitherto.api import Memory
from hitherto.api.core import store_of
from hitherto.server import files, operations, page, python_client, status, wire
from hitherto.server.observing import Metrics, Observed
from hitherto.server.problems import problem
from hitherto.server.routes import Routes
from hitherto.server.worker import Worker

# FastAPI would otherwise follow OTEL_* variables, and send queries, which hold users' words, to a collector.
_NO_TELEMETRY: Any = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}


def create_app(
    db: Memory, *, origins: Iterable[str] = (), rate: float = limits.KEY_RATE, worker: bool = True
) -> FastAPI:
    """An ASGI application that serves every tenant of `db`'s store. The caller closes `db` after it stops."""
    gate, metrics = Gate(db, origins=origins, rate=rate), Metrics()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        if worker:
            queue.start()
        yield
        await asyncio.to_thread(routes.close)
        if worker:
            await asyncio.to_thread(queue.stop)

    # FastAPI's own pages of documentation load scripts from other hosts, so they are left out.
    app = FastAPI(
        title="hitherto",
        version=version("hitherto"),
        lifespan=lifespan,
        openapi_url=None,
        redirect_slashes=False,
        telemetry=_NO_TELEMETRY,
        exception_handlers={HTTPException: _no_such_route},
    )
    app.add_middleware(Observed, metrics=metrics)
    app.state.gate = gate
    routes = Routes(app, gate)
    queue = Worker(gate, store_of(db), metrics, routes.busy)
    # The router tries routes in order, and `resolve` is asked for most.
    operations.add_resolve(routes, reads_may_wait=store_of(db).backend.reads_may_wait)
    status.add_routes(routes, metrics)
    operations.add_routes(routes)
    wire.add_routes(routes)
    files.add_routes(routes)
    python_client.add_routes(routes)
    page.add_routes(routes)
    return app


async def _no_such_route(_: Request, error: HTTPException) -> Response:
    detail = f"{error.detail}. /openapi.json lists the routes and their methods."
    return problem(error.status_code, detail, "no_such_route", error.headers)
