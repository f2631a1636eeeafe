"""Reads of a whole scope, or of all that some entities have, for the operations that need every pair."""

from collections.abc import Iterable, Iterator, Sequence
from sys import intern

from hitherto import limits
from hitherto.backends.base import Selection
from hitherto.errors import InvalidInput
from hitherto.graph.view import View
from hitherto.model import pooling, resolution
from hitherto.model.document import is_bookkeeping
from hitherto.model.entry import KNOWN, PROVENANCE, RELATION, Entry
from hitherto.model.fact import SAME
from hitherto.model.resolution import Cardinality
from hitherto.store.conclusions import still_held
from hitherto.store.handle import Store

_PAGE_ROWS = 20_000


def scan(store: Store, selection: Selection, as_known: int) -> Iterator[Entry]:
    after = 0
    while page := store.log.page(selection, as_known, after, _PAGE_ROWS):
        yield from (entry for _, entry in page)
        if len(page) < _PAGE_ROWS:
            return
        after = page[-1][0]


def load(
    store: Store, as_known: int, relations: list[str], subjects: Iterable[str | None] = (None,)
) -> dict[str, list[Entry]]:
    """The raw rows, by relation."""
    wanted: Sequence[str | None] = relations or (None,)
    selections = [Selection(subject, relation) for subject in subjects for relation in wanted]
    by_relation: dict[str, list[Entry]] = {}
    entries = (entry for selection in selections for entry in scan(store, selection, as_known))
    for count, entry in enumerate((each for each in entries if not is_bookkeeping(each[RELATION])), 1):
        if count > limits.GRAPH_ROWS:
            raise InvalidInput(
                f"This would read over {limits.GRAPH_ROWS:,} rows at once, which is the limit. "
                "Name the relations that you need.",
                "graph_too_large",
            )
        entity, relation, value = map(intern, entry[:3])
        # Most of a row's memory is texts that other rows have too.
        shared = (entity, relation, value, *entry[3:PROVENANCE], intern(entry[PROVENANCE]), *entry[10:])
        by_relation.setdefault(entry[RELATION], []).append(shared)
    return by_relation


def declared(view: View, relation: str) -> Cardinality | None:
    return view.store.shapes.since(view.revision, relation).cardinality(view.as_known.micros)


def holding(view: View, relation: str, entries: list[Entry]) -> list[Entry]:
    """The rows of one relation that hold in the view, by subject and then strongest first."""
    return still_held(view.store, _resolved(view, relation, entries), view.as_of.micros, view.as_known.micros)


def _resolved(view: View, relation: str, entries: list[Entry]) -> list[Entry]:
    entries = [entry for entry in entries if entry[KNOWN] <= view.as_known.micros]
    cardinality, as_of = declared(view, relation), view.as_of.micros
    links = view.store.shapes.since(view.revision, relation).links
    if view.merge and links and relation != SAME:
        held, _ = pooling.resolve(entries, view.names, cardinality, None, as_of=as_of)
        return sorted(held, key=lambda entry: view.names[entry[0]])
    pairs = resolution.by_pair(entries)
    return [entry for pair in pairs for entry in resolution.resolve(pair, cardinality, as_of=as_of)[0]]


def facts(view: View, relations: list[str]) -> list[Entry]:
    """Every row that holds, by relation."""
    rows = load(view.store, view.as_known.micros, relations)
    return [entry for relation in sorted(rows) for entry in holding(view, relation, rows.pop(relation))]
