"""An entity's page."""

from collections import defaultdict
from math import isfinite
from operator import attrgetter

from hitherto.access import Caller
from hitherto.api.core import store_of
from hitherto.backends.base import Selection
from hitherto.graph import whole
from hitherto.graph.page import Page
from hitherto.model.document import is_bookkeeping
from hitherto.model.entry import AT, RELATION
from hitherto.model.resolution import not_withdrawn, strongest_first
from hitherto.model.row import Row
from hitherto.server.wire import bounds
from hitherto.server.wire.fields import KEY, VIEW, Given, required
from hitherto.server.wire.reads import view
from hitherto.server.wire.replies import Reply, fact, facts, point, unless_empty
from hitherto.store.handle import Store

ENTITY = {"entity": required(KEY), **VIEW}

_KINSHIP = "kinship:"


def entity(caller: Caller, given: Given) -> Reply:
    page = caller.db.entity(given["entity"], limit=bounds.LISTED, **view(given))
    properties = [row for row in page.properties if not is_bookkeeping(row.relation)]
    loops = [edge for edge in page.outgoing if edge.value == edge.entity]
    incoming = sorted([*page.incoming, *loops], key=attrgetter("entity", "relation"))
    own = _own_rows(store_of(caller.db), page)
    listed = {row.id for row in (*properties, *page.outgoing, *page.conflicts)}
    expired = [row for row in own if row.value and row.id not in listed]
    conflicts = defaultdict(list)
    for row in page.conflicts:
        conflicts[row.relation].append(row)
    scores = [_score(row) for row in properties if row.relation.startswith(_KINSHIP)]
    return {
        "entity": page.entity,
        **point(page),
        "known": bool(own or incoming),
        **unless_empty(type=page.type),
        "properties": [_property(row, conflicts[row.relation]) for row in properties],
        "outgoing": facts(page.outgoing),
        "incoming": facts(incoming),
        "expired": facts(expired[: bounds.LISTED]),
        **unless_empty(
            scorecard=sorted(scores, key=lambda each: -each["score"]),
            truncated=page.truncated or len(expired) > bounds.LISTED,
            same=page.same,
        ),
    }


def _own_rows(store: Store, page: Page) -> list[Row]:
    """Every version that has begun, the latest start first."""
    pools = ([main, *others] for main, others in page.same.items())
    names = next((pool for pool in pools if page.entity in pool), [page.entity])
    begun = [
        entry
        for name in names
        for entry in whole.scan(store, Selection(name), page.as_known.micros)
        if entry[AT] <= page.as_of.micros and not is_bookkeeping(entry[RELATION])
    ]
    return list(map(Row, strongest_first(not_withdrawn(begun))))


def _property(row: Row, conflicts: list[Row]) -> Reply:
    return {
        "relation": row.relation,
        "value": row.value,
        "winner": fact(row),
        **unless_empty(conflicts=facts(conflicts)),
        "contested": bool(conflicts),
    }


def _score(row: Row) -> Reply:
    """The score is the row's value, or its confidence if the value is no number."""
    try:
        score = float(row.value)
    except ValueError:
        score = row.confidence
    return {
        "relationship": row.relation.removeprefix(_KINSHIP),
        "score": score if isfinite(score) else row.confidence,
        "assertion": row.id,
    }
