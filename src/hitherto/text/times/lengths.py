"""Rules for lengths of time: "three years", "a couple of weeks", "an hour and a half"."""

from dataclasses import replace

from hitherto.model.calendar import DAY
from hitherto.text.times.cycles import Speaker
from hitherto.text.times.grammar import Rules
from hitherto.text.times.periods import UNITS, Length

rules = Rules()

_HEDGE = "about|around|roughly|approximately|approx|almost|nearly|some|maybe|like|~"

rules.includes("sum", "<term>", "<terms>")
rules.includes("length", "<sum>")
rules.includes("duration", "<length>")


@rules.reads("term", "<number> [-] [more|full|whole] UNIT", "a|an|another [full|whole] UNIT")
def _counted(_: Speaker, unit: Length, number: float = 1) -> Length:
    whole_months, part = divmod(unit.months * number, 1)
    # Part of a month has no calendar meaning, so it is taken from thirty days.
    micros = round(unit.micros * number) + round(part * 30) * DAY
    if number % 1 and unit.months:
        return Length(int(whole_months), micros, "week" if micros else "month")
    return Length(int(whole_months), micros, unit.unit)


@rules.reads("term", "DECIMAL [-] UNIT")
def _decimal(speaker: Speaker, decimal: str, unit: Length) -> Length:
    return _counted(speaker, unit, float(decimal))


@rules.reads("term", "[a] half [a|an] [-] UNIT")
def _half(speaker: Speaker, unit: Length) -> Length:
    return _counted(speaker, unit, 0.5)


@rules.reads("term", "<number> and [a] half UNIT", "<number> UNIT and [a] half", "a|an UNIT and [a] half")
def _and_a_half(speaker: Speaker, unit: Length, number: int = 1) -> Length:
    return _counted(speaker, unit, number + 0.5)


@rules.reads("term", "[a] FEW [of] [more] UNIT")
def _a_few(speaker: Speaker, few: float, unit: Length) -> Length:
    return replace(_counted(speaker, unit, few), vague=True)


@rules.reads("term", "low:<number> or|to|- high:<number> UNIT", "a|an UNIT or high:<number>")
def _either(speaker: Speaker, high: int, unit: Length, low: int = 1) -> Length | None:
    if not low < high <= 3 * low:
        return None
    return replace(_a_few(speaker, (low + high) / 2, unit), unit=unit.unit)


@rules.reads("term", "DASHED UNIT")
def _dashed(speaker: Speaker, dashed: str, unit: Length) -> Length | None:
    low, high = map(int, dashed.split("-"))
    return _either(speaker, high, unit, low)


@rules.reads("terms", "one:<term> [,|and] other:<term>")
@rules.reads("sum", "one:<terms> [,] [and] other:<term>", "one:<terms> [,] [and] other:<terms>")
def _added(_: Speaker, one: Length, other: Length) -> Length | None:
    # Units shrink within one length: "3 hours a day" is a rate, and "3 days two weeks ago" two phrases.
    if UNITS[other.unit].mean_micros >= UNITS[one.unit].mean_micros or other.mean_micros > one.mean_micros:
        return None
    return Length(one.months + other.months, one.micros + other.micros, other.unit, one.vague or other.vague)


@rules.reads("length", f"{_HEDGE} length:<sum>", "length:<sum> or so")
@rules.reads("length", "[just] over|under length:<sum>", "more|less than length:<sum>")
def _hedged(_: Speaker, length: Length) -> Length:
    return replace(length, vague=True)


@rules.reads("duration", "all|whole|full|entire [-] UNIT")
def _all(_: Speaker, unit: Length) -> Length:
    return unit
