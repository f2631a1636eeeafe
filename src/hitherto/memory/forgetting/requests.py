"""Requests to forget, kept as records. One stands, so it also reaches earlier turns that arrive after it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple, TypeAlias

from hitherto.backends.decisions import DecisionWriter, Record
from hitherto.backends.turns import StoredTurn
from hitherto.memory.claims import Extraction
from hitherto.memory.records import encode, is_statement, short_id
from hitherto.memory.statement import Statement
from hitherto.memory.topics import key
from hitherto.model.fact import FIRST_PARTY, authority_of
from hitherto.store.handle import Store

# The later requests that an earlier turn is checked against when it arrives.
STANDING_REQUESTS = 1000
PAGE = 1000

DUE, PENDING, STANDING = (key("request", state) for state in ("due", "pending", "standing"))

# Orders words as they were said: the time, the number of the turn, and the start in its text.
Place: TypeAlias = tuple[int, int, int]


class Request(NamedTuple):
    """A stored request. `keys` are its states, and `start` is where it stands in its turn."""

    id: str
    turn: int
    said: int
    keys: frozenset[int]
    target: str
    speaker: str
    session: str
    start: int
    sure: bool
    # The latest start of what it erased, and the slots of that.
    erased_since: int | None = None
    erased_slots: Sequence[str] = ()

    @property
    def place(self) -> Place:
        return self.said, self.turn, self.start

    @staticmethod
    def of(record: Record) -> "Request":
        return Request(record.id, record.turn, record.said, record.keys, *json.loads(record.body))

    def record(self, stamp: int) -> Record:
        return Record(self.id, self.turn, self.said, stamp, self.keys, None, encode(self[4:]))


def all_records(store: Store) -> Iterator[Record]:
    reader, after = store.backend.decisions(store.tenant, store.scope), ""
    while page := reader.page(after, PAGE):
        yield from page
        after = page[-1].id


def file_requests(
    records: DecisionWriter,
    read: Iterable[tuple[StoredTurn, Extraction]],
    new: Iterable[Statement],
    stamp: int,
) -> None:
    """Keep the requests that some turns make, and make due again each that follows a new statement."""
    # One count for each stamp, so that no id is tried twice.
    counts: defaultdict[int, Iterator[int]] = defaultdict(count)
    for (number, _, turn), extraction in read:
        # Only the person can ask, not an agent or a quoted rumour.
        if not (extraction.forget and turn.role == "user" and authority_of(turn) >= FIRST_PARTY):
            continue
        # A new statement has no body until its ledger is closed.
        own = (each for each in records.of_turns([number]) if each.body and not is_statement(each))
        filed = {Request.of(each).start for each in own}
        for asked in extraction.forget:
            if asked.span.start not in filed:
                filed.add(asked.span.start)
                # Not made from the turn's id, which changes if the turn is masked.
                ids = (short_id("forget", turn.known.micros, nth) for nth in counts[turn.known.micros])
                id_ = next(each for each in ids if not records.get([each]))
                body = asked.target, turn.speaker or turn.role, turn.session, asked.span.start, asked.sure
                request = Request(id_, number, turn.at.micros, frozenset([DUE]), *body)
                records.put(request.record(stamp))
    if first := min(((each.said.micros, each.number) for each in new), default=None):
        for record in records.get(list(records.near([STANDING], *first, STANDING_REQUESTS))):
            if (record.said, record.turn) > first:
                records.put(record._replace(keys=record.keys | {DUE}))
