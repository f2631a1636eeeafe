"""Reads of what was so: at an instant, over all time, or during a period."""

from hitherto.backends.base import Direction, Found
from hitherto.errors import InvalidInput, shown
from hitherto.model import resolution, timeline
from hitherto.model.entry import ENTITY, RELATION, VALUE, Entry
from hitherto.model.fact import SAME
from hitherto.model.instant import Instant, period_end
from hitherto.model.keys import fold
from hitherto.model.row import Interval
from hitherto.store.answers import Answer, Timeline
from hitherto.store.conclusions import may_be_filed, still_held, still_lasting
from hitherto.store.handle import Store, known_bound, moment
from hitherto.store.merging import Merged
from hitherto.store.shapes import Shape


def resolve(
    store: Store,
    entity: str,
    relation: str,
    direction: Direction,
    as_of: object,
    as_known: object,
    merge: bool = True,
) -> Answer:
    entity, relation = fold(entity, "entity"), fold(relation, "relation")
    if direction != "out":
        _check(direction)
    instant = Instant(store.clock()) if as_of is None else moment(as_of, "as_of")
    known = known_bound(as_known)
    while True:
        shape, at = store.shapes[relation], instant.micros
        if shape.independent_edges:
            stamp, revision, entries = store.log.covering(entity, relation, direction, at, known)
        elif direction == "out":
            stamp, revision, entries = _deciding_entries(store, shape, entity, relation, at, known)
        else:
            stamp, revision, entries = store.log.pairs_pointing_at(entity, relation, at, known)
        if revision != shape.revision:
            store.shapes.pop(relation, None)
        elif as_of is None and stamp > at:
            # Now is never before the latest write. Pinned, so that busy writers can't keep us here.
            as_of = instant = Instant(stamp)
            known = min(known, stamp)
        else:
            break
    if shape.links and merge and relation != SAME and shape.links.involve(entity, entries):
        return Merged(store, revision, min(known, stamp)).resolve(entity, relation, direction, instant)
    conflicts: list[Entry] = []
    if shape.independent_edges:
        held = resolution.resolve_independent_edges(entries, as_of=at)
    elif direction == "out":
        held, conflicts = resolution.resolve(entries, shape.cardinality(known), as_of=at)
    else:
        held, conflicts = resolution.resolve_inbound(entries, entity, shape.cardinality(known), as_of=at)
    known = known if known < stamp else stamp
    return Answer(still_held(store, held, at, known), conflicts, direction, instant, known)


def _deciding_entries(
    store: Store, shape: Shape, entity: str, relation: str, as_of: int, known: int
) -> Found:
    stamp, revision, newest = store.log.newest(entity, relation, as_of, known, resolution.NEWEST_FIRST)
    entries = resolution.deciding(newest, shape.cardinality(known))
    return (
        store.log.newest(entity, relation, as_of, known, None)
        if entries is None
        else (stamp, revision, entries)
    )


def history(
    store: Store, entity: str, relation: str, direction: Direction, as_known: object, merge: bool = True
) -> Timeline:
    entity, relation = fold(entity, "entity"), fold(relation, "relation")
    _check(direction)
    known = known_bound(as_known)
    while True:
        shape = store.shapes[relation]
        if shape.independent_edges or direction == "out":
            stamp, revision, entries = store.log.entries(entity, relation, direction, known)
        else:
            stamp, revision, entries = store.log.pairs_pointing_at(entity, relation, None, known)
        if revision == shape.revision:
            break
        store.shapes.pop(relation, None)
    if shape.links and merge and relation != SAME and shape.links.involve(entity, entries):
        return Merged(store, revision, min(known, stamp)).history(entity, relation, direction)
    if shape.independent_edges:
        intervals = timeline.of_independent_edges(entries, [VALUE if direction == "out" else ENTITY])
    elif direction == "out":
        intervals = timeline.of_pair(entries, shape.cardinality(known))
    else:
        intervals = timeline.inbound(entries, entity, shape.cardinality(known))
    if may_be_filed(entries):
        intervals = still_lasting(store, intervals, min(known, stamp))
    return Timeline(intervals, entity, Instant(min(known, stamp)))


def touch(store: Store, entity: str, as_known: object, merge: bool = True) -> Timeline:
    entity, bound = fold(entity, "entity"), known_bound(as_known)
    stamp, revision, entries = store.log.touching(entity, bound)
    known = Instant(min(bound, stamp))
    if merge and (links := store.shapes.since(revision, SAME).links) and links.involve(entity, entries):
        return Merged(store, revision, known.micros).touch(entity)
    by_relation: dict[str, list[Entry]] = {}
    for entry in entries:
        by_relation.setdefault(entry[RELATION], []).append(entry)
    independent: list[Entry] = []
    resolved: list[Interval] = []
    for relation, touching in by_relation.items():
        shape = store.shapes.since(revision, relation)
        if shape.independent_edges:
            independent += touching
            continue
        own = [entry for entry in touching if entry[ENTITY] == entity]
        resolved += timeline.of_pair(own, shape.cardinality(known.micros))
        if len(own) < len(touching):
            resolved += (
                held for held in history(store, entity, relation, "in", known, merge) if held.entity != entity
            )
    intervals = timeline.of_independent_edges(independent, [RELATION, VALUE, ENTITY])
    if resolved:
        intervals = timeline.in_order(intervals + resolved)
    if may_be_filed(entries):
        intervals = still_lasting(store, intervals, known.micros)
    return Timeline(intervals, entity, known)


def during(
    store: Store,
    entity: str,
    relation: str,
    direction: Direction,
    period: tuple[int, int],
    as_known: object,
    merge: bool = True,
) -> Timeline:
    start, end = period
    whole = history(store, entity, relation, direction, as_known, merge)
    whole[:] = (
        held
        for held in whole
        if held.at.micros < end and ((until := held.until) is None or start < until.micros)
    )
    return whole


def period(start: object, through: object, until: object) -> tuple[int, int]:
    """A half-open period. With no end, it is the year, month, day or instant that `start` names."""
    if through is not None and until is not None:
        raise InvalidInput("Give the period's end as through or as until, not both.", "two_ends")
    first = moment(start, "start")
    if until is not None:
        end = moment(until, "until").micros
    else:
        end = period_end(first if through is None else moment(through, "through"))
    if end <= first.micros:
        raise InvalidInput(f"The period ends before its start ({first}). Swap the two.", "until_before_at")
    return first.micros, end


def _check(direction: object) -> None:
    if direction not in ("out", "in"):
        raise InvalidInput(f'direction must be "out" or "in", not {shown(direction)}.', "bad_direction")
