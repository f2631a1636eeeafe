"""The public surface, one promise to a line. Running this module pins it as it is now.

A thing's required arguments are one line, so a new one breaks the pin, and a new optional one does not.
"""

import inspect
import json
import subprocess
import sys
import tempfile
from ast import literal_eval
from pathlib import Path

import click

import hitherto
from hitherto.cli import group

PIN = Path(__file__).with_name("surface.txt")


def of_callable(name, function):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    named = [each for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    yield f"{name} needs {[each.name for each in named if each.default is each.empty]}"
    for place, each in enumerate(parameters):
        plain = isinstance(each.default, str | int | float | None)
        yield f"{name} takes {each.name}"
        if plain:
            yield f"{name} takes {each.name}={each.default!r}"
        if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD):
            yield f"{name} takes {each.name} in place {place}"


def python():
    for name in hitherto.__all__:
        thing = getattr(hitherto, name)
        yield name
        if inspect.isfunction(thing) or thing is hitherto.Assertion:
            yield from of_callable(name, thing)
        for member in dir(thing) if inspect.isclass(thing) else ():
            if not member.startswith("_") and not hasattr(Exception, member) and not hasattr(tuple, member):
                yield f"{name}.{member}"
                if inspect.isroutine(getattr(thing, member)):
                    yield from of_callable(f"{name}.{member}", getattr(thing, member))


def commands(command=group, name="hitherto"):
    yield f"{name} needs {[each.name for each in command.params if each.required]}"
    for place, each in enumerate(each for each in command.params if isinstance(each, click.Argument)):
        yield f"{name} takes {each.name} in place {place}"
    for each in (each for each in command.params if isinstance(each, click.Option)):
        for flag in (*each.opts, *each.secondary_opts):
            yield f"{name} {flag}{'' if each.is_flag else ' VALUE'}"
            yield from (f"{name} {flag} {choice!r}" for choice in getattr(each.type, "choices", ()))
    for own, below in getattr(command, "commands", {}).items():
        yield from commands(below, f"{name} {own}")


def of_schema(name, schema):
    yield f"{name} needs {sorted(schema.get('required', ()))}"
    yield from (f"{name} takes {field}" for field in schema.get("properties", ()))


def routes():
    from hitherto.server.app import create_app

    with hitherto.open(":memory:", embedder=False) as db:
        document = create_app(db, worker=False).openapi()
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            name, parameters = f"{method.upper()} {path}", route.get("parameters", ())
            yield f"{name} needs {sorted(each['name'] for each in parameters if each.get('required'))}"
            yield from (f"{name} takes {each['name']} in its {each['in']}" for each in parameters)
            for kind, content in route.get("requestBody", {}).get("content", {}).items():
                schema = content.get("schema", {})
                if "$ref" in schema:
                    schema = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
                yield from of_schema(f"{name} {kind}", schema)


def tools():
    """As a client sees them, from `hitherto mcp` over its standard streams."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "hitherto", "mcp", "--db", str(Path(folder, "store.db"))]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

            def send(method, params, **id_):
                message = {"jsonrpc": "2.0", "method": method, "params": params, **id_}
                print(json.dumps(message), file=server.stdin, flush=True)
                replies = (each for each in map(json.loads, server.stdout) if "id" in each)
                return id_ and next(replies)["result"]

            client = {"name": "surface", "version": "1"}
            send(
                "initialize",
                {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client},
                id=1,
            )
            send("notifications/initialized", {})
            listed = send("tools/list", {}, id=2)["tools"]
    for tool in listed:
        yield from of_schema(tool["name"], tool["inputSchema"])


DOORS = {"python": python, "cli": commands, "http": routes, "mcp": tools}


def broken(then, now):
    """The promises that are no longer kept. To need less than before breaks none."""
    needs = dict(line.split(" needs ") for line in now if " needs " in line)

    def needs_less(promise):
        name, _, needed = promise.partition(" needs ")
        return needed and name in needs and set(literal_eval(needs[name])) <= set(literal_eval(needed))

    return sorted(promise for promise in then - now if not needs_less(promise))


def pinned(door):
    lines = (line.split(": ", 1) for line in PIN.read_text(encoding="utf-8").splitlines())
    return {promise for own, promise in lines if own == door}


if __name__ == "__main__":
    promises = [f"{door}: {line}\n" for door, listing in DOORS.items() for line in sorted(set(listing()))]
    PIN.write_text("".join(promises), encoding="utf-8")
    print(f"Pinned {len(promises):,} promises in {PIN.name}.")
