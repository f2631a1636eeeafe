"""What the page draws of one entity. The store resolves; the page only compares intervals with an instant."""

from collections import Counter
from typing import Annotated, Any

from hitherto import limits
from hitherto.api import Memory
from hitherto.api.core import store_of
from hitherto.model.document import is_bookkeeping
from hitherto.model.entry import AT, ENTITY, FLAGS, KNOWN, NAMES, RELATION, UNTIL, VALUE, Entry
from hitherto.model.fact import SAME
from hitherto.model.instant import UNKNOWN, Instant
from hitherto.model.keys import fold
from hitherto.model.row import Interval
from hitherto.operations.table import AsKnown, Entity, Help, Relation
from hitherto.server.page.naming import brief, labels
from hitherto.store.handle import LATEST, Store
from hitherto.store.hints import unknown_names
from hitherto.store.labels import keys_of

_LINKED_NAMES = 200
_PLOTTED_VALUES, _PLOTTED_WRITES = 12, 16
# An end such as 9999 means "never", and would squeeze all else into one pixel.
_HORIZON = 50 * 365 * 86_400 * 10**6


def record(db: Memory, entity: Entity) -> dict[str, Any]:
    """What no slider changes: the writes that concern an entity, and the time that its rows span."""
    store, entity = store_of(db), fold(entity, "entity")
    names, entries = _touching(store, entity)
    now = max(store.clock(), store.log.latest_stamp())
    times = [time for entry in entries for time in (entry[AT], entry[UNTIL]) if time not in (None, UNKNOWN)]
    near = [time for time in times if time is not None and time < now + _HORIZON] or [now]
    writes = {entry[KNOWN] for entry in (*entries, *_bearing_on(store, names, entries))}
    own = Counter(entry[RELATION] for entry in entries if entry[ENTITY] in names)
    pairs = Counter((entity if e[ENTITY] in names else e[ENTITY], e[RELATION]) for e in entries)
    busiest = max(pairs, key=lambda pair: (pair[0] == entity, pairs[pair]), default=None)
    relations = sorted({entry[RELATION] for entry in entries})
    return {
        "entity": entity,
        "relations": relations,
        "own_relations": [name for name, _ in own.most_common()],
        "busiest_pair": busiest,
        "writes": [str(Instant(stamp)) for stamp in sorted(writes)],
        "first": str(Instant(min(near))),
        "last": str(Instant(max(near))),
        "now": str(Instant(now)),
        "labels": labels(db, [entity, *relations]),
        "hints": [] if entries else unknown_names(store, entity, None),
    }


def timeline(
    db: Memory,
    entity: Entity,
    *,
    as_known: AsKnown = None,
    containing: Annotated[str, Help("Only facts that have this text.")] = "",
) -> dict[str, Any]:
    """Every effective interval into or out of an entity, each with the rows that contest it."""
    entity, found = fold(entity, "entity"), db.touch(entity, as_known=as_known)
    held = [each for each in found if not is_bookkeeping(each.relation)]
    names = _touching(store_of(db), entity)[0] if any(each.relation == SAME for each in held) else {entity}
    called = labels(db, keys_of(held if containing else held[: limits.PAGE_ROWS]))

    def is_inbound(each: Interval) -> bool:
        return each.entity != entity and (each.value == entity or each.entity not in names)

    def matches(each: Interval) -> bool:
        keys = each.relation, each.entity if is_inbound(each) else each.value
        return any(containing.casefold() in f"{key}\n{called.get(key, '')}".casefold() for key in keys)

    held = list(filter(matches, held)) if containing else held
    return {
        "intervals": [
            brief(each) | {"inbound": is_inbound(each), "conflicts": list(map(brief, each.conflicts))}
            for each in held[: limits.PAGE_ROWS]
        ],
        "total": len(held),
        "labels": called,
        "as_known": str(found.as_known),
    }


def clocks(
    db: Memory,
    entity: Entity,
    relation: Relation,
    *,
    near: Annotated[str | None, Help("A value to keep, if there are too many to draw.")] = None,
) -> dict[str, Any]:
    """A pair's history as it stood after each write to it."""
    store, entity, relation = store_of(db), fold(entity, "entity"), fold(relation, "relation")
    names, touching = _touching(store, entity)
    entries = [entry for entry in touching if entry[RELATION] == relation and entry[ENTITY] in names]
    values = list(dict.fromkeys(e[VALUE] for e in sorted(entries, key=lambda e: e[AT]) if e[VALUE]))
    last = len(values) - _PLOTTED_VALUES
    first = max(0, min(last, values.index(near) - _PLOTTED_VALUES // 2 if near in values else last))
    kept = values[first : first + _PLOTTED_VALUES]
    links = [entry for entry in touching if entry[RELATION] == SAME]
    deciding = [*(e for e in entries if not e[VALUE] or e[VALUE] in kept), *links]
    stamps = {entry[KNOWN] for entry in (*deciding, *_declarations(store, relation))}
    writes = sorted(stamps | {max(entry[KNOWN] for entry in entries)}) if entries else []
    bands = {
        stamp: [held for held in db.history(entity, relation, as_known=Instant(stamp)) if held.value in kept]
        for stamp in _spread(writes, _PLOTTED_WRITES)
    }
    return {
        "bands": [
            {"known": str(Instant(at)), "intervals": list(map(brief, held))} for at, held in bands.items()
        ],
        "values_left_out": len(values) - len(kept),
        "writes_left_out": len(writes) - len(bands),
        "labels": labels(db, keys_of(each for held in bands.values() for each in held)),
    }


def around(
    db: Memory,
    entity: Entity,
    *,
    as_of: Annotated[str | None, Help("The instant in the world.")] = None,
    as_known: AsKnown = None,
    far: Annotated[bool, Help("Go two hops, not one.")] = False,
) -> dict[str, Any]:
    """As many neighbours as can be drawn with their names."""
    found = db.neighbors(
        entity, depth=1 + far, as_of=as_of, as_known=as_known, fan_out=6 if far else 14, limit=50
    )
    main = {other: name for name, others in found.same.items() for other in others}
    edges = {(main.get(e.entity, e.entity), e.relation, main.get(e.value, e.value)) for e in found.edges}
    return {
        "hops": list(found.hops.items()),
        "edges": sorted(edges),
        "left_out": sum(found.left_out.values()),
        "labels": labels(db, {*found.entities, *keys_of(found.edges)}),
    }


def _touching(store: Store, entity: str) -> tuple[set[str], list[Entry]]:
    """The names that were ever linked to an entity, and all entries that touch one."""
    names, entries = [entity], list[Entry]()
    for name in names:
        found = [e for e in store.log.touching(name, LATEST)[2] if not is_bookkeeping(e[RELATION])]
        entries += found
        links = (entry for entry in found if entry[RELATION] == SAME and entry[FLAGS] & NAMES)
        new = {end for entry in links for end in (entry[ENTITY], entry[VALUE])}.difference(names)
        names += sorted(new)[: _LINKED_NAMES - len(names)]
    return set(names), entries


def _bearing_on(store: Store, names: set[str], entries: list[Entry]) -> list[Entry]:
    """Entries that change an entity's timeline without naming it, as when a successor takes its place."""
    bearing = [e for relation in {e[RELATION] for e in entries} for e in _declarations(store, relation)]
    revision = store.log.profile(SAME).revision
    for name, relation in {(e[VALUE], e[RELATION]) for e in entries if e[ENTITY] not in names}:
        if not store.shapes.since(revision, relation).independent_edges:
            bearing += store.log.pairs_pointing_at(name, relation, None, LATEST)[2]
    return bearing


def _declarations(store: Store, relation: str) -> list[Entry]:
    return store.log.profile(relation).cardinality_declarations


def _spread(items: list[int], most: int) -> list[int]:
    """Evenly chosen, with the first and the last."""
    if len(items) <= most:
        return items
    return [items[place * (len(items) - 1) // (most - 1)] for place in range(most)]
