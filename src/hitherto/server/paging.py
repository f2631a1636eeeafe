"""Pages for the reads that give a whole list in Python.

A read that is repeated with the instants that it echoed gives the same lists, so a cursor needs to hold
only those instants and a position, and the server keeps nothing between pages.
"""

import base64
import json
from collections.abc import Callable
from typing import Any

from hitherto import limits
from hitherto.errors import InvalidInput, shown
from hitherto.operations.table import Argument, Help, Operation

DEFAULT_ROWS = 1000
# An operation with one of these bounds its own reply.
_OWN_BOUNDS = {"limit", "cursor", "k", "budget"}

ARGUMENTS = [
    Argument("limit", int, Help("The most items of each list in one reply."), DEFAULT_ROWS, False, False),
    Argument("cursor", str | None, Help("Go on where the last reply was cut."), None, False, False),
]


def needs_pages(operation: Operation) -> bool:
    names = {each.name for each in operation.arguments}
    return not operation.writes and "as_known" in names and not names & _OWN_BOUNDS


def check_limit(limit: object) -> None:
    if not isinstance(limit, int) or not 1 <= limit <= limits.PAGE_ROWS:
        raise InvalidInput(
            f"limit must be from 1 to {limits.PAGE_ROWS:,}. The reply's cursor leads to the rest.",
            "bad_limit",
        )


def page(
    read: Callable[[dict[str, Any]], dict[str, Any]], arguments: dict[str, Any], as_of: str | None
) -> dict[str, Any]:
    """Cut each list of a reply. `as_of` is the name of the argument that the reply's `as_of` repeats."""
    limit, cursor, start = arguments.pop("limit", DEFAULT_ROWS), arguments.pop("cursor", None), 0
    check_limit(limit)
    if cursor is not None:
        start, moment, arguments["as_known"] = _read_cursor(cursor)
        if as_of and moment:
            arguments[as_of] = moment
    reply, end, more = read(arguments), start + limit, False
    for name, items in reply.items():
        if isinstance(items, list) and (start or len(items) > end):
            reply[name], more = items[start:end], more or len(items) > end
    place = json.dumps([end, reply.get("as_of"), reply.get("as_known")]) if more else None
    reply["truncated"] = more or reply.get("truncated", False)
    reply["cursor"] = place and base64.urlsafe_b64encode(place.encode()).decode()
    return reply


def _read_cursor(cursor: str) -> tuple[int, str | None, str | None]:
    try:
        place = json.loads(base64.urlsafe_b64decode(cursor[:400]))
    except ValueError:
        place = None
    match place:
        case [int(start), str() | None as as_of, str() | None as as_known] if start >= 0:
            return start, as_of, as_known
    raise InvalidInput(
        f"{shown(cursor)} is not a cursor. Pass the one that the last page gave.", "bad_cursor"
    )
