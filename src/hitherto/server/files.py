"""Import and export. The file is the body of the request or of the reply, and never a path."""

import inspect
import io
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, get_type_hints

from starlette.requests import Request
from starlette.responses import Response

from hitherto.access import Caller
from hitherto.api import Memory
from hitherto.client.methods import stays_local
from hitherto.formats.exporting import Format
from hitherto.formats.options import ImportOptions
from hitherto.model.instant import When
from hitherto.operations.table import Argument, Help
from hitherto.server.arguments import Arguments
from hitherto.server.routes import Routes, json_response
from hitherto.server.streams import Spooled, Write, upload

_MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv; charset=utf-8"}
_BYTES = {"schema": {"type": "string", "format": "binary"}}


def _option(name: str, annotation: Any, text: str, default: object = None) -> Argument:
    return Argument(name, annotation, Help(text), default, required=False, positional=False)


def _import_options() -> list[Argument]:
    """Those of `import_file`, as far as a query can spell them."""
    taken, options = inspect.signature(Memory.import_file).parameters, []
    for name, kind in get_type_hints(ImportOptions).items():
        if name in taken and not stays_local(name, taken[name].annotation):
            is_rich = name == "columns" or kind == When | None or "Mapping" in str(kind)
            annotation = str if is_rich else list[str] if "Sequence" in str(kind) else kind
            text = f"As `{name}` of `import_file`."
            options.append(_option(name, annotation, text, taken[name].default))
    return [_option("name", str, "The file's name, for its rows' origin and its format.", "upload"), *options]


def add_routes(routes: Routes) -> None:
    offered = _import_options()
    importing, lists = Arguments("import", offered), {o.name for o in offered if o.annotation == list[str]}
    exporting = Arguments(
        "export",
        [
            _option("format", Format, "jsonl is the whole log, and csv the rows that stand.", "jsonl"),
            _option("as_known", str, "Leave out what was learned after this."),
        ],
    )

    async def import_(request: Request) -> Response:
        caller, query = await routes.admit(request, "write"), request.query_params
        options = importing.read({key: query.getlist(key) if key in lists else query[key] for key in query})
        name = options.pop("name", "upload")
        caller.permit("import", "write", options, writes=True)
        spooled = await routes.streams.receive(upload(request))
        spooled.name = name
        return json_response(await routes.in_thread("write", _import, caller, spooled, options))

    async def export(request: Request) -> Response:
        caller, options = await routes.admit(request, "read"), exporting.read(dict(request.query_params))
        form = options.setdefault("format", "jsonl")

        def produce(write: Write) -> None:
            stream: Any = SimpleNamespace(write=write, flush=lambda: None)
            caller.db.export(stream, **options)

        saved_as = {"content-disposition": f'attachment; filename="hitherto.{form}"'}
        return await routes.streams.send(produce, _MEDIA_TYPES[form], saved_as)

    routes.add_raw(
        "POST", "/v1/import", "write", import_, query=importing.schema,
        summary="Load the file in the body as one write.",
        openapi={"requestBody": {"content": {"application/octet-stream": _BYTES}}},
    )  # fmt: skip
    routes.add_raw(
        "GET", "/v1/export", "read", export, query=exporting.schema,
        summary="Stream the log as JSON Lines, or the rows that stand as CSV.",
        openapi={"responses": {"200": {"content": dict.fromkeys(_MEDIA_TYPES.values(), _BYTES)}}},
    )  # fmt: skip


def _import(caller: Caller, spooled: Spooled, options: Mapping[str, Any]) -> dict[str, Any]:
    with io.BufferedReader(spooled) as file:
        return caller.db.import_file(file, **options).to_json()
