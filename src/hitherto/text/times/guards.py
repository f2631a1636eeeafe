"""Whether words that parse as a time are meant as one, judged by what stands around them.

"May", "2048", "1/2" and "the 3rd" all parse. Each counts only beside a word that makes it a time.
"""

import re
from collections.abc import Callable
from itertools import pairwise

from hitherto.model.instant import Precision
from hitherto.text.times import cues
from hitherto.text.times.candidate import Candidate
from hitherto.text.times.holidays import HOLIDAY_WORDS
from hitherto.text.times.tokens import Token
from hitherto.text.times.words import UNIT_WORDS


def is_time(candidate: Candidate) -> bool:
    if candidate.glued or candidate.before in cues.HABITS:
        return False
    if _counts_from_elsewhere(candidate) or _tells_how_long(candidate) or _describes_a_thing(candidate):
        return False
    if any(
        word == "week" and after.isdigit() and len(after) < 3 for word, after in pairwise(candidate.words)
    ):
        # "Week 3" is more often of a course or a plan than of the year.
        return candidate.has("YEAR", "STEP")
    if any(_is_sure(token) for token in candidate.tokens):
        return True
    if candidate.before in cues.LABELS or (
        candidate.after in cues.MEASURES and candidate.words[-1][-1].isdigit()
    ):
        return False
    for kinds, check in _CHECKS:
        if candidate.has(*kinds):
            return check(candidate)
    return _is_year(candidate)


def is_duration(candidate: Candidate) -> bool:
    words = candidate.words
    if (
        candidate.glued
        or candidate.before in cues.HABITS
        or candidate.after in ("ago", "old", "older", "younger")
    ):
        return False
    if candidate.after == "-" or words[:2] == ["all", "days"]:
        return False
    if words[0] in ("a", "an") and len(words) == 2:
        # "Twice a day" is a rate, and "a second opinion" no time at all.
        cued = candidate.alone or candidate.before in cues.BEFORE_A_LENGTH
        return cued and (words[1] != "second" or candidate.ends_cleanly)
    return True


def _is_sure(token: Token) -> bool:
    if token.word in cues.ALSO_WORDS or token.word in ("second", "quarter"):
        return False
    return token.word in cues.SURE_WORDS or not cues.SURE_KINDS.isdisjoint(token.tags)


def _counts_from_elsewhere(candidate: Candidate) -> bool:
    """Whether it counts from something other than now, as "my last year at school" does."""
    words, before, after = candidate.words, candidate.before, candidate.after
    if words[-1] == "back":
        # "It is two hours back to town."
        return after in ("to", "into", "from")
    if before in cues.BEFORE_SOME_WEEKDAY and "WEEKDAY" in candidate.tokens[0].tags:
        return True
    if "UNIT" not in candidate.tokens[-1].tags and words[-1] not in ("night", "weekend", "quarter"):
        return False
    if words[0] in ("last", "next", "previous"):
        return _is_owned(candidate) or (before == "the" and (after == "of" or words[0] == "previous"))
    if words[0] == "the" and words[1] in ("last", "next", "previous"):
        # In a story, "the next day" follows the day just told of.
        spanning = candidate.alone or before in cues.SPANNING
        return after in ("of", "before") or (len(words) == 3 and not spanning) or words[-1] == "second"
    return words[0] in ("in", "within") and after in ("of", "after", "before", "ago", "back", "-")


def _is_owned(candidate: Candidate) -> bool:
    """Unlike "I saw her last week" and "it's next week"."""
    earlier = candidate.second_before
    if candidate.before == "her":
        return earlier in cues.BEFORE_AN_OWNER or not earlier.isalpha()
    return candidate.before in cues.OWNERS and (candidate.before != "'s" or earlier not in ("it", "that"))


def _tells_how_long(candidate: Candidate) -> bool:
    """Whether it is a length and no time, as in "I built it in two days" or "they last three hours"."""
    words = candidate.words
    unit = UNIT_WORDS.get(words[-4] if words[-3:] == ["and", "a", "half"] else words[-1])
    if unit is None or len(words) < 3:
        return False
    if words[0] == "last":
        return candidate.before in cues.BEFORE_A_VERB or words[1] in ("a", "an", "about", "around", "over")
    if words[0] not in ("in", "within") or "next" in words:
        return False
    tense = _tense(candidate)
    # Recipes and race results are full of "in 20 minutes".
    doubtful = unit.precision == Precision.EXACT or words[1] in ("under", "less")
    return tense == "past" or (doubtful and tense != "future" and not candidate.alone)


def _tense(candidate: Candidate) -> str | None:
    """What the nearest telling word of the sentence so far says, if there is one."""
    earlier = [token.word for token in candidate.row[max(candidate.first - 9, 0) : candidate.first]]
    for previous, word in reversed(list(pairwise(["", *earlier]))):
        if word in (".", "!", "?", ";", "\n"):
            break
        if word in cues.FUTURE_WORDS:
            return "future"
        if word in cues.PAST_VERBS or (word.endswith("ed") and not word.endswith("eed")):
            # "It is scheduled" and "we're getting married" are not past.
            return None if previous in cues.BEFORE_A_PASSIVE else "past"
    return None


def _describes_a_thing(candidate: Candidate) -> bool:
    """As in "the Good Friday Agreement" and "a 1970s radio"."""
    last = candidate.tokens[-1]
    if "DECADE" in last.tags or last.word == "century":
        return candidate.before in cues.OWNERS or candidate.before in ("a", "an")
    if candidate.words == ["weekend"]:
        return not candidate.ends_cleanly
    if "WEEKDAY" not in last.tags and last.word not in ("weekend", "day", "eve"):
        return False
    return candidate.before_a_name and len(candidate.words) == 2 and not candidate.cued(cues.CUES)


def _is_month_or_weekday(candidate: Candidate) -> bool:
    """For names that are also verbs or people."""
    names = [
        place
        for place in range(candidate.first, candidate.end)
        if candidate.row[place].word in cues.ALSO_WORDS
    ]
    last = names[-1]
    numbered = candidate.has(
        "NUMBER", "ORDINAL", "DASHED", "SMALL", "TENS", "SHORTYEAR", "DATE", "PAIR", "CLOCK"
    )
    if candidate.row[last].word in cues.ALSO_VERBS and not candidate.capitalised(last):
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
        return True
    surname = candidate.before_a_name
    if "WEEKDAY" in candidate.row[last].tags:
        return candidate.cued(cues.CUES - {"in", "from", "by"}) and not surname
    named = candidate.after == "'s" or (surname and candidate.before != "in")
    return (candidate.cued(cues.CUES - {"on"}) or candidate.before == "of") and not named


def _is_season(candidate: Candidate) -> bool:
    if candidate.has("YEAR", "SHORTYEAR"):
        # "The 1952 Winter Olympics" is a name.
        return not (candidate.before_a_name and "SEASON" in candidate.tokens[-1].tags)
    if candidate.before_a_name:
        return False
    if candidate.cued(cues.MODIFIERS) and candidate.words[0] != "the":
        return True
    cued = candidate.cued(cues.CUES - {"on"} | {"over"})
    return cued and candidate.ends_cleanly and candidate.after != "of"


def _is_holiday(candidate: Candidate) -> bool:
    return (
        candidate.has("YEAR")
        or candidate.cued(cues.MODIFIERS | cues.BOUNDS | {"on", "around", "over"})
        or candidate.ends_cleanly
    )


def _is_numeric_date(candidate: Candidate) -> bool:
    date = next(token.word for token in candidate.tokens if "DATE" in token.tags)
    # 2024.1.15 is also how releases are numbered, and 10-12-14 a row of sizes.
    doubtful = (date[4:5] == "." and date[:4].isdigit()) or re.fullmatch(r"\d\d?-\d\d?-\d\d", date)
    return not doubtful or candidate.cued(cues.BOUNDS | {"on", "by", "due", "dated"})


def _is_month_and_day(candidate: Candidate) -> bool:
    pairs = [token.word for token in candidate.tokens if "PAIR" in token.tags]
    if candidate.has("YEAR", "CLOCK", "MERIDIEM"):
        return True
    if all(re.fullmatch(r"1/[2-8]|2/[35]|3/[458]|4/5|[57]/8|24/7", pair) for pair in pairs):
        return candidate.before == "on" and candidate.after != "of" and pairs != ["24/7"]
    return (
        candidate.cued(cues.BOUNDS | {"on", "by", "due", "from", "between", "starting"})
        and candidate.after != "of"
    )


def _is_decade(candidate: Candidate) -> bool:
    if any(len(token.word) > 4 and token.word[0].isdigit() for token in candidate.tokens):
        return candidate.after != "of"
    if candidate.after in ("fahrenheit", "celsius", "degrees", "f", "°"):
        return False
    # "In her 30s" is an age, and "after 30s" a timeout.
    return "the" in candidate.words or candidate.before == "the" or candidate.words[-1].startswith("'")


def _is_quarter(candidate: Candidate) -> bool:
    if candidate.has("YEAR", "SHORTYEAR"):
        return True
    # Games have quarters too, and questionnaires a Q3.
    return candidate.has("STEP") or (
        candidate.has("QUARTER") and candidate.cued(cues.CUES - {"on"} | {"for"})
    )


def _is_day_of_month(candidate: Candidate) -> bool:
    if candidate.has("YEAR"):
        return _is_year(candidate)
    last = candidate.tokens[-1]
    dated = last.word[0].isdigit() or last.word.endswith(("teenth", "tieth")) or candidate.has("TENS")
    cued = candidate.cued(cues.BOUNDS | {"on", "by", "for", "from", "between"})
    return dated and cued and candidate.ends_cleanly and candidate.after not in ("of", "-")


def _is_year(candidate: Candidate) -> bool:
    if not HOLIDAY_WORDS.isdisjoint(candidate.words):
        return _is_holiday(candidate)
    for place, word in enumerate(candidate.words, candidate.first):
        if word in ("ad", "ce"):
            return candidate.capitalised(place)
    if candidate.has("SHORTYEAR"):
        return candidate.cued(cues.CUES | {"of"})
    numbers = [int(digits) for word in candidate.words for digits in re.findall(r"\d{4}", word)]
    modern = all(1900 <= number < 2100 for number in numbers)
    like_amounts = all(number % 100 == 0 or number in (1024, 1080, 1280, 1440, 2048) for number in numbers)
    plural = candidate.after.endswith("s") and not (
        candidate.ends_cleanly or candidate.capitalised(candidate.end)
    )
    if numbers and candidate.cued(cues.YEAR_CUES):
        return not plural or (modern and not like_amounts and candidate.before == "in")
    if not numbers:
        return candidate.cued(cues.YEAR_CUES | {"from", "between"}) and not plural
    if plural or like_amounts:
        return False
    if len(numbers) > 1 or candidate.has("YEARMONTH", "YEARS"):
        return modern or candidate.cued(cues.CUES)
    as_of = (candidate.second_before, candidate.before) == ("as", "of")
    return modern and (as_of or candidate.cued(cues.CUES - {"on"}))


_CHECKS: list[tuple[tuple[str, ...], Callable[[Candidate], bool]]] = [
    (("MONTH", "WEEKDAY"), _is_month_or_weekday),
    (("SEASON",), _is_season),
    (("DATE",), _is_numeric_date),
    (("PAIR",), _is_month_and_day),
    (("DECADE",), _is_decade),
    (("QUARTER", "HALF", "quarter"), _is_quarter),
    (("ORDINAL",), _is_day_of_month),
]
