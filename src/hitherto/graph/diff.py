"""What changed between two points, on either clock or both."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from hitherto.errors import InvalidInput
from hitherto.graph import whole
from hitherto.graph.results import Bounded, Record
from hitherto.graph.view import View
from hitherto.model import resolution
from hitherto.model.entry import AT, ENTITY, FLAGS, KNOWN, NAMES, UNTIL, VALUE, Entry, address, is_retraction
from hitherto.model.fact import SAME
from hitherto.model.instant import Instant
from hitherto.model.row import Row

Cause = Literal["replaced", "ended", "retracted", "withdrawn", "other"]


@dataclass(frozen=True, kw_only=True)
class Change(Record):
    """A row that no longer holds. `now` replaced or ended it, and is `was` itself if no other row did."""

    was: Row
    now: Row
    cause: Cause


@dataclass(frozen=True, kw_only=True)
class Diff(Bounded):
    """The changes of up to `bound` pairs, by entity and relation. `pairs` counts all that changed."""

    since: Instant
    since_known: Instant
    asserted: list[Row] = field(repr=False)
    superseded: list[Change] = field(repr=False)
    retracted: list[Change] = field(repr=False)
    pairs: int
    next_offset: int | None


@dataclass
class _Pair:
    """What a pair held at each point, by value."""

    was: dict[object, Entry] = field(default_factory=dict)
    now: dict[object, Entry] = field(default_factory=dict)
    rows: list[Entry] = field(default_factory=list)
    single: bool = False


def diff(old: View, new: View, entity: str | None, relations: list[str], *, limit: int, offset: int) -> Diff:
    changed = dict(_changed(old, new, entity, relations))
    asserted: list[Row] = []
    changes: list[Change] = []
    listed = sorted(changed)[offset : offset + limit]
    for pair in map(changed.__getitem__, listed):
        gone = [row for value, row in pair.was.items() if value not in pair.now]
        come = [row for value, row in pair.now.items() if value not in pair.was]
        if pair.single and len(gone) == len(come) == 1:
            changes.append(Change(was=Row(gone[0]), now=Row(come[0]), cause="replaced"))
        else:
            asserted += map(Row, come)
            changes += _ends(gone, pair.rows, new)
    more = len(changed) > offset + limit
    return Diff(
        since=old.as_of,
        since_known=old.as_known,
        asserted=asserted,
        superseded=[change for change in changes if change.cause == "replaced"],
        retracted=[change for change in changes if change.cause != "replaced"],
        pairs=len(changed),
        next_offset=offset + limit if more else None,
        truncated=more,
        bound=limit,
        same=new.same(subject for subject, _ in listed),
        as_of=new.as_of,
        as_known=new.as_known,
    )


def check_points(since: object, since_known: object) -> None:
    if since is None and since_known is None:
        raise InvalidInput(
            "Say what to compare with: since (--since), a time in the world, or since_known "
            "(--since-known), a time in the record.",
            "bad_option",
        )


def _changed(
    old: View, new: View, entity: str | None, relations: list[str]
) -> Iterator[tuple[tuple[str, str], _Pair]]:
    subjects = [None] if entity is None else {*old.names.members(entity), *new.names.members(entity)}
    known = max(old.as_known, new.as_known).micros
    for relation, rows in whole.load(new.store, known, relations, subjects).items():
        # Both sides go by the later names, so that a new link alone changes no value.
        name = str if relation == SAME else new.names.__getitem__
        pairs: dict[str, _Pair] = defaultdict(_Pair)
        for view in (old, new):
            for row in whole.holding(view, relation, rows):
                if entity is None or view.names[row[ENTITY]] == view.names[entity]:
                    pair = pairs[entity or name(row[ENTITY])]
                    value = (name(row[VALUE]), True) if row[FLAGS] & NAMES else (row[VALUE], False)
                    (pair.was if view is old else pair.now).setdefault(value, row)
        pairs = {subject: pair for subject, pair in pairs.items() if pair.was.keys() != pair.now.keys()}
        for row in rows:
            if row[KNOWN] <= new.as_known.micros and (found := pairs.get(entity or name(row[ENTITY]))):
                found.rows.append(row)
        declared = whole.declared(new, relation)
        for subject, pair in pairs.items():
            pair.single = all(resolution.cardinality_of(row, declared) == "one" for row in pair.now.values())
            yield (subject, relation), pair


def _ends(gone: list[Entry], rows: list[Entry], new: View) -> Iterator[Change]:
    as_of = new.as_of.micros
    kept = resolution.not_withdrawn(rows) if gone else []
    withdrawn = set(map(address, rows)) - set(map(address, kept)) if gone else set()
    begun = resolution.strongest_first(resolution.standing([row for row in kept if row[AT] <= as_of]))
    ended = {
        (row[VALUE], row[AT]): row for row in begun if (until := row[UNTIL]) is not None and until <= as_of
    }
    retraction = next(filter(is_retraction, begun), None)
    for was in gone:
        now: Entry = was
        cause: Cause = "other"
        if address(was) in withdrawn:
            cause = "withdrawn"
        elif (was[VALUE], was[AT]) in ended:
            now, cause = ended[was[VALUE], was[AT]], "ended"
        elif retraction and resolution.strength(retraction) > resolution.strength(was):
            now, cause = retraction, "retracted"
        yield Change(was=Row(was), now=Row(now), cause=cause)
