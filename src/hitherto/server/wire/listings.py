"""The raw rows: by their keys in the order of writing, or by their words with the best match first."""

import re
from collections.abc import Iterator
from heapq import merge
from itertools import islice
from typing import NamedTuple

from hitherto import limits
from hitherto.access import Caller
from hitherto.api.core import store_of
from hitherto.backends.base import Selection
from hitherto.errors import InvalidInput, shown
from hitherto.model.document import is_bookkeeping
from hitherto.model.entry import AT, FLAGS, NAMES, RELATION, Act, Entry, act_of
from hitherto.model.instant import Instant
from hitherto.model.keys import fold
from hitherto.model.row import Row
from hitherto.server.wire import bounds, replies
from hitherto.server.wire.fields import KEY, LIMIT, POINT, TEXT, WORDS, Given, required
from hitherto.server.wire.ranking import Ranking
from hitherto.server.wire.replies import Reply
from hitherto.store import listing
from hitherto.store.handle import Store

_PAGED = {"relation": KEY, **POINT, "limit": LIMIT, "cursor": TEXT}
READ = {"entity": KEY, "value": TEXT, **_PAGED}
SEARCH = {"q": required(WORDS), **_PAGED}

_PAGE_ROWS = 2000
_CURSOR = re.compile(r"(-?[0-9a-f]{1,15})\.([0-9a-f]{1,15})\.([0-9a-f]{1,8})")


class _Place(NamedTuple):
    """A row of a listing: the `rank`th of those past the position `after`, as known at `known`."""

    known: int
    after: int = 0
    rank: int = 0


def read(caller: Caller, given: Given) -> Reply:
    store, value = store_of(caller.db), given["value"]
    start = _start(store, given)
    selection = listing.by_keys(given["entity"], given["relation"], value)
    found = stated(store, selection, given["as_of"], start.known, start.after)
    # A scalar is kept as it was sent, but an edge's value is a key.
    if value is not None and (key := fold(value, "value")) not in ("", value):
        as_key = stated(store, selection._replace(value=key), given["as_of"], start.known, start.after)
        found = merge(found, (each for each in as_key if each[1][FLAGS] & NAMES))
    return _page(((_Place(start.known, position - 1), entry) for position, entry in found), given["limit"])


def search(caller: Caller, given: Given) -> Reply:
    if len(set(given["q"].split())) > limits.SEARCH_WORDS:
        raise InvalidInput(f"q has over {limits.SEARCH_WORDS} terms. Give fewer.", "too_many_words")
    store = store_of(caller.db)
    return _page(_ranked(store, given, _start(store, given)), given["limit"])


def stated(
    store: Store, selection: Selection, as_of: Instant | None, known: int, after: int = 0
) -> Iterator[tuple[int, Entry]]:
    """Rows with their positions. Notes of withdrawal, and the rows that track documents, are left out."""
    while page := store.log.page(selection, known, after, _PAGE_ROWS):
        for position, entry in page:
            begun = as_of is None or entry[AT] <= as_of.micros
            if begun and act_of(entry) <= Act.REFILE and not is_bookkeeping(entry[RELATION]):
                yield position, entry
        if len(page) < _PAGE_ROWS:
            return
        after = page[-1][0]


def _ranked(store: Store, given: Given, start: _Place) -> Iterator[tuple[_Place, Entry]]:
    known, after, skipped = start
    candidates = stated(store, listing.by_words(given["q"], given["relation"]), given["as_of"], known, after)
    while run := list(islice(candidates, bounds.RANKED_TOGETHER)):
        # A lone candidate needs no statistics.
        sample = store.log.page(Selection(), known, 0, bounds.SAMPLED_ROWS) if run[1:] else run
        ranking = Ranking(given["q"], [entry for _, entry in sample])
        ranked = ranking.best_first([entry for _, entry in run])
        yield from ((_Place(known, after, rank), ranked[rank]) for rank in range(skipped, len(ranked)))
        after, skipped = run[-1][0], 0


def _start(store: Store, given: Given) -> _Place:
    if given["cursor"] is None:
        return _Place(store.pin(given["as_known"]).micros)
    if (parts := _CURSOR.fullmatch(given["cursor"])) is None:
        raise InvalidInput(
            f"{shown(given['cursor'])} is not a cursor. Pass the one that the last page gave.", "bad_cursor"
        )
    return _Place(*(int(part, 16) for part in parts.groups()))


def _page(found: Iterator[tuple[_Place, Entry]], limit: int) -> Reply:
    rows = [Row(entry) for _, entry in islice(found, limit)]
    following = next(found, None)
    cursor = following and ".".join(f"{part:x}" for part in following[0])
    return {
        "assertions": replies.facts(rows),
        # The API's own word is true of any full page. `more` is true only if a row was left out.
        "truncated": len(rows) == limit,
        **replies.unless_empty(more=bool(cursor), cursor=cursor),
    }
