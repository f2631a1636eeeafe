"""Recalled turns as text for a prompt: dated, attributed, marked as recalled, and within a budget."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

from hitherto.model.calendar import DAY, SECOND
from hitherto.model.instant import Instant, Precision
from hitherto.model.turn import Turn

# The marks by which recalled text is known when it comes back in a turn.
OPENING, CLOSING = "<recalled>", "</recalled>"

_MARK = re.compile(r"<(?=\s?/?\s?recalled)", re.IGNORECASE)
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_TOKEN = re.compile(r"[A-Za-z]{1,7}|[0-9]{1,2}|\S|\n")
_WEEKDAYS = ("Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed")  # 1 January 1970 was a Thursday.


class Excerpt(NamedTuple):
    turn: Turn
    text: str
    # Its place among turns of the same time.
    order: int


def estimate_tokens(text: str) -> int:
    """Meant to lie above the count of common tokenizers."""
    return max(len(_TOKEN.findall(text)), -(-len(text.encode()) // 4))


def context(excerpts: Sequence[Excerpt], budget: int, count: Callable[[str], int]) -> str:
    """The best excerpts that fit, in order of time. If the very best does not fit, its start is given."""
    chosen: list[Excerpt] = []
    room = budget - count(_block([], left_out=len(excerpts)))
    for excerpt in [*(_fitted(best, room, count) for best in excerpts[:1]), *excerpts[1:]]:
        if excerpt.text and (cost := count(_line(excerpt))) <= room:
            chosen.append(excerpt)
            room -= cost
    # Tokens of parts need not add up to those of the whole.
    while chosen and count(_block(chosen, len(excerpts) - len(chosen))) > budget:
        chosen.pop()
    return _block(chosen, len(excerpts) - len(chosen)) if chosen else ""


def _fitted(excerpt: Excerpt, room: int, count: Callable[[str], int]) -> Excerpt:
    def cut(length: int) -> Excerpt:
        return excerpt._replace(text=excerpt.text[:length].rstrip() + "…" if length else "")

    if count(_line(excerpt)) <= room:
        return excerpt
    return cut(bisect_right(range(1, len(excerpt.text)), room, key=lambda length: count(_line(cut(length)))))


def _block(excerpts: list[Excerpt], left_out: int) -> str:
    lines = [_line(each) for each in sorted(excerpts, key=lambda each: (each.turn.at, each.order))]
    more = f"({left_out} more)\n" if left_out else ""
    return f"{OPENING}\n{''.join(lines)}{more}{CLOSING}"


def _line(excerpt: Excerpt) -> str:
    turn = excerpt.turn
    who = turn.speaker or turn.role
    if turn.speaker and turn.role != "user":
        who += f" ({turn.role})"
    # One line each, with no mark in it, so that stored text can't pose as another turn or end the block.
    said = _MARK.sub("‹", " ".join(_CONTROLS.sub(" ", f"{who}: {excerpt.text}").split()))
    return f"[{local_day(turn)}] {said}\n"


def local_day(turn: Turn) -> str:
    """The day on the speaker's calendar, with its weekday, which "last Friday" in the text depends on."""
    if turn.at.precision > Precision.DAY:
        return str(turn.at)
    days = (turn.at.micros + turn.offset * SECOND) // DAY
    return f"{Instant(days * DAY, Precision.DAY)} {_WEEKDAYS[days % 7]}"
