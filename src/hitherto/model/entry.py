"""One line of the log, as resolution and the back ends see it.

An entry is a plain tuple, read through the indexes below: a hub's read makes thousands of them, and
wrapping each in a named tuple would cost a tenth of that read. Users get a `Row` instead.

Invariants: times are microseconds; `UNTIL` is None when open; `SEEN` is None when it has its default.
The flags and the content address are part of the stored format.
"""

import re
from enum import IntEnum
from functools import lru_cache
from hashlib import blake2b
from struct import Struct
from typing import Final, TypeAlias

Entry: TypeAlias = tuple[
    str, str, str, int, int | None, int, float, int, int | None, str, str | None, int | None
]

ENTITY: Final = 0
RELATION: Final = 1
VALUE: Final = 2
AT: Final = 3
UNTIL: Final = 4
KNOWN: Final = 5
CONFIDENCE: Final = 6
FLAGS: Final = 7
SEEN: Final = 8
PROVENANCE: Final = 9
EVIDENCE: Final = 10
LINE: Final = 11

NAMES: Final = 1
PLANNED: Final = 2
# The end was given in its inclusive spelling.
THROUGH: Final = 4
# Where the flags keep three precisions and the act, two bits each. The act is highest, so that one
# comparison tells a first filing from the rest.
AT_PRECISION: Final = 3
UNTIL_PRECISION: Final = 5
SEEN_PRECISION: Final = 7
ACT: Final = 9
FIRST_ACT_FLAG: Final = 1 << ACT

ADDRESS_BYTES: Final = 16
_ID = re.compile(f"[0-9a-f]{{{2 * ADDRESS_BYTES}}}")
_SEPARATOR = "\x1f"
_ASSERTED_FLAGS = NAMES | PLANNED
_ABSENT = -(2**63)
_pack_numbers = Struct(">Bqqqd").pack


class Act(IntEnum):
    """What an entry does to the row whose fields it carries."""

    FACT = 0
    # Files a stored row again on purpose: it counts as learned now, even if it was withdrawn.
    REFILE = 1
    WITHDRAW = 2
    RESTORE = 3


def act_of(entry: Entry) -> Act:
    return Act(entry[FLAGS] >> ACT)


def with_act(entry: Entry, act: Act, known: int) -> Entry:
    """The same row, as the subject of `act` at `known`."""
    flags = entry[FLAGS] % FIRST_ACT_FLAG | act << ACT
    return (*entry[:KNOWN], known, entry[CONFIDENCE], flags, *entry[SEEN:])


def is_retraction(entry: Entry) -> bool:
    # An edge's value is never empty.
    return not entry[VALUE]


def pack_provenance(source: str, by: str, file: str) -> str:
    """The three fields that most rows of a write share, as one text to store and fetch.

    `by` and `file` must be folded, so that neither holds the separator.
    """
    return _SEPARATOR.join((by, file, source))


def is_provenance(text: str) -> bool:
    return text.count(_SEPARATOR) >= 2


@lru_cache(maxsize=1024)
def unpack_provenance(provenance: str) -> tuple[str, str, str]:
    """The source, the author and the file."""
    by, file, source = provenance.split(_SEPARATOR, 2)
    return source, by, file


def is_id(text: object) -> bool:
    return isinstance(text, str) and _ID.fullmatch(text) is not None


def address(entry: Entry) -> bytes:
    """The content address: every asserted field, but not its spelling, its origin or when it was learned."""
    entity, relation, value, at, until, _, confidence, flags, seen, provenance, evidence, _ = entry
    source, by, _ = unpack_provenance(provenance)
    numbers = _pack_numbers(
        flags & _ASSERTED_FLAGS,
        at,
        _ABSENT if until is None else until,
        _ABSENT if seen is None else seen,
        confidence,
    )
    # No field can hold NUL, so no two rows share this text.
    texts = "\0".join((entity, relation, value, source, by, evidence or ""))
    return blake2b(numbers + texts.encode(), digest_size=ADDRESS_BYTES).digest()
