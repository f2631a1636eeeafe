"""Gives masked turns keyed ids.

A message that came with no id has a hash of its words for one, against which a guess of the masked words
could be tested. The ids of its rows and records are hashes of that id, so they change with it.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from hitherto.backends.decisions import Record
from hitherto.memory.forgetting.requests import all_records
from hitherto.memory.identity import is_keyed, keyed
from hitherto.memory.records import is_statement, short_id, statement_of
from hitherto.model.document import OWN
from hitherto.model.entry import EVIDENCE, LINE, Entry
from hitherto.model.fact import cite, cited
from hitherto.model.turn import MASK, Turn
from hitherto.store.erasure import Erasure
from hitherto.store.handle import Store
from hitherto.store.policy import identity_key, make_identity_key

_ID = re.compile(r'(?<=")(?:[0-9a-f]{16}){1,2}(?=")')


def key_ids(store: Store, numbers: Sequence[int]) -> None:
    """A write of its own, after the one that masked these turns and before their vectors are made."""
    reader = store.backend.turns(store.tenant, store.scope)
    if not any(tells_its_words(each.turn) for each in reader.numbered(numbers)):
        return
    key = identity_key(store) or make_identity_key(store)
    with store.write() as current:
        # Nothing that a hold set just now would protect is lost here.
        erasure, moved = Erasure(store, heeds_holds=False), {}
        for stored in reader.numbered(numbers):
            if tells_its_words(stored.turn):
                new = moved[stored.turn.id] = keyed(stored.turn.id, key)
                erasure.change_turn(stored, replace(stored.turn, id=new))

        def citing_anew(entry: Entry) -> Entry:
            turn, span = cited(entry[EVIDENCE]) or ("", (0, 0))
            return (*entry[:EVIDENCE], cite(moved[turn], span), entry[LINE]) if turn in moved else entry

        erasure.change_rows(citing_anew)
        records = list(all_records(store))
        moved |= _record_ids(records, {each.number: new.id for each, new in erasure.turns.values() if new})
        moved |= erasure.new_addresses()
        erasure.apply(current.transaction)
        writer = current.transaction.decisions(store.scope)
        for record in records:
            new_record = _with_ids(record, moved)
            if new_record.id != record.id:
                writer.remove(record.id)
            if new_record != record:
                writer.put(new_record)
        current.transaction.commit(current.transaction.latest_stamp)


def tells_its_words(turn: Turn) -> bool:
    """A passage keeps its id, by which its document's versions know it."""
    hashed = turn.message_id is None and not turn.role.startswith(OWN) and not is_keyed(turn.id)
    return hashed and MASK in f"{turn.text}{turn.role}{turn.speaker}{turn.session}"


def _record_ids(records: list[Record], turns: dict[int, str]) -> dict[str, str]:
    """The ids that reading the turns again would give, so that `reprocess` finds its own records."""
    ids: dict[str, str] = {}
    statements = [statement_of(record) for record in records if record.turn in turns and is_statement(record)]
    for each in sorted(statements, key=lambda each: bool(each.implied_by)):
        ids[each.id] = short_id(ids.get(each.implied_by) or turns[each.number], each.claim)
    return ids


def _with_ids(record: Record, moved: dict[str, str]) -> Record:
    row = record.row and bytes.fromhex(moved.get(record.row.hex(), record.row.hex()))
    body = _ID.sub(lambda found: moved.get(found[0], found[0]), record.body)
    return record._replace(id=moved.get(record.id, record.id), row=row, body=body)
