"""Whether words that parse as a time are meant as one, judged by what stands around them.

"May", "2048", "1/2" and "the 3rd" all parse. Each counts only beside a word that makes it a time.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from hitherto.text.times.holidays import HOLIDAY_WORDS
from hitherto.text.times.tokens import Token
from hitherto.text.times.words import listed

_BOUNDS = listed("since until till til before after during through thru")
_MODIFIERS = listed("last next this past coming early mid late beginning start end middle")
_CUES = _BOUNDS | _MODIFIERS | listed("in on by from between around circa starting due pre post prior")
_YEAR_CUES = _BOUNDS | listed("in circa early mid late pre post prior beginning start end middle onwards")
# Words that follow a date, where a noun would show that the number counts it or the name describes it.
_FOLLOWERS = listed(
    """a about after again an and are as at because before but by did do does for from had has have he her his
    how i if in instead is it its my of on onward onwards or our right she so that the their then there they
    this though to too until us was we were what when where which while who will with you your"""
)
_LABELS = listed(
    """version v ver release build ticket issue bug pr port room flight order invoice model number no id code
    error page line row step chapter section rfc iso windows office pin apartment apt suite ext score scored
    rated"""
)
_MEASURES = listed(
    """% percent k m ms px x kb mb gb tb kg g lb lbs km mi cm mm ft ml oz cup cups tsp tbsp inch inches rpm hz
    mhz usd eur gbp dollars euros pounds bucks yen people feet miles calories kcal times words steps points"""
)
_HABITS = listed("every each per")
_OWNERS = listed("my your his her its our their 's")
_ALSO_WORDS = listed("may march mar april june august jan dec sep oct aug sat sun wed mon")
_ALSO_VERBS = listed("may march mar sat sun wed")
_PAST_VERBS = listed(
    """was were been had did done made ran built wrote written read got went gone seen saw lost won spent took
    slept"""
)
_FUTURE_WORDS = listed("will ll going gonna be is am are m re 's due")
# Tokens that say "time" wherever they stand.
_SURE_KINDS = frozenset(
    {"MONTH", "WEEKDAY", "WEEKDAYS", "SEASONS", "AWAY", "UNIT", "CALENDAR", "STAMP", "DAYPART"}
)
_SURE_WORDS = listed("weekend weekends nights nite ytd bc bce")
_GLUED_BEFORE = re.compile(r"(?:[A-Za-z0-9_/\\#$£€¥@=]|[A-Za-z0-9]-)\Z")
_GLUED_AFTER = re.compile(r"[A-Za-z0-9_\\@=%]|[./][a-z0-9]|\(\)|-[0-9]")


@dataclass(frozen=True, slots=True)
class Candidate:
    """The tokens from `first` to just before `end`, among their neighbours."""

    text: str
    row: Sequence[Token]
    first: int
    end: int

    @property
    def tokens(self) -> Sequence[Token]:
        return self.row[self.first : self.end]

    @property
    def span(self) -> tuple[int, int]:
        return self.row[self.first].start, self.row[self.end - 1].end

    @property
    def before(self) -> str:
        return self.row[self.first - 1].word if self.first else ""

    @property
    def after(self) -> str:
        return self.row[self.end].word if self.end < len(self.row) else ""

    @property
    def words(self) -> list[str]:
        return [token.word for token in self.tokens]

    @property
    def alone(self) -> bool:
        """Whether the text says nothing else, as an answer to "when?" does."""
        return self.first == 0 and self.end >= len(self.row) - 1 and not self.after.isalnum()

    @property
    def ends_cleanly(self) -> bool:
        return self.after not in _MEASURES and (not self.after.isalpha() or self.after in _FOLLOWERS)

    def has(self, *kinds: str) -> bool:
        return any(kind in token.tags for token in self.tokens for kind in kinds)

    def cued(self, cues: frozenset[str]) -> bool:
        return self.alone or self.before in cues or not cues.isdisjoint(self.words)

    def capitalised(self, place: int) -> bool:
        return place < len(self.row) and self.text[self.row[place].start].isupper()


def is_time(candidate: Candidate) -> bool:
    if _is_glued(candidate) or candidate.before in _HABITS or _counts_from_elsewhere(candidate):
        return False
    if candidate.words[0] == "week" and candidate.has("NUMBER"):
        # "Week 3" is more often of a course or a plan than of the year.
        return candidate.has("YEAR")
    if any(_is_sure(token) for token in candidate.tokens):
        return True
    if candidate.before in _LABELS or (candidate.after in _MEASURES and candidate.words[-1][-1].isdigit()):
        return False
    for kinds, check in _CHECKS:
        if candidate.has(*kinds):
            return check(candidate)
    return _is_year(candidate)


def is_duration(candidate: Candidate) -> bool:
    words = candidate.words
    if (
        _is_glued(candidate)
        or candidate.before in _HABITS
        or candidate.after in ("ago", "old", "older", "younger")
    ):
        return False
    if candidate.after == "-" or words[:2] == ["all", "days"]:
        return False
    if words[0] in ("a", "an") and len(words) == 2:
        # "Twice a day" is a rate, and "a second opinion" no time at all.
        cued = candidate.alone or candidate.before in (
            "for",
            "in",
            "within",
            "after",
            "took",
            "takes",
            "take",
        )
        return (cued or candidate.before in ("spent", "been", "lasted", "lasts")) and (
            words[1] != "second" or candidate.ends_cleanly
        )
    return True


def _is_glued(candidate: Candidate) -> bool:
    """Whether it is part of an identifier, a path, an address or a price."""
    start, end = candidate.span
    text = candidate.text
    lead = text[max(start - 2, 0) : start]
    dotted = len(lead) == 2 and lead[0].isalnum() and lead[1] == "." and not text[start].isupper()
    return dotted or bool(_GLUED_BEFORE.search(lead) or _GLUED_AFTER.match(text, end))


def _is_sure(token: Token) -> bool:
    if token.word in _ALSO_WORDS or token.word in ("second", "quarter"):
        return False
    return token.word in _SURE_WORDS or not _SURE_KINDS.isdisjoint(token.tags)


def _counts_from_elsewhere(candidate: Candidate) -> bool:
    """Whether it counts from something other than now, as "my last year at school" does."""
    words, before, after = candidate.words, candidate.before, candidate.after
    counted = "UNIT" in candidate.tokens[-1].tags or words[-1] in ("night", "weekend", "quarter")
    if not counted:
        return (
            words[-1] == "back" and after in ("to", "and", "in", "into", "from") and not candidate.has("FEW")
        )
    if words[0] in ("last", "next", "previous") and (before in _OWNERS or (before, after) == ("the", "of")):
        return True
    if words[0] == "previous" and before == "the":
        return True
    if words[:2] in (["the", "last"], ["the", "next"], ["the", "previous"]):
        spanning = (
            before in ("in", "over", "for", "during", "within", "throughout", "from") or candidate.alone
        )
        return after in ("of", "before") or (len(words) == 3 and not spanning) or words[-1] == "second"
    if words[0] in ("in", "within"):
        return after in ("of", "after", "before", "-") or words[-1] == "second" or _tells_of_past(candidate)
    return False


def _tells_of_past(candidate: Candidate) -> bool:
    """ "I built it in two days" says how long, not when."""
    for token in reversed(candidate.row[max(candidate.first - 8, 0) : candidate.first]):
        if token.word in _FUTURE_WORDS or token.word in ".!?;\n":
            return False
        if token.word in _PAST_VERBS or (token.word.endswith("ed") and not token.word.endswith("eed")):
            place = candidate.row.index(token, max(candidate.first - 8, 0))
            return not (place and candidate.row[place - 1].word in _FUTURE_WORDS | {"getting", "get"})
    return False


def _is_month_or_weekday(candidate: Candidate) -> bool:
    """For names that are also verbs or people."""
    names = [
        place for place in range(candidate.first, candidate.end) if candidate.row[place].word in _ALSO_WORDS
    ]
    last = names[-1]
    numbered = candidate.has(
        "NUMBER", "ORDINAL", "DASHED", "SMALL", "TENS", "SHORTYEAR", "DATE", "PAIR", "CLOCK"
    )
    if candidate.row[last].word in _ALSO_VERBS and not candidate.capitalised(last):
        if candidate.words[0] in ("this", "last", "the") and candidate.after in (
            "or",
            "on",
            "in",
            "with",
            "at",
        ):
            return False
        if last == candidate.end - 1 and not candidate.ends_cleanly:
            return False
    if numbered or len(names) > 1:
        return candidate.words[-1] != "one" or candidate.ends_cleanly
    surname = candidate.capitalised(candidate.end) and candidate.after not in _FOLLOWERS
    if "WEEKDAY" in candidate.row[last].tags:
        return candidate.cued(_CUES - {"in", "from", "by"}) and not surname
    named = candidate.after == "'s" or (surname and candidate.before != "in")
    return (candidate.cued(_CUES - {"on"}) or candidate.before == "of") and not named


def _is_season(candidate: Candidate) -> bool:
    if candidate.has("YEAR", "SHORTYEAR"):
        return True
    if candidate.capitalised(candidate.end) and candidate.after not in _FOLLOWERS:
        return False
    if candidate.cued(_MODIFIERS) and candidate.words[0] != "the":
        return True
    cued = candidate.cued(_CUES - {"on"} | {"over"})
    return cued and candidate.ends_cleanly and candidate.after != "of"


def _is_holiday(candidate: Candidate) -> bool:
    return candidate.has("YEAR") or candidate.cued(_MODIFIERS | _BOUNDS | {"on"}) or candidate.ends_cleanly


def _is_numeric_date(candidate: Candidate) -> bool:
    date = next(token.word for token in candidate.tokens if "DATE" in token.tags)
    # 2024.1.15 is also how releases are numbered, and 10-12-14 a row of sizes.
    doubtful = (date[4:5] == "." and date[:4].isdigit()) or re.fullmatch(r"\d\d?-\d\d?-\d\d", date)
    return not doubtful or candidate.cued(_BOUNDS | {"on", "by", "due", "dated"})


def _is_month_and_day(candidate: Candidate) -> bool:
    pairs = [token.word for token in candidate.tokens if "PAIR" in token.tags]
    if candidate.has("YEAR", "CLOCK", "MERIDIEM"):
        return True
    if all(re.fullmatch(r"1/[2-8]|2/[35]|3/[458]|4/5|[57]/8|24/7", pair) for pair in pairs):
        return candidate.before == "on" and candidate.after != "of" and pairs != ["24/7"]
    return (
        candidate.cued(_BOUNDS | {"on", "by", "due", "from", "between", "starting"})
        and candidate.after != "of"
    )


def _is_decade(candidate: Candidate) -> bool:
    if any(len(token.word) > 4 and token.word[0].isdigit() for token in candidate.tokens):
        return candidate.after != "of"
    # "In her 30s" is an age, and "after 30s" a timeout.
    marked = "the" in candidate.words or candidate.before == "the" or candidate.words[-1].startswith("'")
    return marked and candidate.before not in _OWNERS


def _is_quarter(candidate: Candidate) -> bool:
    if candidate.has("YEAR", "SHORTYEAR"):
        return True
    # Games have quarters too, and questionnaires a Q3.
    return candidate.has("STEP") or (candidate.has("QUARTER") and candidate.cued(_CUES - {"on"} | {"for"}))


def _is_day_of_month(candidate: Candidate) -> bool:
    if candidate.has("YEAR"):
        return _is_year(candidate)
    last = candidate.tokens[-1]
    dated = last.word[0].isdigit() or last.word not in ("first", "second", "third", "fourth", "fifth")
    cued = candidate.cued(_BOUNDS | {"on", "by", "for", "from", "between"})
    return dated and cued and candidate.ends_cleanly and candidate.after not in ("of", "-")


def _is_year(candidate: Candidate) -> bool:
    if not HOLIDAY_WORDS.isdisjoint(candidate.words):
        return _is_holiday(candidate)
    for place, word in enumerate(candidate.words, candidate.first):
        if word in ("ad", "ce"):
            return candidate.capitalised(place)
    if candidate.has("SHORTYEAR"):
        return candidate.cued(_CUES | {"of"})
    numbers = [int(digits) for word in candidate.words for digits in re.findall(r"\d{4}", word)]
    modern = all(1900 <= number < 2100 for number in numbers)
    like_amounts = all(number % 100 == 0 or number in (1024, 1080, 1280, 1440, 2048) for number in numbers)
    plural = candidate.after.endswith("s") and not (
        candidate.ends_cleanly or candidate.capitalised(candidate.end)
    )
    if numbers and candidate.cued(_YEAR_CUES):
        return not plural or (modern and not like_amounts and candidate.before == "in")
    if not numbers:
        return candidate.cued(_YEAR_CUES | {"from", "between"}) and not plural
    if plural or like_amounts:
        return False
    if len(numbers) > 1 or candidate.has("YEARMONTH", "YEARS"):
        return modern or candidate.cued(_CUES)
    as_of = (
        candidate.before == "of" and candidate.first > 1 and candidate.row[candidate.first - 2].word == "as"
    )
    return modern and (as_of or candidate.cued(_CUES - {"on"}))


_CHECKS: list[tuple[tuple[str, ...], Callable[[Candidate], bool]]] = [
    (("MONTH", "WEEKDAY"), _is_month_or_weekday),
    (("SEASON",), _is_season),
    (("DATE",), _is_numeric_date),
    (("PAIR",), _is_month_and_day),
    (("DECADE",), _is_decade),
    (("QUARTER", "HALF", "quarter"), _is_quarter),
    (("ORDINAL",), _is_day_of_month),
]
