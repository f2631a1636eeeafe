"""Files assertions. Each is judged alone, also on whether its sender may write it."""

from collections.abc import Mapping, Sequence
from typing import Any

from hitherto.access import Caller
from hitherto.access.guard import SCHEMA, SCHEMA_PREFIXES
from hitherto.errors import Denied, InvalidInput, shown
from hitherto.model.document import OWN, is_bookkeeping
from hitherto.model.keys import fold
from hitherto.model.schema import declared_relation, is_declaration
from hitherto.server.wire import fields, replies
from hitherto.server.wire.fields import SWITCH, TEXT, Field, Given
from hitherto.server.wire.replies import Reply
from hitherto.store.receipt import Reason

# Only JSON types are checked here: a bad time or a missing field costs one assertion, and not the request.
_TIME = Field(fields.TIME.schema)
_ASSERTION = {
    **dict.fromkeys(("entity", "relation", "value", "source", "evidence"), TEXT),
    **dict.fromkeys(("at", "until", "seen"), _TIME),
    "names": SWITCH,
    "confidence": Field({"type": "number"}),
}
ASSERT = {"assertions": fields.required(fields.several(fields.record(_ASSERTION), most=None))}

_NEEDED = ("entity", "relation", "at", "source")
_FORBIDDEN = "forbidden"


def assert_(caller: Caller, given: Given) -> Reply:
    return file(caller, given["assertions"])


def file(caller: Caller, assertions: Sequence[Mapping[str, Any]]) -> Reply:
    """The tally of the write. It is an error if every assertion is refused."""
    rows: dict[int, Given] = {}
    reasons: list[Reason] = []
    for index, assertion in enumerate(assertions):
        try:
            rows[index] = _permitted(caller, _row(assertion))
        except (InvalidInput, Denied) as error:
            reasons.append(Reason(index, error.code, error.message))
    if any(row["entity"].startswith(SCHEMA_PREFIXES) for row in rows.values()):
        caller.audit(f"ask to {SCHEMA}")
    ids: list[str | None] = [None] * len(assertions)
    recorded = duplicate = 0
    for places in _writes(rows):
        receipt = caller.db.add([rows[index] for index in places])
        recorded, duplicate = recorded + receipt.recorded, duplicate + receipt.duplicate
        reasons += (Reason(places[each.index], each.code, each.message) for each in receipt.reasons)
        for index, id_ in zip(places, receipt.ids, strict=True):
            ids[index] = id_
    reasons.sort(key=lambda reason: reason.index)
    if len(reasons) == len(assertions):
        detail = "; ".join(reason.message for reason in reasons)
        if any(reason.code == _FORBIDDEN for reason in reasons):
            raise Denied(detail, _FORBIDDEN)
        raise InvalidInput(detail, "all_refused")
    return replies.tally(recorded, duplicate, reasons, ids)


def _row(assertion: Mapping[str, Any]) -> Given:
    for name in _NEEDED:
        if not assertion.get(name):
            raise fields.missing(name)
    for name in ("entity", "relation", "value"):
        # Folding would drop it from a key, like any other control character.
        if "\0" in (text := assertion.get(name) or ""):
            raise InvalidInput(f"{name} ({shown(text)}) has a NUL character. Remove it.", "bad_character")
    keys = {name: fold(assertion[name], name) for name in ("entity", "relation")}
    if is_bookkeeping(keys["relation"]):
        raise InvalidInput(f"Only the store's own relations start with {shown(OWN)}. Rename it.", "bad_row")
    times = {name: fields.TIME.read(assertion.get(name), name) for name in ("at", "until", "seen")}
    return {**assertion, **keys, **times, "value": assertion.get("value") or ""}


def _permitted(caller: Caller, row: Given) -> Given:
    if row["entity"].startswith(SCHEMA_PREFIXES) and not caller.may("admin"):
        raise Denied(f"Only an admin may write about {shown(row['entity'])}.", _FORBIDDEN)
    return row


def _writes(rows: dict[int, Given]) -> list[list[int]]:
    """Our declarations count in the order of writing, and a domain or range binds later writes only.

    So those that the batch itself replaces go first, and then those that are to bind it.
    """
    declarations = {
        index: (row["entity"], row["relation"])
        for index, row in rows.items()
        if is_declaration(row["entity"], row["relation"])
    }
    starts = sorted((rows[index]["at"].micros, pair) for index, pair in declarations.items())
    latest = {pair: start for start, pair in starts}
    relations = {row["relation"] for row in rows.values()}
    replaced: list[int] = []
    binding: list[int] = []
    for index, (entity, kind) in declarations.items():
        if rows[index]["at"].micros < latest[entity, kind]:
            replaced.append(index)
        elif kind in ("domain", "range") and declared_relation(entity) in relations:
            binding.append(index)
    return list(filter(None, [replaced, binding, sorted(rows.keys() - {*replaced, *binding})]))
