"""Everything about one entity at a moment."""

from collections import Counter
from dataclasses import dataclass, field

from hitherto.graph.results import Bounded, Record
from hitherto.graph.view import View
from hitherto.model.fact import SAME
from hitherto.model.pooling import holds
from hitherto.model.row import Interval, Row
from hitherto.model.schema import TYPE
from hitherto.store import reading
from hitherto.store.answers import Answer


@dataclass(frozen=True, kw_only=True)
class Tally(Record):
    """How many rows of one relation a list of the page has in all."""

    part: str
    relation: str
    count: int


@dataclass(frozen=True, kw_only=True)
class Page(Bounded):
    """Each list of rows is cut at `bound`, from the offset that was asked for. `counts` are never cut."""

    entity: str
    # Whether any row, at any time, touches the entity.
    known: bool
    type: str | None
    properties: list[Interval] = field(repr=False)
    outgoing: list[Interval] = field(repr=False)
    incoming: list[Interval] = field(repr=False)
    # The rows that claim the same start as one of the entity's own that holds.
    conflicts: list[Row] = field(repr=False)
    # What has ended, the latest first, and what is still to come, the soonest first.
    expired: list[Interval] = field(repr=False)
    upcoming: list[Interval] = field(repr=False)
    counts: list[Tally] = field(repr=False)
    next_offset: int | None


def page(view: View, entity: str, relations: list[str], *, limit: int, offset: int) -> Page:
    rows = list(dict.fromkeys(view.intervals(entity, relations, "both")))
    parts: dict[str, list[Interval]] = {
        name: [] for name in ("properties", "outgoing", "incoming", "expired", "upcoming")
    }
    for held in rows:
        parts[_part(view, entity, held)].append(held)
    for name in ("properties", "outgoing", "incoming"):
        parts[name].sort(key=lambda held: (held.relation, -held.at.micros))
    parts["expired"].sort(key=lambda held: -held.at.micros)
    parts["upcoming"].sort(key=lambda held: held.at.micros)
    shown = {name: part[offset : offset + limit] for name, part in parts.items()}
    more = max(map(len, parts.values())) > offset + limit

    def own(relation: str) -> Answer:
        return reading.resolve(view.store, entity, relation, "out", view.as_of, view.as_known, view.merge)

    contested = {held.relation for held in shown["properties"] + shown["outgoing"] if held.contested}
    ends = (
        end for part in shown.values() for held in part if held.names for end in (held.entity, held.value)
    )
    return Page(
        entity=entity,
        known=bool(rows or (relations and view.intervals(entity, [], "both"))),
        type=next(iter(own(TYPE).values), None),
        properties=shown["properties"],
        outgoing=shown["outgoing"],
        incoming=shown["incoming"],
        conflicts=[row for relation in sorted(contested) for row in own(relation).conflicts],
        expired=shown["expired"],
        upcoming=shown["upcoming"],
        counts=[
            Tally(part=name, relation=relation, count=count)
            for name, part in parts.items()
            for relation, count in sorted(Counter(held.relation for held in part).items())
        ],
        next_offset=offset + limit if more else None,
        truncated=more,
        bound=limit,
        same=view.same([entity, *ends]),
        as_of=view.as_of,
        as_known=view.as_known,
    )


def _part(view: View, entity: str, held: Interval) -> str:
    if not holds(held, view.as_of.micros):
        return "upcoming" if held.at > view.as_of else "expired"
    if not held.names:
        return "properties"
    if held.relation == SAME:
        return "incoming" if held.value == entity else "outgoing"
    return "outgoing" if view.names[held.entity] == view.names[entity] else "incoming"
