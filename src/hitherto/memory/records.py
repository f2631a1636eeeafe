"""Statements as stored records, and back. A body holds only the fields that differ from their defaults."""

import hashlib
import json
from dataclasses import fields
from typing import Any

from hitherto.backends.decisions import Record
from hitherto.memory.claims import Claim, Kind, Mention, Span, When
from hitherto.memory.statement import Anchored, Deduped, Resolved, Ruling, Statement, Term
from hitherto.model.instant import Instant, Precision

_FIELDS = {
    shape: [(field.name, field.default) for field in fields(shape) if field.name != "number"]
    for shape in (Statement, Claim, Mention, When)
}


def _plain(value: Any) -> object:
    if isinstance(value, Instant):
        return value.micros, value.precision
    own = ((name, getattr(value, name), default) for name, default in _FIELDS[type(value)])
    return {name: held for name, held, default in own if held != default}


encode = json.JSONEncoder(default=_plain, ensure_ascii=False, separators=(",", ":")).encode


def short_id(*parts: object) -> str:
    return hashlib.blake2b(encode(parts).encode(errors="replace"), digest_size=8).hexdigest()


def is_statement(record: Record) -> bool:
    """The other records are requests to forget."""
    return record.body.startswith('{"id"')


def statement_of(record: Record) -> Statement:
    body = json.loads(record.body)
    for name, read in _READERS.items():
        if name in body:
            body[name] = read(body[name])
    return Statement(**body, number=record.turn)


def _instant(plain: Any) -> Any:
    return plain and Instant(plain[0], Precision(plain[1]))


def _mention(plain: dict[str, Any]) -> Mention:
    if "owner" in plain:
        plain["owner"] = _mention(plain["owner"])
    if "span" in plain:
        plain["span"] = Span(*plain["span"])
    return Mention(**plain)


def _claim(plain: dict[str, Any]) -> Claim:
    plain["subject"], plain["span"] = _mention(plain["subject"]), Span(*plain["span"])
    plain["kind"], plain["steps"] = Kind(plain.get("kind", Kind.STATE)), tuple(plain.get("steps", ()))
    plain["when"] = tuple(When(**each | {"span": Span(*each["span"])}) for each in plain.get("when", ()))
    return Claim(**plain)


def _ruling(plain: list[Any]) -> Ruling:
    action, terms, cardinality, why, replaces, ends, ended_by = plain
    terms = tuple(Term(_instant(at), _instant(until)) for at, until in terms)
    return Ruling(action, terms, cardinality, why, tuple(replaces), _instant(ends), ended_by)


_READERS: dict[str, Any] = {
    "claim": _claim,
    "said": _instant,
    "resolved": lambda plain: Resolved._make([*plain[:3], tuple(map(tuple, plain[3])), *plain[4:]]),
    "anchored": lambda plain: Anchored(_instant(plain[0]), _instant(plain[1]), plain[2]),
    "deduped": Deduped._make,
    "ruling": _ruling,
    "ends_by": _instant,
    "rows": tuple,
}
