"""The fields of a request: each has a JSON Schema, and a function that reads what was sent.

As in the API that this follows, null and "" stand for a field that is absent, and unknown fields are ignored.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

from hitherto.errors import InvalidInput, shown
from hitherto.model.instant import Instant, parse_instant
from hitherto.model.keys import fold
from hitherto.server.wire import bounds

Given: TypeAlias = dict[str, Any]

_RFC_3339 = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)", re.ASCII | re.IGNORECASE)
_WHOLE = re.compile(r"[+-]?\d{1,18}", re.ASCII)
_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "boolean": (bool,),
    "integer": (int,),
    "number": (int, float),
    "array": (list,),
    "object": (dict,),
}


class Field(NamedTuple):
    """`convert` gets a value of the schema's type and the field's name. It gives None for a blank one."""

    schema: dict[str, Any]
    convert: Callable[[Any, str], Any] = lambda value, _: value
    default: Any = None
    required: bool = False

    def read(self, value: object, name: str) -> Any:
        kind = self.schema["type"]
        if value is not None and type(value) not in _TYPES[kind]:
            raise InvalidInput(f"{name} must be a JSON {kind}, not {shown(value)}.", "bad_type")
        value = None if value is None or value == "" else self.convert(value, name)
        if value is None and self.required:
            raise missing(name)
        return self.default if value is None else value


def missing(name: str) -> InvalidInput:
    return InvalidInput(f"{name} is required.", "missing_field")


def required(field: Field) -> Field:
    return field._replace(required=True)


def read(fields: Mapping[str, Field], sent: Mapping[str, Any], within: str = "") -> Given:
    return {name: field.read(sent.get(name), within + name) for name, field in fields.items()}


def read_query(fields: Mapping[str, Field], query: Mapping[str, str]) -> Given:
    sent: dict[str, Any] = {name: query.get(name) or None for name in fields}
    for name, text in sent.items():
        if text and fields[name].schema["type"] == "integer" and _WHOLE.fullmatch(text):
            sent[name] = int(text)
    return read(fields, sent)


def schema_of(fields: Mapping[str, Field]) -> dict[str, Any]:
    schema = {"type": "object", "properties": {name: field.schema for name, field in fields.items()}}
    needed = [name for name, field in fields.items() if field.required]
    return schema | ({"required": needed} if needed else {})


def record(fields: Mapping[str, Field]) -> Field:
    return Field(schema_of(fields), lambda sent, name: read(fields, sent, f"{name}."))


def several(item: Field, most: int | None = bounds.NAMED) -> Field:
    def convert(sent: list[Any], name: str) -> list[Any] | None:
        if most is not None and len(sent) > most:
            raise InvalidInput(f"{name} has {len(sent):,} items; the limit is {most:,}.", "bad_limit")
        return [required(item).read(each, f"{name}[{place}]") for place, each in enumerate(sent)] or None

    bound = {} if most is None else {"maxItems": most}
    return Field({"type": "array", "items": item.schema, **bound}, convert, default=())


def instant(text: str, name: str) -> Instant:
    if not _RFC_3339.fullmatch(text):
        raise InvalidInput(
            f"{name} ({shown(text)}) is not an RFC 3339 time, such as 2024-03-01T00:00:00Z.", "bad_instant"
        )
    return parse_instant(text, name)


def _depth(depth: int, name: str) -> int:
    if depth > bounds.HOPS:
        raise InvalidInput(f"{name} is {depth:,}; the limit is {bounds.HOPS}.", "bad_limit")
    return max(depth, 1)


TEXT = Field({"type": "string"})
# Kept as sent, unless it is all space.
WORDS = Field({"type": "string"}, lambda text, _: text if text.strip() else None)
KEY = Field({"type": "string"}, lambda key, name: fold(key, name) or None)
TIME = Field({"type": "string", "format": "date-time"}, instant)
SWITCH = Field({"type": "boolean"}, default=False)
WHOLE = Field({"type": "integer"}, default=0)
LIMIT = Field({"type": "integer"}, lambda most, _: most if 0 < most < bounds.LISTED else None, bounds.LISTED)
DEPTH = Field({"type": "integer", "maximum": bounds.HOPS}, _depth, default=1)
DIRECTION = Field({"type": "string", "enum": ["out", "in", "both"]}, default="out")

POINT = {"as_of": TIME, "as_known": TIME}
# `merge` is ours: it pools the names that `same` links.
VIEW = {**POINT, "merge": SWITCH}
