"""The `same` rows of a scope, looked up by name and kept until the scope's revision changes.

Every write of such a row changes the revision. So what is kept here answers for any `as_known` up to the
stamp of a read that returned this revision.
"""

from collections import defaultdict
from collections.abc import Iterable

from hitherto.backends.base import LogReader, Selection
from hitherto.model.entry import KNOWN, Entry
from hitherto.model.fact import SAME
from hitherto.model.instant import END_OF_TIME
from hitherto.model.pooling import Pools, names_in
from hitherto.model.resolution import Cardinality, points_at

_MOST_KEPT = 100_000
# After this many names, as on a hub, one pass over the scope is cheaper than going on name by name.
_LOOK_UPS_BEFORE_LOADING = 2048


class Links:
    def __init__(self, log: LogReader) -> None:
        self._log = log
        self._some: dict[str, list[Entry]] = {}
        self._all: dict[str, list[Entry]] | None = None
        self._tried_loading = False

    def involve(self, entity: str, entries: list[Entry]) -> bool:
        """Whether a link could change what these entries say. If not, they are read as they are."""
        return bool(self._rows_of(entity)) or any(map(self._rows_of, names_in(entries)))

    def pools(self, as_known: int, declared: Cardinality | None) -> Pools:
        return Pools(lambda name: [row for row in self._rows_of(name) if row[KNOWN] <= as_known], declared)

    def _rows_of(self, name: str) -> list[Entry]:
        if self._all is not None:
            return self._all.get(name, [])
        if (rows := self._some.get(name)) is None:
            inbound = self._log.entries(name, SAME, "in", END_OF_TIME)[2]
            rows = self._log.entries(name, SAME, "out", END_OF_TIME)[2]
            rows += (row for row in inbound if points_at(row, name) and row[0] != name)
            self._keep(name, rows)
        return rows

    def _keep(self, name: str, rows: list[Entry]) -> None:
        if len(self._some) >= _MOST_KEPT:
            self._some = {}
        self._some[name] = rows
        if len(self._some) >= _LOOK_UPS_BEFORE_LOADING and not self._tried_loading:
            self._tried_loading = True
            page = self._log.page(Selection(relation=SAME), END_OF_TIME, 0, _MOST_KEPT)
            if len(page) < _MOST_KEPT:
                self._all = by_name(entry for _, entry in page)


def by_name(links: Iterable[Entry]) -> dict[str, list[Entry]]:
    """Each row under both of its ends."""
    found = defaultdict(list)
    for link in links:
        for name in set(names_in([link])):
            found[name].append(link)
    return dict(found)
