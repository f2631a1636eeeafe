"""What holds at a point: for a pair, around an entity, and over the whole graph."""

from itertools import islice
from typing import Any

from hitherto.access import Caller
from hitherto.api.core import store_of
from hitherto.backends.base import Selection
from hitherto.errors import InvalidInput
from hitherto.graph.communities import Communities
from hitherto.model.entry import FLAGS, NAMES, is_retraction
from hitherto.model.instant import Instant
from hitherto.server.wire import bounds
from hitherto.server.wire.fields import (
    DEPTH,
    DIRECTION,
    KEY,
    LIMIT,
    SWITCH,
    TIME,
    VIEW,
    WHOLE,
    Given,
    required,
    several,
)
from hitherto.server.wire.listings import stated
from hitherto.server.wire.replies import Reply, fact, facts, point, time, unless_empty

RESOLVE = {"entity": required(KEY), "relation": required(KEY), **VIEW}
NEIGHBORS = {"seeds": required(several(KEY)), "relation": KEY, "direction": DIRECTION, "depth": DEPTH, **VIEW}
PATH = {"from": required(KEY), "to": required(KEY), "relations": several(KEY), "direction": DIRECTION, **VIEW}
DIFF = {
    "entity": KEY,
    **dict.fromkeys(("from", "from_known", "to", "to_known"), TIME),
    "limit": LIMIT,
    "offset": WHOLE,
    "merge": SWITCH,
}
COMMUNITIES = {"relation": KEY, "level": WHOLE, **VIEW}

# The order of strength in the API's words. Our last resort is the value, and not its hash.
_STRENGTH = ["at", "knowable", "confidence", "digest"]


def view(given: Given) -> dict[str, Any]:
    return {name: given[name] for name in VIEW}


def resolve(caller: Caller, given: Given) -> Reply:
    answer = caller.db.resolve(given["entity"], given["relation"], **view(given))
    held = facts(answer.held)
    return {
        "entity": given["entity"],
        "relation": given["relation"],
        **point(answer),
        "known": bool(held),
        **unless_empty(winner=held and held[0], held=held, conflicts=facts(answer.conflicts)),
        "contested": answer.contested,
    }


def neighbors(caller: Caller, given: Given) -> Reply:
    found = caller.db.neighbors(
        given["seeds"],
        relations=given["relation"],
        direction=given["direction"],
        depth=given["depth"],
        limit=bounds.LISTED,
        **view(given),
    )
    return {
        "entities": found.entities,
        "depth": found.depth,
        "truncated": found.truncated,
        "bound": bounds.LISTED,
        **unless_empty(same=found.same),
    }


def path(caller: Caller, given: Given) -> Reply:
    found = caller.db.path(
        given["from"],
        given["to"],
        relations=given["relations"],
        direction=given["direction"],
        max_hops=bounds.HOPS,
        limit=bounds.LISTED,
        **view(given),
    )
    return {
        "found": found.found,
        "hops": found.hops,
        "edges": facts(found.edges),
        **unless_empty(decay=found.decay, weakest=found.weakest and fact(found.weakest)),
        **point(found),
        "truncated": found.truncated,
        "bound": bounds.LISTED,
        **unless_empty(cut=found.cut, same=found.same),
    }


def diff(caller: Caller, given: Given) -> Reply:
    store = store_of(caller.db)
    now = Instant(max(store.log.latest_stamp(), store.clock()))
    to, to_known = given["to"] or now, given["to_known"] or now
    since, since_known = given["from"] or to, given["from_known"] or to_known
    if since > to or since_known > to_known:
        raise InvalidInput("from is after to, or from_known is after to_known. Swap them.", "until_before_at")
    if (since, since_known) == (to, to_known):
        raise InvalidInput("The two points are the same. Give an earlier from or from_known.", "bad_option")
    found = caller.db.diff(
        given["entity"],
        since=since,
        # A write may land during the call, and must not come between two points that share this clock.
        since_known=None if since_known == to_known else since_known,
        as_of=to,
        as_known=to_known,
        limit=given["limit"],
        offset=given["offset"],
        merge=given["merge"],
    )
    return {
        "from": time(found.since),
        "from_known": time(found.since_known),
        "to": time(found.as_of),
        "to_known": time(found.as_known),
        "asserted": facts(found.asserted),
        "superseded": [{"was": fact(each.was), "now": fact(each.now)} for each in found.superseded],
        "retracted": [{"was": fact(each.was), "now": fact(each.now)} for each in found.retracted],
        "truncated": found.truncated,
        "bound": found.bound,
        **unless_empty(next_offset=found.next_offset, same=found.same),
    }


def vocabulary(caller: Caller, _: Given) -> Reply:
    found = caller.db.vocabulary(limit=bounds.LISTED, merge=False)
    return {
        "relations": found.relations,
        "schema": [unless_empty(**declared.to_json()) for declared in found.schema],
        "rule": _STRENGTH,
        "bound": bounds.LISTED,
        **unless_empty(truncated=found.truncated),
    }


def communities(caller: Caller, given: Given) -> Reply:
    found = find_communities(caller, given, given["relation"], given["level"], bounds.LISTED)
    return {
        **point(found),
        "level": found.level,
        "levels": found.levels,
        "modularity": found.modularity,
        "entities": found.entities,
        "edges": found.edges,
        "ceiling": bounds.ROWS_READ,
        "communities": [
            {"id": each.id, "size": each.size, "members": each.members} for each in found.communities
        ],
        "truncated": found.truncated,
        "bound": bounds.LISTED,
        **unless_empty(same=found.same),
    }


def find_communities(
    caller: Caller, given: Given, relation: str | None, level: int, limit: int
) -> Communities:
    store = store_of(caller.db)
    rows = stated(store, Selection(relation=relation), given["as_of"], store.pin(given["as_known"]).micros)
    edges = (entry for _, entry in rows if entry[FLAGS] & NAMES or is_retraction(entry))
    if next(islice(edges, bounds.ROWS_READ, None), None):
        raise InvalidInput(
            f"The graph has over {bounds.ROWS_READ:,} edge rows. Name a relation, or use /v1/communities.",
            "graph_too_large",
        )
    return caller.db.communities(relations=relation, level=level, limit=limit, **view(given))
