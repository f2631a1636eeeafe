"""What each relation is like, kept between reads.

A shape carries the revision at which it was read. Each read of the log returns the current revision, and
is made again if they differ, so another process's declaration is never missed.
"""

from typing import NamedTuple, cast

from hitherto.backends.base import LogReader
from hitherto.model.entry import KNOWN, VALUE, Entry
from hitherto.model.fact import SAME
from hitherto.model.resolution import Cardinality
from hitherto.model.schema import declared_value
from hitherto.store.links import Links

_MOST_KEPT = 4096


class Shape(NamedTuple):
    revision: int
    # No row can retract or supersede another: there are only edges, and they were never declared `one`.
    independent_edges: bool
    declarations: list[Entry]
    # None while the scope has no `same` row, so that its reads never look for one.
    links: Links | None

    def cardinality(self, as_known: int) -> Cardinality | None:
        if not self.declarations:
            return None
        known = [entry for entry in self.declarations if entry[KNOWN] <= as_known]
        # Most relations are declared once, and then there is nothing to resolve.
        declared = known[0][VALUE] or None if len(known) == 1 else declared_value(known)
        return cast("Cardinality | None", declared)


class Shapes(dict[str, Shape]):
    def __init__(self, log: LogReader) -> None:
        self._log = log
        self._links: tuple[int, Links | None] = (-1, None)

    def since(self, revision: int, relation: str) -> Shape:
        """The shape as of `revision` or later. A newer one is as good: it only knows more."""
        if self[relation].revision < revision:
            self.pop(relation, None)
        return self[relation]

    def __missing__(self, relation: str) -> Shape:
        if len(self) >= _MOST_KEPT:
            self.clear()
        revision, has_scalars, declarations = self._log.profile(relation)
        ever_one = any(entry[VALUE] == "one" for entry in declarations)
        independent = not (has_scalars or ever_one)
        shape = self[relation] = Shape(revision, independent, declarations, self._links_at(revision))
        return shape

    def _links_at(self, revision: int) -> Links | None:
        kept_at, links = self._links
        if kept_at != revision:
            links = Links(self._log) if SAME in self._log.relations() else None
            self._links = revision, links
        return links
