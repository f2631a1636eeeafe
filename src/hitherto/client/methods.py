"""What a caller on another machine may ask for."""

import re
from typing import Literal

from hitherto.errors import InvalidInput, shown

_LOCAL_NAMES = re.compile(
    r"(\w+_)?(files?|paths?|folder|directory|url|location|endpoint|embedder|extractor|reranker|model)"
)
_LOCAL_TYPES = re.compile(r"Path|File|Spec\b|Callable|Progress|\bIO\b")


def stays_local(name: str, annotation: object) -> bool:
    """Whether a parameter may name a file, a model or a function. A server takes none of these."""
    if annotation in (bool, "bool"):
        return False
    return bool(_LOCAL_NAMES.fullmatch(name) or _LOCAL_TYPES.search(str(annotation)))


# The role for each public method of `Memory` that has no operation of the same name to take it from.
ROLES: dict[str, Literal["read", "write", "admin"]] = {
    **dict.fromkeys(["decisions", "forget_requests", "resolve", "snapshot", "turns"], "read"),
    **dict.fromkeys(["import_file", "process"], "write"),
    "confirm_forget": "admin",
}
# The methods that run in the client, on what others fetch.
IN_THE_CLIENT = {"close", "export", "graphml", "import_labels", "scope"}
# The methods that have no remote form, and why.
LOCAL = {
    "backup": "it copies every tenant to the server's disk",
    "ingest": "it reads a folder beside the store; send each file with put_document",
    "rekey": "it changes the key of every tenant's file",
    "verify": "it reads, and may repair, every tenant",
}
# The parameters that follow the other arguments as a stream, so that they can be of any size.
ROWS, FILE = "rows", "file"
# The local things that the client itself reads, writes or calls during an import.
CARRIED = {FILE, "refused", "progress"}


def not_taken(name: str) -> InvalidInput:
    return InvalidInput(
        f"A server does not take {shown(name)}: it opens no file and calls no model or function of a "
        "caller's choice. Leave it out.",
        "local_only",
    )
