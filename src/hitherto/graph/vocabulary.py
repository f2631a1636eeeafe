"""The relations of a scope, and what is declared about them."""

from collections import Counter
from dataclasses import dataclass, field

from hitherto.backends.base import Selection
from hitherto.graph import whole
from hitherto.graph.results import Bounded, Record
from hitherto.graph.view import View
from hitherto.model.document import is_bookkeeping
from hitherto.model.entry import ENTITY, RELATION, Entry
from hitherto.model.resolution import by_pair
from hitherto.model.schema import declared_relation, declared_value, is_declaration

_KINDS = ("cardinality", "domain", "range")


@dataclass(frozen=True, kw_only=True)
class Declared(Record):
    relation: str
    cardinality: str | None = None
    domain: str | None = None
    range: str | None = None


@dataclass(frozen=True, kw_only=True)
class Vocabulary(Bounded):
    """`relations` are all those written by `as_known`. `counts` are their rows that hold at `as_of`."""

    relations: list[str]
    schema: list[Declared]
    counts: dict[str, int] | None = field(repr=False)


def vocabulary(view: View, *, counts: bool, limit: int) -> Vocabulary:
    log, known = view.store.log, view.as_known.micros
    relations = sorted(name for name in log.relations() if not is_bookkeeping(name))
    if log.latest_stamp() > known:
        relations = [name for name in relations if log.page(Selection(relation=name), known, 0, 1)]
    declarations: list[Entry] = [
        entry
        for kind in _KINDS
        if kind in relations
        for entry in whole.scan(view.store, Selection(relation=kind), known)
        if is_declaration(entry[ENTITY], kind)
    ]
    said: dict[str, dict[str, str]] = {}
    for pair in by_pair(declarations):
        if value := declared_value(pair):
            said.setdefault(declared_relation(pair[0][ENTITY]), {})[pair[0][RELATION]] = value
    held = Counter(entry[RELATION] for entry in whole.facts(view, [])) if counts else None
    return Vocabulary(
        relations=relations[:limit],
        schema=[Declared(relation=name, **said[name]) for name in sorted(said)[:limit]],
        counts=None if held is None else {name: held[name] for name in relations[:limit]},
        truncated=max(len(relations), len(said)) > limit,
        bound=limit,
        as_of=view.as_of,
        as_known=view.as_known,
    )
