"""The facts of pairs, kept between recalls.

A key has the pair's rows themselves, which every read fetches anew, so nothing stale is ever given. All is
dropped when the scope's revision changes, so that erased words do not stay in memory.
"""

from collections.abc import Hashable
from weakref import WeakKeyDictionary

from hitherto.model.fact import Fact
from hitherto.store.handle import Store

_KEPT_ROWS = 1000


class WorkedOut(dict[Hashable, list[Fact]]):
    def __init__(self, revision: int) -> None:
        self.revision = revision
        self._rows = 0

    def keep(self, key: Hashable, facts: list[Fact], *, rows: int) -> None:
        if self._rows + rows > _KEPT_ROWS:
            self.clear()
            self._rows = 0
        if rows <= _KEPT_ROWS:
            self[key] = facts
            self._rows += rows


_of_store: WeakKeyDictionary[Store, WorkedOut] = WeakKeyDictionary()


def worked_out_for(store: Store, revision: int) -> WorkedOut:
    kept = _of_store.get(store)
    if kept is None or kept.revision != revision:
        kept = _of_store[store] = WorkedOut(revision)
    return kept
