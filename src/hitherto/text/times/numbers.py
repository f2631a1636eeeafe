"""Rules for numbers, in digits or words: counts, ordinals, days of the month and years."""

from hitherto.model.calendar import date_of
from hitherto.text.times.cycles import Speaker
from hitherto.text.times.grammar import Rules

rules = Rules()

# A year of two digits is read as at most this far ahead.
_YEARS_AHEAD = 20

rules.includes("below100", "SMALL", "TENS")
rules.includes("number", "NUMBER", "<below100>", "<hundreds>", "<thousands>")
rules.includes("ordinal", "ORDINAL")
rules.includes("nth", "<ordinal>")
rules.includes("year", "YEAR")


@rules.reads("below100", "TENS [-] ones:SMALL")
@rules.reads("ordinal", "TENS [-] ones:ORDINAL")
def _compound(_: Speaker, tens: int, ones: int) -> int | None:
    return tens + ones if ones < 10 else None


@rules.reads("hundreds", "a hundred", "SMALL hundred", "SMALL hundred [and] rest:<below100>")
def _hundreds(_: Speaker, small: int = 1, rest: int = 0) -> int:
    return small * 100 + rest


@rules.reads(
    "thousands",
    "a thousand",
    "SMALL thousand",
    "SMALL thousand [and] rest:<below100>",
    "SMALL thousand [and] rest:<hundreds>",
)
def _thousands(_: Speaker, small: int = 1, rest: int = 0) -> int:
    return small * 1000 + rest


@rules.reads("nth", "last|final")
def _last(_: Speaker) -> int:
    return -1


@rules.reads("day", "day:<ordinal>", "day:NUMBER", "day:<below100>")
def _day_of_month(_: Speaker, day: int) -> int | None:
    return day if 1 <= day <= 31 else None


@rules.reads("year", "year:<thousands>", "year:<hundreds>")
def _counted_year(_: Speaker, year: int) -> int | None:
    return year if 1000 < year < 2100 else None


@rules.reads("year", "century:<below100> [-] rest:<below100>")
def _spoken_year(_: Speaker, century: int, rest: int) -> int | None:
    return century * 100 + rest if 15 <= century <= 20 and rest >= 10 else None


@rules.reads("year", "century:<below100> oh|zero|o [-] rest:SMALL")
def _spoken_early_year(_: Speaker, century: int, rest: int) -> int | None:
    return century * 100 + rest if 15 <= century <= 20 and rest < 10 else None


@rules.reads("year", "SHORTYEAR")
def full_year(speaker: Speaker, shortyear: int) -> int:
    latest = date_of(speaker.now)[0] + _YEARS_AHEAD
    return latest - (latest - shortyear) % 100


@rules.reads("year", "NUMBER bc|bce")
def _before_common_era(_: Speaker, number: int) -> int | None:
    return 1 - number if number else None


@rules.reads("year", "NUMBER ad|ce", "ad NUMBER")
def _common_era(_: Speaker, number: int) -> int | None:
    return number or None


@rules.reads("year", "[the] year <number>", "[the] year [of] number:<year>")
def _named_year(_: Speaker, number: int) -> int | None:
    # "Year 7" is a class at school.
    return None if 0 < number < 100 or number >= 2200 else number
