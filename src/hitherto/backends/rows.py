"""How turns and records lie in a table's row, on every back end."""

import json
import struct
from collections.abc import Collection, Sequence
from typing import Any

from hitherto.backends.decisions import Record
from hitherto.model.instant import Instant, Precision
from hitherto.model.turn import Turn

TURN_COLUMNS = """
    id, session, role, speaker, text, at, precision, utc_offset, known, dated,
    message_id, authority, metadata, written_by"""


def turn_of_row(row: Sequence[Any]) -> Turn:
    id_, session, role, speaker, text, at, precision, offset, known, dated = row[:10]
    message_id, authority, metadata, by = row[10:]
    return Turn(
        id=id_.hex(),
        session=session,
        role=role,
        speaker=speaker,
        text=text,
        at=Instant(at, Precision(precision)),
        offset=offset,
        known=Instant(known),
        dated=bool(dated),
        message_id=message_id,
        authority=authority,
        metadata=json.loads(metadata),
        by=by,
    )


def row_of_turn(turn: Turn) -> tuple[Any, ...]:
    return (
        *(bytes.fromhex(turn.id), turn.session, turn.role, turn.speaker, turn.text),
        *(turn.at.micros, int(turn.at.precision), turn.offset, turn.known.micros, turn.dated),
        *(turn.message_id, turn.authority, json.dumps(turn.metadata, ensure_ascii=False), turn.by),
    )


def pack_keys(keys: Collection[int]) -> bytes:
    return struct.pack(f"<{len(keys)}q", *keys)


def unpack_keys(packed: bytes) -> frozenset[int]:
    return frozenset(struct.unpack(f"<{len(packed) // 8}q", packed))


def record_of_row(row: Sequence[Any]) -> Record:
    """The columns are a record's fields, with its keys packed."""
    return Record(row[0], row[1], row[2], row[3], unpack_keys(row[4]), row[5], row[6])
