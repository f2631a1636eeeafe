"""Stores a call's messages as one write, before any model sees them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hitherto.backends.decisions import Job
from hitherto.backends.turns import TurnWriter
from hitherto.errors import InvalidInput, shown
from hitherto.memory.identity import address, is_keyed, keyed, overlap, says_the_same, stated_ids, wording
from hitherto.memory.messages import Said, read_message
from hitherto.memory.outcomes import Processed
from hitherto.model.calendar import SECOND
from hitherto.model.instant import UNKNOWN, Instant
from hitherto.model.turn import MASK, Turn
from hitherto.store.handle import Store
from hitherto.store.policy import identity_key
from hitherto.store.receipt import Receipt, Tally
from hitherto.store.turn_fields import read_metadata, read_session, read_time
from hitherto.store.writing import conclude
from hitherto.text.packing import Packed, pack

# A call with more text than this is packed before the write lock is taken. A shorter one is often a whole
# transcript of which little is new, so only its new turns are packed.
_PACKED_UNDER_LOCK = 1_000_000
# How long a turn is left to the caller or worker that took it, before another may.
LEASE = 300 * SECOND


@dataclass(frozen=True)
class Remembered(Receipt):
    """A receipt that counts messages. `unembedded` turns of the scope are found by keyword only, for now."""

    unembedded: int = field(default=0, repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)
    facts: Processed = field(default_factory=Processed, repr=False)

    def to_json(self) -> dict[str, Any]:
        own = {"unembedded": self.unembedded, "notes": list(self.notes), "facts": self.facts.to_json()}
        return super().to_json() | own


class _Part(NamedTuple):
    """A turn of the call, with its message's place, and its id if it can have one before the stamp."""

    message: int
    said: Said
    id: str | None


class Call(NamedTuple):
    """The arguments of one `remember`, as they were given."""

    messages: object
    session: object
    at: object
    metadata: object
    wait: bool


def speaks_for_someone(turn: Turn) -> bool:
    """The words of the assistant, the system or a tool make no facts."""
    return turn.role in ("user", "agent") and bool(turn.text.strip())


def store_messages(store: Store, call: Call, *, extracts: bool) -> tuple[Receipt, list[int]]:
    """Store the new turns and queue them for their facts. Also gives the numbers of all the call's turns."""
    messages, session, at, metadata, wait = call
    name = read_session(session)
    tally = Tally(itemised=True)
    parts = _read(messages, name, None if at is None else read_time(at), read_metadata(metadata), tally)
    large = sum(len(part.said.text) for part in parts) > _PACKED_UNDER_LOCK
    packed: dict[str, Packed] = {part.said.text: pack(part.said.text) for part in parts} if large else {}
    with store.write() as current:
        writer = current.transaction.turns(store.scope)
        parts = _as_masked(store, writer, name, parts)
        new, ids = _new_turns(writer, name, parts, Instant(current.stamp), store.by, tally)
        writer.append([(turn, packed.get(turn.text) or pack(turn.text)) for _, turn in new])
        numbers = writer.numbers(ids)
        supplied = {part.message: part.said.claims for part in parts if part.said.claims is not None}
        jobs = [
            Job(numbers[turn.id], supplied.get(message))
            for message, turn in new
            if message in supplied or (extracts and speaks_for_someone(turn))
        ]
        current.transaction.decisions(store.scope).enqueue(jobs, store.clock() + LEASE if wait else UNKNOWN)
        return conclude(current, tally, len({message for message, _ in new}), current.stamp), list(
            numbers.values()
        )


def _read(
    messages: object, session: str, at: tuple[Instant, int] | None, metadata: dict[str, Any], tally: Tally
) -> list[_Part]:
    if isinstance(messages, str | Mapping) or hasattr(messages, "model_dump"):
        messages = [messages]
    if isinstance(messages, bytes) or not isinstance(messages, Iterable):
        raise InvalidInput(f"Give a list of messages, not {shown(messages)}.", "bad_message")
    call: list[tuple[int, Said]] = []
    for index, message in enumerate(messages):
        tally.rows += 1
        try:
            call += [(index, said) for said in read_message(message, session, at, metadata)]
        except InvalidInput as error:
            tally.refuse(index, error, None)
    ids = stated_ids(session, [said for _, said in call])
    return [_Part(index, said, id_) for (index, said), id_ in zip(call, ids, strict=True)]


def _as_masked(store: Store, writer: TurnWriter, session: str, parts: list[_Part]) -> list[_Part]:
    """The parts, of which each that was stored and then masked has the keyed id of its turn."""
    hashed = {part.id: part.said for part in parts if part.id and part.said.message_id is None}
    if not hashed:
        return parts
    key, ids = identity_key(store), {}
    if key:
        ours = {keyed(id_, key): id_ for id_ in hashed}
        ids = {ours[id_]: id_ for id_ in writer.numbers(list(ours))}
    # An export carries no key. A turn that came in one is known by its time and the words that are left.
    last = writer.last_of_session(session, len(parts))
    if foreign := [turn for turn in last if is_keyed(turn.id) and not (key and is_keyed(turn.id, key))]:
        known = {*ids, *writer.numbers(list(hashed))}
        for turn in foreign:
            alike = (id_ for id_, said in hashed.items() if said.at == turn.at and says_the_same(turn, said))
            if found := next((id_ for id_ in alike if id_ not in known), None):
                ids[found] = turn.id
                known.add(found)
    return [part._replace(id=ids[part.id]) if part.id in ids else part for part in parts]


def _new_turns(
    writer: TurnWriter, session: str, parts: list[_Part], stamp: Instant, by: str, tally: Tally
) -> tuple[list[tuple[int, Turn]], list[str]]:
    """The turns that are not stored yet, each with its message's place, and the ids of old and new ones."""
    stored = {turn.id: turn for turn in writer.find([part.id for part in parts if part.id])}
    repeated = _repeated(writer, session, parts)
    by_message: dict[int, list[Turn]] = {}
    for place, part in enumerate(parts):
        if part.id is None and place < len(repeated):
            turn = stored[repeated[place].id] = repeated[place]
        else:
            id_ = part.id or address("undated", session, *wording(part.said), stamp.micros, place)
            turn = _turn(id_, session, part.said, stamp, by)
        by_message.setdefault(part.message, []).append(turn)
    new = []
    for message, turns in by_message.items():
        if not all(says_the_same(stored.get(turn.id, turn), turn) for turn in turns):
            tally.refuse(message, _id_taken(turns[0]), None)
            continue
        tally.identify(message, bytes.fromhex(turns[0].id))
        new += [(message, turn) for turn in turns if turn.id not in stored]
        stored |= {turn.id: turn for turn in turns}
    return new, list(stored)


def _repeated(writer: TurnWriter, session: str, parts: list[_Part]) -> list[Turn]:
    """The session's last turns, as far as the call begins by repeating them."""
    if all(part.id for part in parts):
        return []
    last = writer.last_of_session(session, len(parts))
    masked = [turn for turn in last if MASK in turn.text or is_keyed(turn.id)]
    sent = (next((turn for turn in masked if says_the_same(turn, part.said)), part.said) for part in parts)
    length = overlap([wording(turn) for turn in last], list(map(wording, sent)))
    return last[len(last) - length :]


def _turn(id_: str, session: str, said: Said, stamp: Instant, by: str) -> Turn:
    return Turn(
        id=id_,
        session=session,
        role=said.role,
        speaker=said.speaker,
        text=said.text,
        at=said.at or stamp,
        offset=said.offset,
        known=stamp,
        dated=said.at is not None,
        message_id=said.message_id,
        authority=said.authority,
        metadata=said.metadata,
        by=by,
    )


def _id_taken(turn: Turn) -> InvalidInput:
    return InvalidInput(
        f"The session has another message with the id {shown(turn.message_id)}. A stored turn never changes: "
        "send an edit under a new id.",
        "id_taken",
    )
