"""What one (entity, relation) pair holds at one instant. docs/model.md states the rules in words.

Callers pass the entries that were known at `as_known`. The order in which they come decides nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, takewhile
from operator import itemgetter
from typing import Literal, TypeAlias

from hitherto.model.entry import (
    AT,
    CONFIDENCE,
    ENTITY,
    FIRST_ACT_FLAG,
    FLAGS,
    KNOWN,
    NAMES,
    RELATION,
    UNTIL,
    VALUE,
    Act,
    Entry,
    act_of,
    address,
    is_retraction,
)

Cardinality: TypeAlias = Literal["one", "many"]

# A one-valued pair is nearly always decided by this many of its newest entries, however long its history.
NEWEST_FIRST = 16

strength = itemgetter(AT, KNOWN, CONFIDENCE)
_known = itemgetter(KNOWN)
_flags = itemgetter(FLAGS)
_pair = itemgetter(ENTITY, RELATION)
_statement_but_for_names = itemgetter(ENTITY, RELATION, VALUE, AT)


def standing(entries: list[Entry]) -> list[Entry]:
    """The rows that count: not withdrawn, and the last learned versions of their statement."""
    if not entries or (len(entries) == 1 and entries[0][FLAGS] < FIRST_ACT_FLAG):
        return entries
    if max(map(_flags, entries)) >= FIRST_ACT_FLAG:
        entries = not_withdrawn(entries)
    # Two quick proofs that no row corrects another, which is so for most pairs.
    if len(set(map(_known, entries))) < 2 or len(set(map(_statement_but_for_names, entries))) == len(entries):
        return entries
    last_learned = {_statement(entry): entry[KNOWN] for entry in sorted(entries, key=_known)}
    return [entry for entry in entries if entry[KNOWN] == last_learned[_statement(entry)]]


def _statement(entry: Entry) -> tuple[object, int]:
    return _statement_but_for_names(entry), entry[FLAGS] & NAMES


def not_withdrawn(entries: list[Entry]) -> list[Entry]:
    rows: dict[bytes, Entry] = {}
    withdrawn: set[bytes] = set()
    for entry in sorted(entries, key=_known):
        row, act = address(entry), act_of(entry)
        if act == Act.WITHDRAW:
            withdrawn.add(row)
            continue
        withdrawn.discard(row)
        if act != Act.RESTORE:
            rows[row] = entry
    return [entry for row, entry in rows.items() if row not in withdrawn]


def is_withdrawn(entries_of_one_row: list[Entry]) -> bool:
    return not not_withdrawn(entries_of_one_row)


def strongest_first(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=_rank) if len(entries) > 1 else entries


def _rank(entry: Entry) -> tuple[object, ...]:
    entity, _, value, at, until, known, confidence, flags, seen, provenance, evidence, _ = entry
    # Past the value, the fields only make the order total: the longer term first, then by source.
    return (
        -at, -known, -confidence, value, entity,
        -(flags & NAMES), until is not None, -(until or 0), provenance, evidence or "", seen or 0,
    )  # fmt: skip


def cardinality_of(first: Entry, declared: Cardinality | None) -> Cardinality:
    return declared or ("many" if first[FLAGS] & NAMES else "one")


def unended(entries: Iterable[Entry], *, as_of: int) -> list[Entry]:
    """The rows that claim a value and have not ended at `as_of`."""
    return [entry for entry in entries if entry[VALUE] and ((until := entry[UNTIL]) is None or as_of < until)]


def leaders(rows: Sequence[Entry]) -> list[Entry]:
    """The rows that tie for first, of rows that are in order."""
    return list(takewhile(lambda row: strength(row) == strength(rows[0]), rows))


def resolve(
    entries: list[Entry], declared: Cardinality | None, *, as_of: int
) -> tuple[list[Entry], list[Entry]]:
    """The rows that hold at `as_of`, and the rows that conflict with them."""
    rows = strongest_first(standing([entry for entry in entries if entry[AT] <= as_of]))
    if not rows:
        return [], []
    if cardinality_of(rows[0], declared) == "many":
        return unended(_not_retracted(rows), as_of=as_of), []
    held = unended(leaders(rows), as_of=as_of)[:1]
    return held, rivals(held[0], rows, as_of=as_of) if held else []


def deciding(newest: list[Entry], declared: Cardinality | None) -> list[Entry] | None:
    """Given a pair's first `NEWEST_FIRST` entries by latest start, those that decide it, if they do."""
    if len(newest) < NEWEST_FIRST:
        return newest
    whole_starts = list(takewhile(lambda entry: entry[AT] > newest[-1][AT], newest))
    rows = strongest_first(standing(whole_starts))
    return whole_starts if rows and cardinality_of(rows[0], declared) == "one" else None


def resolve_independent_edges(entries: list[Entry], *, as_of: int) -> list[Entry]:
    """The same for edges that nothing retracts or supersedes, given only statements that have begun."""
    return strongest_first(unended(standing(entries), as_of=as_of))


def _not_retracted(rows: list[Entry]) -> Iterable[Entry]:
    retraction = next(filter(is_retraction, rows), None)
    if retraction is None:
        return rows
    return takewhile(lambda row: strength(row) >= strength(retraction), rows)


def rivals(winner: Entry, rows: Sequence[Entry], *, as_of: int) -> list[Entry]:
    """The other values with the winner's start that have not ended, each once. `rows` begin at that start."""
    first_of_value = {(winner[VALUE], winner[FLAGS] & NAMES): winner}
    for row in unended(takewhile(lambda row: row[AT] == winner[AT], rows), as_of=as_of):
        first_of_value.setdefault((row[VALUE], row[FLAGS] & NAMES), row)
    return list(first_of_value.values())[1:]


def resolve_inbound(
    entries: list[Entry], target: str, declared: Cardinality | None, *, as_of: int
) -> tuple[list[Entry], list[Entry]]:
    """The edges to `target` that hold, and their conflicts. `entries` are the subjects' whole pairs."""
    held: list[Entry] = []
    conflicts: list[Entry] = []
    for pair in by_pair(entries):
        pair_held, pair_conflicts = resolve(pair, declared, as_of=as_of)
        if edges := [row for row in pair_held if points_at(row, target)]:
            held += edges
            conflicts += pair_conflicts
    return strongest_first(held), strongest_first(conflicts)


def points_at(entry: Entry, target: str) -> bool:
    return entry[VALUE] == target and bool(entry[FLAGS] & NAMES)


def by_pair(entries: list[Entry]) -> Iterator[list[Entry]]:
    return (list(pair) for _, pair in groupby(sorted(entries, key=_pair), key=_pair))
