"""Names that `same` links are one entity: their rows are pooled, and then resolved as one pair.

A link runs both ways, and links chain. A pool is made of the links that hold at an instant, so it may change
over time; a name's family is all that it is ever pooled with. Rows come back under the names that they were
filed with. The links themselves are never pooled.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from hitherto.model import resolution, timeline
from hitherto.model.entry import ENTITY, FLAGS, NAMES, VALUE, Entry
from hitherto.model.instant import UNKNOWN, Instant
from hitherto.model.resolution import Cardinality
from hitherto.model.row import Bounds, Interval
from hitherto.model.timeline import Stretch


class Pool(NamedTuple):
    """Its main name is the first that links to no other."""

    main: str
    members: list[str]


class Family:
    def __init__(self, names: Iterable[str], links: list[Interval]) -> None:
        self.names, self.links = frozenset(names), links
        # The pools change at these instants only, so each era's are worked out once.
        self.cuts = sorted({cut for link in links for cut in (link.at, link.until) if cut})
        self._eras: dict[int, dict[str, Pool]] = {}

    def pool(self, name: str, as_of: int) -> Pool:
        era = bisect_right(self.cuts, as_of, key=lambda cut: cut.micros)
        if era not in self._eras:
            pools = self._eras[era] = {}
            for names, links in _parts([link for link in self.links if holds(link, as_of)]):
                main = min(names - {link.entity for link in links if link.entity != link.value} or names)
                pools |= dict.fromkeys(names, Pool(main, sorted(names)))
        return self._eras[era].get(name) or Pool(name, [name])


class Pools:
    """The pools at one point of the record. `rows_of` gives the `same` rows into and out of a name."""

    def __init__(self, rows_of: Callable[[str], list[Entry]], declared: Cardinality | None = None) -> None:
        self._rows_of, self._declared = rows_of, declared
        self._families: dict[str, Family] = {}

    def is_linked(self, name: str) -> bool:
        """False for most names, which then need no more work. True if any `same` row has the name."""
        return bool(self._rows_of(name))

    def family(self, name: str) -> Family:
        if (known := self._families.get(name)) is not None:
            return known
        if not self._rows_of(name):
            return Family([name], [])
        links: list[Interval] = []
        named = [name]
        reached = {name}
        for member in named:
            rows = self._rows_of(member)
            own = timeline.of_pair([row for row in rows if row[ENTITY] == member], self._declared)
            links += (link for link in own if link.names)
            new = set(names_in(rows)) - reached
            reached |= new
            named += new
        # Rows that were withdrawn led here too, so what was reached may be several families.
        self._families |= {member: Family([member], []) for member in named}
        for names, inside in _parts(links):
            self._families |= dict.fromkeys(names, Family(names, inside))
        return self._families[name]

    def at(self, as_of: int) -> "Naming":
        return Naming(self, as_of)


class Naming(dict[str, str]):
    """The main name of each name's pool at one instant."""

    def __init__(self, pools: Pools, as_of: int) -> None:
        self._pools, self._as_of = pools, as_of

    def members(self, name: str) -> list[str]:
        return self._pool(name).members

    def __missing__(self, name: str) -> str:
        return self.setdefault(name, self._pool(name).main)

    def _pool(self, name: str) -> Pool:
        if not self._pools.is_linked(name):
            return Pool(name, [name])
        return self._pools.family(name).pool(name, self._as_of)


def _parts(links: list[Interval]) -> Iterator[tuple[set[str], list[Interval]]]:
    """The connected names, each group with its links."""
    around = defaultdict(list)
    for link in links:
        around[link.entity].append(link)
        around[link.value].append(link)
    while around:
        names, inside = [next(iter(around))], []
        for name in names:
            for link in around.pop(name, ()):
                names.append(link.value if link.entity == name else link.entity)
                inside.append(link)
        yield set(names), list(dict.fromkeys(inside))


def holds(held: Interval, as_of: int) -> bool:
    return held.at.micros <= as_of and ((until := held.until) is None or as_of < until.micros)


def names_in(entries: Iterable[Entry]) -> Iterator[str]:
    for entry in entries:
        yield entry[ENTITY]
        if entry[FLAGS] & NAMES:
            yield entry[VALUE]


class Sought(NamedTuple):
    """The rows that have this name's pool as their subject ("out"), as their value ("in"), or either."""

    name: str
    direction: Literal["out", "in", "both"]

    def matches(self, renamed: Entry, naming: Naming) -> bool:
        main = naming[self.name]
        return (self.direction != "in" and renamed[ENTITY] == main) or (
            self.direction != "out" and resolution.points_at(renamed, main)
        )


def resolve(
    entries: list[Entry], naming: Naming, declared: Cardinality | None, sought: Sought | None, *, as_of: int
) -> tuple[list[Entry], list[Entry]]:
    """What holds, and its conflicts. `entries` are the rows of one relation for whole pools of subjects."""
    filed = _renamed(resolution.not_withdrawn(entries), naming)
    held: list[Entry] = []
    conflicts: list[Entry] = []
    for pair in resolution.by_pair(list(filed)):
        pair_held, pair_conflicts = resolution.resolve(pair, declared, as_of=as_of)
        if kept := [row for row in pair_held if sought is None or sought.matches(row, naming)]:
            held += kept
            conflicts += pair_conflicts
    return (
        [filed[row] for row in resolution.strongest_first(held)],
        [filed[row] for row in resolution.strongest_first(conflicts)],
    )


def intervals(
    entries: list[Entry], pools: Pools, declared: Cardinality | None, sought: Sought
) -> list[Interval]:
    """The effective intervals: at every instant, they hold exactly what `resolve` holds."""
    by_family = defaultdict(list)
    for entry in resolution.not_withdrawn(entries):
        by_family[pools.family(entry[ENTITY]).names].append(entry)
    found: list[Stretch] = []
    for rows in by_family.values():
        for era in _eras(pools, {sought.name, *names_in(rows)}):
            naming = pools.at(era.at.micros)
            filed = _renamed(rows, naming)
            for pair in resolution.by_pair(list(filed)):
                found += (
                    Stretch(
                        filed[row], bounds._replace(conflicts=tuple(map(filed.__getitem__, whole.conflicts)))
                    )
                    for row, whole in timeline.stretches_of(pair, declared)
                    if sought.matches(row, naming)
                    for _, bounds in timeline.within_eras([Stretch(row, whole)], [era])
                )
    return timeline.in_order(Interval(*stretch) for stretch in timeline.rejoined(found))


def _eras(pools: Pools, names: set[str]) -> list[Bounds]:
    """All of time, cut wherever a link of these names starts or ends."""
    families = dict.fromkeys(map(pools.family, sorted(filter(pools.is_linked, names))))
    starts = sorted({Instant(UNKNOWN), *(cut for family in families for cut in family.cuts)})
    return [*(Bounds(*era) for era in pairwise(starts)), Bounds(starts[-1], None)]


def _renamed(rows: list[Entry], naming: Naming) -> dict[Entry, Entry]:
    """Each row under its main names, with the row as it was filed. Rows that become equal count once."""
    filed: dict[Entry, Entry] = {}
    for row in sorted(rows, key=lambda row: row[:3]):
        value = naming[row[VALUE]] if row[FLAGS] & NAMES else row[VALUE]
        filed.setdefault((naming[row[ENTITY]], row[1], value, *row[3:]), row)
    return filed
