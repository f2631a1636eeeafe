"""Replies that fit a budget of tokens, and the cursors that lead on.

A read as known at one stamp gives the same list again, so a cursor is that stamp and a position.
"""

import json
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Literal, TypeVar

from pydantic import Field

from hitherto import limits
from hitherto.errors import InvalidInput, shown
from hitherto.mcp.tool import Arguments, Reply
from hitherto.model.instant import Instant
from hitherto.retrieval.context import estimate_tokens

_CURSOR = re.compile(r"(\d{1,9})@(-?[0-9a-f]{1,15})")
_SHORTEST_TEXT = 40


class Item(Reply):
    kind: Literal["fact", "turn", "passage", "note"]
    text: str
    id: str | None = None
    """For a fact: what `correct` takes."""
    at: str | None = None
    """When it began, or was said."""
    until: str | None = None
    source: str | None = None
    """Who said it, or where it is written."""
    session: str | None = None
    status: str | None = None
    """Set unless it is current and undisputed."""
    common: bool = False
    """It is from the common scope, not this project's."""
    clipped: bool = False
    """Its text was cut to fit. A larger budget shows all."""


class PageArguments(Arguments):
    as_known: str | None = None
    """Answer as the memory stood on this ISO date, before later corrections."""
    budget: int = Field(2000, ge=400, le=limits.TOOL_REPLY_TOKENS)
    """The most tokens in the reply."""
    cursor: str | None = None
    """The last reply's cursor, with the other arguments unchanged, to get the next page."""

    @property
    def start(self) -> int:
        return self._place()[0]

    @property
    def known(self) -> Instant | str | None:
        return self._place()[1]

    def _place(self) -> tuple[int, Instant | str | None]:
        if self.cursor is None:
            return 0, self.as_known
        if (parts := _CURSOR.fullmatch(self.cursor)) is None:
            raise InvalidInput(
                f"{shown(self.cursor)} is not a cursor. Pass the one that the last page gave.", "bad_cursor"
            )
        return int(parts[1]), Instant(int(parts[2], 16))


class Page(Reply):
    items: list[Item]
    truncated: bool
    cursor: str | None = None
    """Pass it back for the rest."""
    as_known: str
    notes: list[str] = Field(default=[])


_Page = TypeVar("_Page", bound=Page)


def tokens_in(reply: Reply) -> int:
    return estimate_tokens(as_text(reply))


def as_text(reply: Reply) -> str:
    return json.dumps(reply.to_json(), ensure_ascii=False, separators=(",", ":"))


def fill(
    page: _Page, items: Iterable[Item], asked: PageArguments, known: Instant, most: int | None = None
) -> _Page:
    """Put the items from the cursor on into a page, while they fit. It takes at least one, to get on."""
    page.cursor = _cursor(10**8, known)
    room, page.cursor = asked.budget - tokens_in(page), None
    for item in islice(items, asked.start, None):
        if not page.items:
            _clip(item, room - 1)
        room -= tokens_in(item) + 1
        if page.items and (room < 0 or len(page.items) == most):
            page.truncated, page.cursor = True, _cursor(asked.start + len(page.items), known)
            break
        page.items.append(item)
    return page


def first_of(texts: Sequence[str], tokens: int) -> list[str]:
    """As many as fit, and how many more there are."""
    for count, text in enumerate(texts):
        if (tokens := tokens - estimate_tokens(json.dumps(text, ensure_ascii=False)) - 1) < 0:
            return [*texts[:count], f"(and {len(texts) - count:,} more)"]
    return list(texts)


def _clip(item: Item, room: int) -> None:
    while tokens_in(item) > room and len(item.text) > _SHORTEST_TEXT:
        item.text, item.clipped = item.text[: len(item.text) * 3 // 4] + "…", True


def _cursor(position: int, known: Instant) -> str:
    return f"{position}@{known.micros:x}"
