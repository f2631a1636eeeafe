"""Find the times and the lengths of time in a text. Only the stretches around a word of time are parsed."""

import re
import string
from collections.abc import Callable, Iterator
from typing import Any

from hitherto.errors import InvalidInput, shown
from hitherto.model.calendar import SECOND
from hitherto.model.instant import END_OF_TIME, FIRST, Instant, Precision
from hitherto.text.times import (
    clock,
    compounds,
    holidays,
    lengths,
    names,
    numbers,
    offsets,
    ranges,
    relative,
    words,
)
from hitherto.text.times.candidate import Candidate
from hitherto.text.times.cycles import Prefer, Speaker
from hitherto.text.times.fragments import is_fragment, overreaches
from hitherto.text.times.grammar import Grammar, Parser
from hitherto.text.times.guards import is_duration, is_time
from hitherto.text.times.periods import Period
from hitherto.text.times.phrases import DurationPhrase, TimePhrase
from hitherto.text.times.tokens import Token, tokenize

_GRAMMAR = Grammar(
    *(
        module.rules
        for module in (numbers, lengths, holidays, names, relative, compounds, offsets, clock, ranges)
    )
)

# Every phrase holds one of these words, or digits in one of these shapes.
_TIME_WORDS = words.listed("weekend weekends nights nite ytd bc bce thousand eighteen nineteen twenty").union(
    holidays.HOLIDAY_WORDS,
    *(words.KINDS[kind] for kind in ("MONTH", "WEEKDAY", "WEEKDAYS", "SEASON", "SEASONS", "DECADE")),
    *(words.KINDS[kind] for kind in ("AWAY", "DAYPART", "UNIT", "CALENDAR")),
)
_TIME_WORD_BYTES = frozenset(word.encode() for word in _TIME_WORDS)
_TIME_DIGITS = re.compile(
    r"[0-9](?:[0-9]{3}|[/-][0-9]|st|nd|rd|th|['’]?s\b| ?(?:AD|CE|[ABC]\.)|(?<=[Qq'’].)|(?<=AD .))"
)
_ONLY_LETTERS = bytes(
    ord(chr(code).lower()) if chr(code) in string.ascii_letters else 32 for code in range(256)
)
# How many characters of a phrase, and of the words that vouch for it, can lie to one side of such a word.
_REACH = 56


def find_times(text: str, *, now: Instant, offset: int = 0, prefer: Prefer = "past") -> list[TimePhrase]:
    """The phrases that name a time, in order, as meant by someone who speaks at `now`.

    `offset` is the speaker's, in seconds east of UTC. `prefer` settles "in March" and "on Tuesday".
    """
    if prefer not in ("past", "future"):
        raise InvalidInput(f'Set prefer to "past" or "future", not {shown(prefer)}.', "bad_preference")
    # A `now` that is only a date is already on the speaker's calendar.
    local = now.micros + (offset * SECOND if now.precision == Precision.EXACT else 0)
    return [
        _phrase(text, span, period, offset)
        for span, period in _read(text, "phrase", Speaker(local, offset, prefer), is_time)
        if period.start >= FIRST
        and period.until <= END_OF_TIME
        and (period.open or period.start < period.until)
    ]


def find_durations(text: str) -> list[DurationPhrase]:
    """The phrases that name a length of time, in order. Ages, rates and "two days ago" are left out."""
    return [
        DurationPhrase(text[slice(*span)], span, length.months, length.micros, length.vague, length.unit)
        for span, length in _read(text, "duration", Speaker(0, 0, "past"), is_duration)
    ]


def _read(
    text: str, symbol: str, speaker: Speaker, meant: Callable[[Candidate], bool]
) -> Iterator[tuple[tuple[int, int], Any]]:
    for start, end in _stretches(text):
        tokens = tokenize(text, start, end)
        # A token at a cut may be part of a word.
        tokens = tokens[start > 0 : len(tokens) - (end < len(text))]
        parser = Parser(_GRAMMAR, tokens, speaker)
        read_to, last_end, fragment_end = 0, None, None
        for first in _starts(tokens):
            for reading_end, value in parser.longest_first(symbol, first) if first >= read_to else ():
                candidate = Candidate(text, tokens, first, reading_end, last_end)
                if overreaches(candidate):
                    continue
                if not meant(candidate):
                    # The rest of a refused reading is no time either, except in "took part in a week ago".
                    read_to = first if tokens[first].word == "in" else reading_end
                elif symbol == "phrase" and is_fragment(candidate, fragment_end):
                    read_to = fragment_end = reading_end
                else:
                    yield candidate.span, value
                    read_to = last_end = reading_end
                break


def _starts(tokens: list[Token]) -> list[int]:
    """The places from which the grammar's own words lead to a word of time or a number."""
    places, leads_there = [], False
    for place in range(len(tokens) - 1, -1, -1):
        word, _, _, tags = tokens[place]
        if _GRAMMAR.vocabulary.isdisjoint(tags):
            leads_there = False
        elif leads_there or word in _TIME_WORDS or (len(tags) > 1 and not word.isalpha()):
            leads_there = True
            places.append(place)
    return places[::-1]


def _stretches(text: str) -> list[list[int]]:
    # One byte for each character, so that places carry over. This is far quicker than a regular expression.
    letters = b" " + text.encode("ascii", "replace").translate(_ONLY_LETTERS) + b" "
    places = [found.start() for found in _TIME_DIGITS.finditer(text)]
    for word in _TIME_WORD_BYTES.intersection(letters.split()):
        place = -1
        while (place := letters.find(b" %s " % word, place + 1)) >= 0:
            places.append(place)
    stretches: list[list[int]] = []
    for place in sorted(places):
        if stretches and place - _REACH <= stretches[-1][1]:
            stretches[-1][1] = place + _REACH
        else:
            stretches.append([max(place - _REACH, 0), place + _REACH])
    return stretches


def _phrase(text: str, span: tuple[int, int], period: Period, offset: int) -> TimePhrase:
    ahead = offset * SECOND if period.precision == Precision.EXACT else 0
    start = None if period.open == "start" else Instant(period.start - ahead, period.precision)
    until = None if period.open == "until" else Instant(period.until - ahead, period.precision)
    return TimePhrase(
        text[slice(*span)], span, start, until, period.precision, period.approximate, period.unit, offset
    )
