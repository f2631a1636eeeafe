"""Recalled facts and turns as text for a prompt: dated, attributed, marked, and within a budget."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

from hitherto.errors import InvalidInput, shown
from hitherto.model.calendar import DAY, SECOND
from hitherto.model.document import NOTE
from hitherto.model.fact import Fact, Filed
from hitherto.model.instant import Instant, Precision, period_around
from hitherto.model.turn import Turn
from hitherto.text.passages import start_of_match
from hitherto.text.prompts import label, one_line

# The marks by which recalled text is known when it comes back in a turn.
OPENING, CLOSING = "<recalled>", "</recalled>"

_TOKEN = re.compile(r"[A-Za-z]{1,7}|[0-9]{1,2}|\S|\n")
_WEEKDAYS = ("Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed")  # 1 January 1970 was a Thursday.


class Excerpt(NamedTuple):
    turn: Turn
    text: str
    # Its place among turns of the same time.
    order: int
    superseded: bool = False
    # Its scope, where turns of several stand together.
    scope: str = ""
    citation: str | None = None


class Briefing(NamedTuple):
    """The facts for a prompt, and the ids of the turns that would contradict those which answer."""

    answers: Sequence[Fact] = ()
    others: Sequence[Fact] = ()
    misleading: frozenset[str] = frozenset()


def estimate_tokens(text: str) -> int:
    """Meant to lie above the count of common tokenizers."""
    return max(len(_TOKEN.findall(text)), -(-len(text.encode()) // 4))


def context(
    briefing: Briefing, excerpts: Sequence[Excerpt], budget: int, count: Callable[[str], int], query: str = ""
) -> str:
    """The facts that answer, then the best excerpts that fit, in order of time, then other facts.

    If no fact is given and the very best excerpt does not fit, the part that matches `query` is given.
    """
    if isinstance(budget, bool) or not isinstance(budget, int) or budget < 0:
        raise InvalidInput(f"budget must be a whole number of tokens, not {shown(budget)}.", "bad_budget")
    offered = len(briefing.answers) + len(briefing.others) + len(excerpts)
    room = budget - count(_block([], [], left_out=offered))
    facts, room = _fact_lines(briefing.answers, room, count)
    excerpts = [each for each in excerpts if each.turn.id not in briefing.misleading]
    chosen: list[Excerpt] = []
    for excerpt in (
        excerpts if facts else [*(_fitted(best, query, room, count) for best in excerpts[:1]), *excerpts[1:]]
    ):
        if excerpt.text and (cost := count(_line(excerpt))) <= room:
            chosen.append(excerpt)
            room -= cost
    quoted = {each.turn.id for each in chosen}
    facts += _fact_lines(
        [fact for fact in briefing.others if fact.evidence[-1].turn not in quoted], room, count
    )[0]
    offered -= sum(fact.evidence[-1].turn in quoted for fact in briefing.others)
    # Tokens of parts need not add up to those of the whole.
    while (facts or chosen) and count(
        text := _block(facts, chosen, offered - len(facts) - len(chosen))
    ) > budget:
        (chosen or facts).pop()
    return text if facts or chosen else ""


def _fact_lines(facts: Sequence[Fact], room: int, count: Callable[[str], int]) -> tuple[list[str], int]:
    """As many facts as fit, and the room that is left. A current fact's date is the first thing to go."""
    lines: dict[Fact, str] = {}
    for fact in facts:
        line = f"- {one_line(fact.text if fact.status == 'current' else dated(fact))}\n"
        if (cost := count(line)) <= room:
            lines[fact], room = line, room - cost
    for fact, line in lines.items():
        if (cost := count(longer := f"- {one_line(dated(fact))}\n") - count(line)) <= room:
            lines[fact], room = longer, room - cost
    return list(lines.values()), room


def dated(fact: Fact) -> str:
    """A fact's text with its time. A start that is only when it was said is shown as that."""
    at, until = fact.at, fact.until
    if fact.superseded and until:
        start = "" if at.unknown else f"{_day(at)} "
        note = f"{start}until {_day(until)}, {fact.status}"
    elif fact.status == "planned":
        note = "planned" if Filed.under(fact.relation).plan else f"planned from {_day(at)}"
    elif at.unknown:
        note = "start unknown"
    else:
        first = fact.evidence[0]
        note = f"{'said' if first.turn and at == first.said else 'from'} {_day(at)}"
    ending = f", until {_day(until)}" if until and fact.status == "current" else ""
    return f"{fact.text} ({note}{ending}{', contested' * fact.contested})"


def _day(instant: Instant) -> Instant:
    return period_around(instant.micros, max(instant.precision, Precision.DAY))


def _fitted(excerpt: Excerpt, query: str, room: int, count: Callable[[str], int]) -> Excerpt:
    if count(_line(excerpt)) <= room:
        return excerpt
    start = start_of_match(excerpt.text, query)
    text = "…" * bool(start) + excerpt.text[start:]

    def cut(length: int) -> Excerpt:
        return excerpt._replace(text=text[:length].rstrip() + "…" * (length < len(text)) if length else "")

    return cut(bisect_right(range(1, len(text) + 1), room, key=lambda length: count(_line(cut(length)))))


def _block(facts: list[str], excerpts: list[Excerpt], left_out: int) -> str:
    lines = [_line(each) for each in sorted(excerpts, key=lambda each: (each.turn.at, each.order))]
    more = f"({left_out} more)\n" if left_out else ""
    return f"{OPENING}\n{''.join(facts + lines)}{more}{CLOSING}"


def _line(excerpt: Excerpt) -> str:
    turn = excerpt.turn
    who = label(excerpt.citation) if excerpt.citation else voice(turn)
    if excerpt.scope:
        who += f" in {label(excerpt.scope)}"
    return f"[{local_day(turn)}{', outdated' * excerpt.superseded}] {who}: {one_line(excerpt.text)}\n"


def voice(turn: Turn) -> str:
    """Who spoke, in words that can't pass for anybody else."""
    if turn.role == NOTE:
        return f"note by {label(turn.speaker, turn.speaker.lower())}" if turn.speaker else "note"
    role = label(turn.role, turn.role)
    if not turn.speaker:
        return role
    name = label(turn.speaker, turn.role)
    # A user's role goes without saying, unless the name could mislead.
    return name if turn.role == "user" and not name.startswith('"') else f"{name} ({role})"


def local_day(turn: Turn) -> str:
    """The day on the speaker's calendar, with its weekday, which "last Friday" in the text depends on."""
    if turn.at.precision > Precision.DAY:
        return str(turn.at)
    days = (turn.at.micros + turn.offset * SECOND) // DAY
    return f"{Instant(days * DAY, Precision.DAY)} {_WEEKDAYS[days % 7]}"
