"""The protocol's side of the tools, and the door on stdio."""

import logging
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import anyio
import anyio.to_thread
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from hitherto.errors import Error, InvalidInput, StoreError, shown
from hitherto.mcp import reads, writes  # noqa: F401
from hitherto.mcp.pages import as_text
from hitherto.mcp.place import Place
from hitherto.mcp.tool import TOOLS, Reply, Tool
from hitherto.text.prompts import defused

Context = ServerRequestContext[Any, Any]

PROFILE = "hitherto://profile"
_INSTRUCTIONS = (
    "A lasting memory that knows when each thing was so. Call recall before you answer from memory or begin "
    "a task. Call remember when the user tells you something worth keeping, and note for a decision."
)
_ERRORS_LISTED = 5
_log = logging.getLogger("hitherto.mcp")


def server_for(place_of: Callable[[Context], Place]) -> Server[Any]:
    async def list_tools(_context: Context, _page: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_described, TOOLS.values())))

    async def call_tool(context: Context, call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"There is no tool {shown(call.name)}.")
        client = context.session.client_params
        place = replace(place_of(context), client=client.client_info.name if client else None)
        return await anyio.to_thread.run_sync(_call, TOOLS[call.name], place, call.arguments or {})

    async def list_resources(_context: Context, _page: object) -> types.ListResourcesResult:
        about = "What matters most about the user now, for the start of a conversation."
        return types.ListResourcesResult(
            resources=[types.Resource(uri=PROFILE, name="profile", description=about, mime_type="text/plain")]
        )

    async def read_resource(
        context: Context, read: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if read.uri != PROFILE:
            raise MCPError(types.INVALID_PARAMS, f"The only resource is {PROFILE}.")
        place = place_of(context)
        try:
            text = await anyio.to_thread.run_sync(reads.profile, place)
        except Error as error:
            raise MCPError(types.INTERNAL_ERROR, _told(error, place)) from None
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=PROFILE, text=text, mime_type="text/plain")]
        )

    return Server(
        "hitherto", version=version("hitherto"), instructions=_INSTRUCTIONS, on_list_tools=list_tools,
        on_call_tool=call_tool, on_list_resources=list_resources, on_read_resource=read_resource,
    )  # fmt: skip


def serve_stdio(place: Place) -> None:
    """Answer until stdin closes."""

    async def run() -> None:
        server = server_for(lambda _: place)
        async with stdio_server() as (calls, replies):
            # The SDK diverts the descriptor, but what waited in Python's buffer would come out after it.
            with redirect_stdout(sys.stderr):
                await server.run(calls, replies, server.create_initialization_options())

    anyio.run(run)


def _described(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.role == "read", destructive_hint=tool.destructive, open_world_hint=False
    )
    return types.Tool(
        name=tool.name, description=tool.description, annotations=hints,
        input_schema=_lean(tool.takes.model_json_schema()),
        output_schema=_lean(tool.gives.model_json_schema()),
    )  # fmt: skip


def _lean(schema: dict[str, Any], defined: dict[str, Any] | None = None) -> dict[str, Any]:
    """With no references, titles or nulls: some clients fail on those, and all pay for them in tokens."""
    defined = schema.get("$defs", {}) if defined is None else defined
    if "$ref" in schema:
        return _lean(defined[schema["$ref"].rpartition("/")[2]], defined)
    lean = {
        key: value for key, value in schema.items() if key not in ("$defs", "title") and value is not None
    }
    if choices := lean.pop("anyOf", None):
        lean |= _lean(choices[0], defined)
    if "properties" in schema:
        lean["properties"] = {name: _lean(each, defined) for name, each in schema["properties"].items()}
    if "items" in schema:
        lean["items"] = _lean(schema["items"], defined)
    return lean


def _call(tool: Tool, place: Place, arguments: dict[str, Any]) -> types.CallToolResult:
    """A fault comes back as a result, so that the model reads it and can try again."""
    try:
        reply = _run(tool, place, arguments)
    except Error as error:
        _log.debug("%s was refused: %s", tool.name, error.code)
        return types.CallToolResult(content=[types.TextContent(text=_told(error, place))], is_error=True)
    _log.debug("%s answered", tool.name)
    return types.CallToolResult(
        content=[types.TextContent(text=as_text(reply))], structured_content=reply.to_json()
    )


def _run(tool: Tool, place: Place, arguments: dict[str, Any]) -> Reply:
    try:
        given = tool.takes.model_validate(
            {name: value for name, value in arguments.items() if value is not None}
        )
    except ValidationError as invalid:
        faults = [
            f"{shown('.'.join(map(str, fault['loc'])))}: {fault['msg']}."
            for fault in invalid.errors()[:_ERRORS_LISTED]
        ]
        raise InvalidInput(" ".join(faults), "bad_option") from None
    place.permit(tool.name, tool.role, writes=tool.role != "read" and getattr(given, "confirm", True))
    return tool.run(place, given)


def _told(error: Error, place: Place) -> str:
    # A store's errors name its file or its host, which are no business of a key's holder.
    if isinstance(error, StoreError) and place.caller and place.caller.key:
        return f"The server can't use its store just now ({error.code})."
    return f"{defused(error.message)} ({error.code})"
