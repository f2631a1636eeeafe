"""The vocabulary: the kinds of word that rules name in capitals, and each word's value."""

from collections.abc import Iterable, Mapping
from typing import Final, TypeVar

from hitherto.text.times.periods import UNITS, WEEK, Length

_Value = TypeVar("_Value")


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _table(entries: Iterable[tuple[_Value, str]]) -> dict[str, _Value]:
    return {word: value for value, spellings in entries for word in spellings.split("|")}


def _numbered(words: str, first: int, step: int = 1) -> dict[str, int]:
    return _table((first + place * step, spellings) for place, spellings in enumerate(words.split()))


MONTHS: Final = _numbered(
    """january|jan february|feb march|mar april|apr may june|jun july|jul august|aug september|sep|sept
    october|oct november|nov december|dec""",
    1,
)
WEEKDAYS: Final = _numbered(
    """monday|mon tuesday|tue|tues wednesday|wed|weds thursday|thu|thur|thurs friday|fri saturday|sat
    sunday|sun""",
    0,
)
# A season's value is its first month, north of the equator.
SEASONS: Final = _numbered("spring summer autumn|fall winter", 3, 3)
DAYS_AWAY: Final = _numbered("yesterday|yday today|tonight|tonite tomorrow|tmr|tmrw|tomorow|tommorow", -1)
DECADES: Final = _numbered("twenties thirties forties fifties sixties seventies eighties nineties", 20, 10)
# The hour around which each part of the day lies.
DAY_PARTS: Final = {"morning": 8, "afternoon": 15, "evening": 19, "night": 22}

UNIT_WORDS: Final = _table(
    [
        (UNITS["second"], "second|seconds|sec|secs"),
        (UNITS["minute"], "minute|minutes|min|mins"),
        (UNITS["hour"], "hour|hours|hr|hrs|h"),
        (UNITS["day"], "day|days"),
        (UNITS["week"], "week|weeks|wk|wks"),
        (Length(0, 2 * WEEK, "week"), "fortnight|fortnights"),
        (UNITS["month"], "month|months|mo|mos|mth|mths"),
        (UNITS["quarter"], "quarters"),
        (UNITS["year"], "year|years|yr|yrs"),
        (UNITS["decade"], "decade|decades"),
        (UNITS["century"], "century|centuries"),
    ]
)
_CALENDAR_UNITS = _table(
    [
        ("week", "week|wk"),
        ("month", "month"),
        ("quarter", "quarter"),
        ("year", "year|yr"),
        ("decade", "decade"),
        ("century", "century"),
    ]
)
_SMALL = _numbered(
    """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""",
    1,
)
_ORDINALS = _numbered(
    """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""",
    1,
) | {"thirtieth": 30}
# Hours east of UTC. Where countries share an abbreviation, it is the US one.
_ZONES = _table(
    [(0, "utc|gmt"), (1, "cet"), (2, "cest"), *enumerate(["pst", "pdt|mst", "mdt|cst", "cdt|est", "edt"], -8)]
)

KINDS: Final[Mapping[str, Mapping[str, object]]] = {
    "MONTH": MONTHS,
    "WEEKDAY": WEEKDAYS,
    "WEEKDAYS": {f"{word}s": value for word, value in WEEKDAYS.items() if word.endswith("day")},
    "SEASON": SEASONS,
    "SEASONS": {f"{word}s": value for word, value in SEASONS.items()},
    "AWAY": DAYS_AWAY,
    "DAYPART": DAY_PARTS,
    "DECADE": DECADES,
    "UNIT": UNIT_WORDS,
    "CALENDAR": _CALENDAR_UNITS,
    "SMALL": _SMALL,
    "TENS": _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
    "ORDINAL": _ORDINALS,
    "FEW": {"couple": 2, "few": 3, "several": 4},
    "STEP": _numbered("last|previous this|current next|coming|upcoming", -1),
    "PART": _numbered("early|beginning|start mid|middle late|end", 0),
    "ZONE": _ZONES,
    "MERIDIEM": {"am": 0, "pm": 12},
}

# A full stop after one of these does not end the sentence.
ABBREVIATIONS: Final = listed(
    "jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues weds thu thur thurs fri approx"
)
