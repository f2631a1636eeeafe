"""Reads of the raw log, in the order of writing: all of it, or the rows that match keys or words."""

import re
from collections.abc import Iterator
from typing import Any

from hitherto import limits
from hitherto.backends.base import Selection
from hitherto.errors import InvalidInput, shown
from hitherto.model.instant import Instant
from hitherto.model.keys import as_text, fold, utf8_length
from hitherto.model.row import Row
from hitherto.store.handle import Store
from hitherto.text.tokenizer import tokens

_PAGE_ROWS = 2000
_CURSOR = re.compile(r"c(-?[0-9a-f]{1,15})\.([0-9a-f]{1,15})")


class Listing:
    """Rows of the log. With no limit they are all read as you iterate, in bounded memory.

    If a limit cut them, `truncated` is true, and `cursor` gives the next page of the same listing.
    """

    def __init__(
        self, store: Store, selection: Selection, as_known: Instant, after: int, limit: int | None
    ) -> None:
        self.as_known = as_known
        self.cursor: str | None = None
        self._log, self._selection, self._after = store.log, selection, after
        self._page: list[Row] | None = None
        if limit is not None:
            found = store.log.page(selection, as_known.micros, after, min(limit, 2**62) + 1)
            self._page = [Row(entry) for _, entry in found[:limit]]
            if len(found) > limit:
                self.cursor = f"c{as_known.micros:x}.{found[limit - 1][0]:x}"

    @property
    def truncated(self) -> bool:
        return self.cursor is not None

    def __iter__(self) -> Iterator[Row]:
        return self._every_row() if self._page is None else iter(self._page)

    def to_json(self) -> dict[str, Any]:
        return {
            "rows": [row.to_json() for row in self],
            "truncated": self.truncated,
            "cursor": self.cursor,
            "as_known": str(self.as_known),
        }

    def _every_row(self) -> Iterator[Row]:
        after = self._after
        while found := self._log.page(self._selection, self.as_known.micros, after, _PAGE_ROWS):
            yield from (Row(entry) for _, entry in found)
            if len(found) < _PAGE_ROWS:
                return
            after = found[-1][0]


def by_keys(entity: object, relation: object, value: object) -> Selection:
    if value is not None:
        value = as_text(value, "value")
        utf8_length(value, "value")
    return Selection(
        None if entity is None else fold(entity, "entity"),
        None if relation is None else fold(relation, "relation"),
        value,
    )


def by_words(text: object, relation: object) -> Selection:
    words = list(dict.fromkeys(tokens(as_text(text, "text"))))
    if len(words) > limits.SEARCH_WORDS:
        raise InvalidInput(
            f"The search has {len(words):,} words; the limit is {limits.SEARCH_WORDS}. Give fewer.",
            "too_many_words",
        )
    selection = by_keys(None, relation, None)._replace(words=words)
    # No entity is blank, so a text with no words finds nothing instead of everything.
    return selection if words else selection._replace(entity="")


def listing(
    store: Store, selection: Selection, as_known: object, limit: int | None, cursor: str | None
) -> Listing:
    if limit is not None and (not isinstance(limit, int) or limit < 1):
        raise InvalidInput(f"limit must be a whole number from 1, not {shown(limit)}.", "bad_limit")
    if cursor is None:
        return Listing(store, selection, store.pin(as_known), 0, limit)
    parts = _CURSOR.fullmatch(str(cursor))
    if parts is None:
        raise InvalidInput(
            f"{shown(cursor)} is not a cursor. Pass the one that the last page gave.", "bad_cursor"
        )
    return Listing(store, selection, store.pin(Instant(int(parts[1], 16))), int(parts[2], 16), limit)
