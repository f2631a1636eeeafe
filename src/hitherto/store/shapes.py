"""What each relation is like, kept between reads.

A shape carries the revision at which it was read. Each read of the log returns the current revision, and
is made again if they differ, so another process's declaration is never missed.
"""

from typing import NamedTuple, cast

from hitherto.backends.base import LogReader
from hitherto.model.entry import KNOWN, VALUE, Entry
from hitherto.model.resolution import Cardinality
from hitherto.model.schema import declared_value

_MOST_KEPT = 4096


class Shape(NamedTuple):
    revision: int
    # No row can retract or supersede another: there are only edges, and they were never declared `one`.
    independent_edges: bool
    declarations: list[Entry]

    def cardinality(self, as_known: int) -> Cardinality | None:
        if not self.declarations:
            return None
        known = [entry for entry in self.declarations if entry[KNOWN] <= as_known]
        return cast("Cardinality | None", declared_value(known))


class Shapes(dict[str, Shape]):
    def __init__(self, log: LogReader) -> None:
        self._log = log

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
        shape = self[relation] = Shape(revision, not (has_scalars or ever_one), declarations)
        return shape
