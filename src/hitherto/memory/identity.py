"""When a message is one that is stored already.

A turn's identity is its message id within its session; else its role, speaker, text, stated time and place
among equal turns of the call. An undated turn has no identity of its own: it is a duplicate only where the
call begins by repeating the session's last turns. Once a turn is masked, its id is keyed.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Hashable, Sequence

from hitherto.memory.messages import Said
from hitherto.model.turn import MASK, Turn

# A keyed id is a keyed hash, then a mark of its key, then this.
_KEYED = "e7a5ed00"
_HASH_BYTES = 10


def address(*fields: object) -> str:
    return hashlib.blake2b(json.dumps(fields).encode(), digest_size=16).hexdigest()


def keyed(id_: str, key: bytes) -> str:
    return hashlib.blake2b(id_.encode(), key=key, digest_size=_HASH_BYTES).hexdigest() + _ending(key)


def is_keyed(id_: str, key: bytes | None = None) -> bool:
    """By this key, or by any."""
    return id_.endswith(_ending(key) if key else _KEYED)


def _ending(key: bytes) -> str:
    return hashlib.blake2b(key=key, digest_size=2).hexdigest() + _KEYED


def stated_ids(session: str, call: Sequence[Said]) -> list[str | None]:
    """The id of each turn that has a message id or a time."""
    equals: Counter[str] = Counter()
    ids: list[str | None] = []
    for said in call:
        if said.message_id is not None:
            ids.append(address("id", session, said.message_id))
        elif said.at is not None:
            content = address("dated", session, *wording(said), said.at.micros)
            equals[content] += 1
            ids.append(address(content, equals[content]))
        else:
            ids.append(None)
    return ids


def wording(turn: Said | Turn) -> tuple[str, str | None, str]:
    return turn.role, turn.speaker, turn.text


def says_the_same(stored: Turn, sent: Said | Turn) -> bool:
    """Whether a message is a stored turn, but for what was erased from that."""
    if wording(stored) == wording(sent):
        return True
    speaker = sent.speaker if MASK in (stored.speaker or "") else stored.speaker
    role = sent.role if MASK in stored.role else stored.role
    alike = (role, speaker, len(stored.text)) == (sent.role, sent.speaker, len(sent.text))
    return alike and all(kept in (MASK, given) for kept, given in zip(stored.text, sent.text, strict=True))


def overlap(stored: Sequence[Hashable], call: Sequence[Hashable]) -> int:
    """The length of the longest end of `stored` with which `call` begins, in linear time."""
    joined = [*call, object(), *stored]
    border = [0] * len(joined)
    for place in range(1, len(joined)):
        length = border[place - 1]
        while length and joined[place] != joined[length]:
            length = border[length - 1]
        border[place] = length + (joined[place] == joined[length])
    return border[-1]
