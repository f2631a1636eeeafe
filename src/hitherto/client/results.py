"""Results on their way back, as the very classes that a local call gives.

An object travels as the name of its class and its state. It is rebuilt without calling any of its code, and
only if the class is this package's, so a server can't make a client run anything. The state is private and
changes between releases, which is why both ends must be of one release.
"""

import sys
from collections import Counter
from collections.abc import Mapping
from datetime import date, datetime
from enum import Enum
from functools import cache
from importlib import import_module
from typing import Any

from hitherto.errors import Error, shown
from hitherto.store.addresses import NO_ADDRESS, Addresses
from hitherto.store.handle import Store
from hitherto.store.listing import Listing

_PLAIN = (type(None), str, int, float, bool)
_COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}
# Importing these does more than define classes, and no result is made of theirs.
_NO_RESULTS = (
    "hitherto.__main__",
    "hitherto.cli",
    "hitherto.server",
    "hitherto.mcp",
    "hitherto.integrations",
)


def encode(value: Any) -> Any:
    kind = type(value)
    if kind in _PLAIN:
        return value
    if kind is list:
        return list(map(encode, value))
    if kind in (tuple, set, frozenset):
        return {kind.__name__: list(map(encode, value))}
    if kind.__module__.startswith("hitherto.") and kind is not Store:
        return _encode_object(value)
    if isinstance(value, Mapping):
        pairs = [[encode(key), encode(each)] for key, each in value.items()]
        return {"counter" if kind is Counter else "map": pairs}
    if kind is bytes:
        return {"bytes": value.hex()}
    if kind in (date, datetime):
        return {kind.__name__: value.isoformat()}
    if kind.__module__ == "numpy":
        return value.tolist()
    raise TypeError(f"A result holds a {kind.__name__}, which can't be sent.")


def _encode_object(value: Any) -> dict[str, Any]:
    kind: Any = type(value)
    sent: dict[str, Any] = {"class": f"{kind.__module__}:{kind.__qualname__}"}
    if isinstance(value, Enum):
        return sent | {"member": value.value}
    if isinstance(value, Addresses):
        return {"ids": value.ids()}
    if isinstance(value, Listing):
        state = {"as_known": value.as_known, "cursor": value.cursor, "_page": list(value)}
    else:
        slots = {name: getattr(value, name) for name in _slots(kind) if hasattr(value, name)}
        state = slots | getattr(value, "__dict__", {})
    if base := _base(kind):
        sent["base"] = str.__str__(value) if base is str else encode(base(value))
    return sent | {"state": {name: encode(each) for name, each in state.items()}}


def decode(sent: Any) -> Any:
    if type(sent) is list:
        return list(map(decode, sent))
    if type(sent) is not dict:
        return sent
    if "class" in sent:
        return _decode_object(sent)
    ((form, content),) = sent.items()
    if form in _COLLECTIONS:
        return _COLLECTIONS[form](map(decode, content))
    if form in ("map", "counter"):
        pairs = {decode(key): decode(each) for key, each in content}
        return pairs if form == "map" else Counter(pairs)
    if form == "ids":
        addresses = Addresses()
        for index, id_ in enumerate(content):
            addresses.put(index, NO_ADDRESS if id_ is None else bytes.fromhex(id_))
        return addresses
    return {"bytes": bytes.fromhex, "date": date.fromisoformat, "datetime": datetime.fromisoformat}[form](
        content
    )


def _decode_object(sent: dict[str, Any]) -> Any:
    kind: Any = _class_named(sent["class"])
    if issubclass(kind, Enum):
        return kind(sent["member"])
    base: Any = _base(kind)
    content = decode(sent.get("base"))
    if base in (list, dict):
        made = base.__new__(kind)
        base.__init__(made, content)
    else:
        made = base.__new__(kind, content) if base else object.__new__(kind)
    for name, each in sent["state"].items():
        if not name.startswith("__"):
            object.__setattr__(made, name, decode(each))
    return made


@cache
def _class_named(name: str) -> type:
    module, _, qualified = name.partition(":")
    found: Any = None
    if module.startswith("hitherto.") and not module.startswith(_NO_RESULTS):
        try:
            found = getattr(sys.modules.get(module) or import_module(module), qualified, None)
        except ImportError:
            found = None
    if not (isinstance(found, type) and found.__module__ == module):
        raise Error(f"The server sent a {shown(name)}, which is no class of this release.", "bad_reply")
    return found


@cache
def _base(kind: type) -> type | None:
    return next((base for base in (str, list, tuple, dict) if issubclass(kind, base)), None)


@cache
def _slots(kind: type) -> tuple[str, ...]:
    named = (name for each in kind.__mro__ for name in vars(each).get("__slots__", ()))
    return tuple(name for name in named if not name.startswith("__"))
