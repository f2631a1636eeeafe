"""A route for each operation of the table: `POST /v1/NAME`, with its arguments as a JSON object."""

from functools import cache
from typing import Any

from hitherto.access.offered import offered_arguments, offered_operations, role_for
from hitherto.operations.table import Operation
from hitherto.server import paging
from hitherto.server.arguments import Arguments
from hitherto.server.for_programs import FOR_PROGRAMS, RESOLVE
from hitherto.server.routes import Call, Routes


def add_resolve(routes: Routes, *, reads_may_wait: bool) -> None:
    _add(routes, RESOLVE, brief=not reads_may_wait)


def add_routes(routes: Routes) -> None:
    for operation in [*FOR_PROGRAMS, *offered_operations()]:
        if operation is not RESOLVE:
            _add(routes, operation, brief=False)


@cache
def _arguments_of(operation: Operation) -> Arguments:
    pages = paging.ARGUMENTS * paging.needs_pages(operation)
    return Arguments(operation.name, offered_arguments(operation) + pages)


def _add(routes: Routes, operation: Operation, *, brief: bool) -> None:
    arguments, paged = _arguments_of(operation), paging.needs_pages(operation)
    names = {each.name for each in operation.arguments}
    as_of = next((name for name in ("as_of", "when") if name in names), None)

    def handle(call: Call) -> dict[str, Any]:
        def run(checked: dict[str, Any]) -> dict[str, Any]:
            return call.caller.run(operation, checked).to_json()

        given = arguments.read(call.json())
        if paged:
            return paging.page(run, given, as_of)
        if "cursor" in names and "limit" in given:
            paging.check_limit(given["limit"] or 0)
        return run(given)

    path, role = f"/v1/{operation.name}", role_for(operation)
    routes.add("POST", path, role, handle, brief=brief, summary=operation.help, body=arguments.schema)
