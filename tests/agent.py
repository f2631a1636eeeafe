"""The official MCP client, for tests that are not async, and the servers that it talks to."""

import os
import subprocess
import sys
from contextlib import contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from hitherto.mcp.place import place_in
from hitherto.mcp.serving import server_for

COMMAND = [sys.executable, "-m", "hitherto", "mcp", "--embedder", "none"]


class Agent:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def result(self, tool, /, **arguments):
        return self._portal.call(self._client.call_tool, tool, arguments)

    def call(self, tool, /, **arguments):
        """The structured reply, which the client has checked against the tool's schema."""
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content[0].text
        return result.structured_content

    def error(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, result.structured_content
        return result.content[0].text

    def texts(self, tool, /, **arguments):
        return [item["text"] for item in self.call(tool, **arguments)["items"]]

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def read(self, uri):
        return self._portal.call(self._client.read_resource, uri).contents[0].text


@contextmanager
def connected(server, **options):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as client,
    ):
        yield Agent(portal, client)


def in_process(db, scope=None):
    place = place_in(db, scope)
    return connected(server_for(lambda _: place))


def on_stdio(*arguments, cwd=None, **options):
    server = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], *arguments], cwd=cwd, env=dict(os.environ)
    )
    return connected(server, **options)


def over_http(url, key=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    headers |= {"authorization": f"Bearer {key}"} if key else {}
    return connected(
        streamable_http_client(
            url, http_client=httpx2.AsyncClient(headers=headers, trust_env=False, timeout=120)
        )
    )


@contextmanager
def http_process(*arguments):
    """Gives its address."""
    command = [*COMMAND, "--http", "--port", "0", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            assert line.startswith("Serving MCP at "), line
            yield line.split()[-1]
        finally:
            process.terminate()
    assert process.returncode == 0
