"""The `Memory` of a server. Each public method that is not written here is sent to it by name."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from copy import copy
from functools import partial, wraps
from typing import Any, NoReturn, Self

from hitherto import limits
from hitherto.api import Memory
from hitherto.client import methods
from hitherto.client.connection import Connection, Place
from hitherto.client.results import decode
from hitherto.client.transfers import file_blocks, json_line, row_blocks, write_lines
from hitherto.errors import InvalidInput, StoreError
from hitherto.formats.exporting import Format, format_for
from hitherto.formats.frames import library_of
from hitherto.formats.mappings import options_from, save_mapping, stated
from hitherto.formats.source import File
from hitherto.formats.target import is_same_file
from hitherto.model.instant import When, parse_instant
from hitherto.model.row import Row
from hitherto.store.handle import exact_name
from hitherto.store.listing import Listing

_HANDLED_HERE = {*methods.CARRIED, "mapping", "save_mapping"}


class RemoteMemory(Memory):
    def __init__(self, url: str, tenant: str, key: str | None) -> None:
        self._connection, self._owns_backend = Connection(url, key), True
        # The default leaves the choice to the key, which most often has one tenant.
        self._place = Place(None if tenant == "default" else tenant, None)
        try:
            with self._connection.request("GET", "/v1/whoami", self._place) as lines:
                self._connection.parse(b"".join(lines))
        except BaseException:
            self.close()
            raise

    def __getattr__(self, name: str) -> NoReturn:
        if name in ("_store", "_conversations"):
            raise _only_local("This", "it needs the store itself")
        raise AttributeError(name)

    def __repr__(self) -> str:
        return f"<hitherto.Memory at {self._connection.url} scope={self._place.scope or ''!r}>"

    def scope(self, name: str) -> Self:
        view = copy(self)
        view._place, view._owns_backend = self._place._replace(scope=exact_name(name, "scope")), False
        return view

    def close(self) -> None:
        if self._owns_backend:
            self._connection.close()

    def export(self, file: File, *, format: Format | None = None, as_known: When | None = None) -> int:
        query: dict[str, str] = {"format": format_for(file, format)}
        query |= {} if as_known is None else {"as_known": str(parse_instant(as_known, "as_known"))}
        with self._connection.request("GET", "/v1/export", self._place, query=query) as lines:
            return write_lines(lines, file, is_csv=query["format"] == "csv")

    def _run_operation(self, name: str, arguments: Mapping[str, Any]) -> Any:
        return self._send(f"operations/{name}", json_line({"arguments": arguments}))

    def _run_method(self, name: str, arguments: dict[str, Any]) -> Any:
        if library_of(arguments.get(methods.FILE, arguments.get(methods.ROWS))):
            raise InvalidInput(
                "A server takes no data frame. Save it as Parquet, and import that.", "local_only"
            )
        if name == "import_file":
            return self._import(arguments)
        if name in ("log", "search"):
            return _whole_listing(partial(self._send_arguments, name), arguments)
        return self._send_arguments(name, arguments)

    def _send_arguments(self, name: str, arguments: dict[str, Any]) -> Any:
        rows, rest = row_blocks(arguments.pop(methods.ROWS)) if methods.ROWS in arguments else (b"", None)
        return self._send(f"methods/{name}", json_line({"arguments": arguments}) + rows, rest)

    def _import(self, arguments: dict[str, Any]) -> Any:
        """Mappings are read and saved here, since a server opens no file of a caller's choice."""
        carried = {name: arguments.pop(name) for name in methods.CARRIED & arguments.keys()}
        save_to = arguments.pop("save_mapping", None)
        if is_same_file(carried[methods.FILE], save_to):
            raise InvalidInput("The mapping would replace the file itself. Name another.", "bad_option")
        options = options_from(arguments.pop("mapping", None), **arguments)
        receipt = self._send_file({**stated(options), **carried})
        if save_to is not None:
            save_mapping(save_to, options)
        return receipt

    def _send_file(self, arguments: dict[str, Any]) -> Any:
        file, refused = arguments.pop(methods.FILE), arguments.pop("refused", None)
        if is_same_file(file, refused):
            raise InvalidInput("The refused rows would replace the file itself. Name another.", "bad_option")
        with file_blocks(file, arguments.pop("progress", None)) as (file_name, was_text, blocks):
            arguments |= {"encoding": "utf-8"} if was_text else {}
            head = {"arguments": arguments, "name": file_name, "refused": refused is not None}
            return self._send("methods/import_file", json_line(head), blocks, refused)

    def _send(
        self, target: str, head: bytes, rest: Iterator[bytes] | None = None, refused: File | None = None
    ) -> Any:
        connection = self._connection
        with ExitStack() as stack:
            lines = stack.enter_context(
                connection.request("POST", f"/v1/python/{target}", self._place, head=head, rest=rest)
            )
            first = connection.parse(next(lines, b""))
            if first.get("items"):
                return _items(stack.pop_all(), lines, connection.parse)
            if refused is not None:
                write_lines(lines, refused, is_csv=False)
            # Read to its end, so that the connection can be used again.
            next(lines, None)
            return decode(first["result"])


def connect(url: str, tenant: str, key: str | None, settings: Mapping[str, object]) -> RemoteMemory:
    if chosen := [name for name, setting in settings.items() if setting is not None]:
        raise InvalidInput(
            f"A server has its own {chosen[0]}, set where it is started. Leave it out.", "bad_option"
        )
    return RemoteMemory(url, tenant, key)


def _items(request: ExitStack, lines: Iterator[bytes], parse: Callable[[bytes], Any]) -> Iterator[Any]:
    with request:
        for line in lines:
            yield from decode(parse(line)["items"])


class _Unlimited(Listing):
    """All of a listing, fetched a page at a time as it is read."""

    def __init__(self, first: Listing, fetch: Callable[[int, str], Listing]) -> None:
        self.as_known, self.cursor = first.as_known, None
        self._first, self._fetch = first, fetch

    def __iter__(self) -> Iterator[Row]:
        yield from (page := self._first)
        while page.cursor:
            yield from (page := self._fetch(limits.PAGE_ROWS, page.cursor))


def _whole_listing(send: Callable[[dict[str, Any]], Listing], arguments: dict[str, Any]) -> Listing:
    """A server gives a page at most, and a caller may ask for more."""

    def fetch(limit: Any, cursor: str | None) -> Listing:
        return send(arguments | {"limit": limit, "cursor": cursor})

    limit = arguments.get("limit")
    if limit is not None and not (isinstance(limit, int) and limit > limits.PAGE_ROWS):
        return send(arguments)
    page = fetch(limits.PAGE_ROWS, arguments.get("cursor"))
    if limit is None:
        return _Unlimited(page, fetch)
    rows = list(page)
    while page.cursor and len(rows) < limit:
        rows += (page := fetch(min(limit - len(rows), limits.PAGE_ROWS), page.cursor))
    page._page = rows
    return page


def _only_local(what: str, reason: str) -> StoreError:
    return StoreError(
        f"{what} can't be done through a server: {reason}. Run it where the store is.", "local_only"
    )


def _sent_by_name(name: str) -> Callable[..., Any]:
    local = getattr(Memory, name)
    signature = inspect.signature(local)

    @wraps(local)
    def method(self: RemoteMemory, /, *arguments: Any, **keywords: Any) -> Any:
        if name in methods.LOCAL:
            raise _only_local(name, methods.LOCAL[name])
        given: dict[str, Any] = {}
        for key, value in list(signature.bind(self, *arguments, **keywords).arguments.items())[1:]:
            parameter = signature.parameters[key]
            if parameter.kind is parameter.VAR_KEYWORD:
                given |= value
            elif value is not parameter.default and key != "on_progress":
                if methods.stays_local(key, parameter.annotation) and key not in _HANDLED_HERE:
                    raise methods.not_taken(key)
                given[key] = value
        return self._run_method(name, given)

    return method


for _name in dir(Memory):
    if not _name.startswith("_") and _name not in methods.IN_THE_CLIENT:
        setattr(RemoteMemory, _name, _sent_by_name(_name))
