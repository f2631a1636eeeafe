"""Turns listed in the order of writing, and loaded back from an export."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from hitherto.backends.base import Transaction
from hitherto.errors import InvalidInput, shown
from hitherto.model.instant import BEFORE_ALL, Instant
from hitherto.model.turn import Turn
from hitherto.store import turn_fields
from hitherto.store.handle import Store, moment
from hitherto.text.packing import pack

_PAGE = 500
_ID = re.compile(r"[0-9a-f]{32}")
_DAY_SECONDS = 86_400


def list_turns(store: Store, as_known: Instant, session: str | None = None) -> Iterator[Turn]:
    reader, after = store.backend.turns(store.tenant, store.scope), 0
    while page := reader.page(after, _PAGE, session):
        for stored in page:
            if stored.turn.known > as_known:
                return
            yield stored.turn
        after = page[-1].number


class TurnLoader:
    """Appends exported turns inside a transaction. Their vectors are made again later."""

    def __init__(self, transaction: Transaction, stamp_for: Callable[[str, int], int]) -> None:
        self._transaction, self._stamp_for = transaction, stamp_for
        self._latest: dict[str, int] = {}
        self.recorded = 0

    def add(self, scope: str, row: Mapping[str, Any]) -> None:
        turn = _read_turn(row)
        writer = self._transaction.turns(scope)
        if writer.find([turn.id]):
            return
        known = self._stamp_for(scope, turn.known.micros)
        if known < self._latest.get(scope, BEFORE_ALL):
            raise InvalidInput(
                "The turn became known before the one above it. Keep an export's turns in their order.",
                "known_too_early",
            )
        self._latest[scope] = known
        writer.append([(replace(turn, known=Instant(known)), pack(turn.text))])
        self.recorded += 1


def _read_turn(row: Mapping[str, Any]) -> Turn:
    id_, text, offset = row.get("id"), row.get("text"), row.get("offset", 0)
    if not isinstance(id_, str) or not _ID.fullmatch(id_) or not isinstance(text, str):
        raise InvalidInput(
            "An exported turn needs its id and its text. Load other messages with `remember`.", "bad_turn"
        )
    if type(offset) is not int or abs(offset) >= _DAY_SECONDS:
        raise InvalidInput(f"offset must be seconds east of UTC, not {shown(offset)}.", "bad_turn")
    return Turn(
        id=id_,
        session=turn_fields.read_session(row.get("session")),
        role=turn_fields.read_role(row.get("role")),
        speaker=turn_fields.read_name(row.get("speaker"), "speaker"),
        text=turn_fields.read_text(text),
        at=turn_fields.read_time(row.get("at"))[0],
        offset=offset,
        known=moment(row.get("known"), "known"),
        dated=bool(row.get("dated", True)),
        message_id=turn_fields.read_name(row.get("message_id"), "message_id"),
        authority=turn_fields.read_authority(row.get("authority")),
        metadata=turn_fields.read_metadata(row.get("metadata")),
        by=turn_fields.read_name(row.get("by"), "by") or "",
    )
