"""Whether a reading is only a piece of a longer time, or takes in a word that belongs to the sentence.

"March" in "the penultimate day of March" parses, but is not what was said, and silence is the better answer.
The patterns below match an outline of the reading, between < and >, among its neighbours. In an outline,
each word of time is replaced by its class, and END stands where a sentence stops.
"""

import re

from hitherto.text.times import cues
from hitherto.text.times.candidate import Candidate

_NEIGHBOURS = 8

# The class of each kind of token, or of a single word. The first that fits is taken.
_CLASSES = {
    tag: name
    for name, tags in {
        "END": ". ! ? ; \n",
        "YEAR": "YEAR YEARS SHORTYEAR YEARMONTH",
        "NTH": "ORDINAL",
        "NUM": "NUMBER SMALL TENS DASHED FEW",
        "UNIT": "UNIT CALENDAR WEEKDAYS weekend weekends",
        "MONTH": "MONTH",
        "WEEKDAY": "WEEKDAY",
        "SEASON": "SEASON QUARTER HALF",
        "DAY": "AWAY",
        "PART": "PART",
        "ZONE": "ZONE",
        "TO": "to until till til through thru ~",
    }.items()
    for tag in tags.split(" ")
}
_PRECEDENCE = list(_CLASSES)

_STEP = "(last|next|this|previous|past|coming|following|prior|current)"
_NAMED = "(YEAR|MONTH|WEEKDAY|SEASON|DAY)"
_OTHER_YEAR = "(fiscal|financial|tax|school|academic|fy)"
_ONE_END = f"( the| {_STEP}| {_NAMED}| NUM| NTH| PART| UNIT| WEEKDAY ,| [0-9][0-9./-]+)+"
# What follows a number that counts nothing, and so belongs to the time.
_NO_NOUN = r"(END|TO|YEAR|at|and|or|in|on|with|if|when|because|i|we|[,)-]|[0-9:]+)"

# Each pattern ends where the reading starts, or inside it.
_LEFT_UNREAD = (
    # "two Fridays after Easter", "3 business days from Monday", "a week on Friday"
    "(UNIT|UNIT or NUM|WEEKDAY|night|eve) < (before|after|prior|earlier than|later than)",
    "UNIT (from|out from|containing|following|preceding|ahead of|ending|ending on) <",
    "UNIT ended < (MONTH|NUM)",
    "(a UNIT on|UNIT (later|earlier)( on)?) < WEEKDAY >",
    # "the turn of the century", "week 2 of March", "the first two full weeks in May"
    "(UNIT|UNIT NUM|WEEKDAY|NTH|PART|last|half|part|rest|remainder|turn|close|eve) of( the)? <",
    "(NTH|last|final|penultimate)( NUM)?( full| business| working)? (UNIT|WEEKDAY|half) in <",
    # "the second last Friday of May", "the first and second week of May"
    r"(NTH|next)( -)?( TO)?( -)? <( the)? last \S+ (of|in)",
    "NTH( UNIT)? (and|or|TO)( the)? <( the)? NTH (UNIT|WEEKDAY)",
    # "not before 2020", "at most 3 days ago", "before or on Monday"
    "(no|not) < (before|after|more|less|TO)",
    "(since|TO) < (before|after)",
    "((more|less|fewer) than|at least|at most|within|up TO) < (NUM|a|an)",
    "(before|after) or (on|in) <",
    # "on 31 April", "on 5 next month", "the 12th, Friday"
    "((NUM|NTH)( of| ,| -| /)?|WEEKDAY NUM in) < MONTH( YEAR)? >",
    "(on|the) (NUM|NTH)( of)? < (last|next|this) UNIT >",
    "(YEAR|NTH) , < WEEKDAY >",
    # "ten past 3pm tomorrow", "3 days 1 year and 2 months ago"
    "NUM UNIT( ,| and)? < NUM UNIT( ,| and)? NUM UNIT",
    r"(NUM|UNIT) (past|after|before) < \S+ (am|pm)",
    # The end of a range: "from the start to the end of May", "between 2 and 3 years ago"
    f"(from|between){_ONE_END} (< TO|(TO|-)( the)? <)",
    f"between{_ONE_END} and( the)? <",
    "(NTH|PART|MONTH|YEAR|NUM UNIT|the UNIT) TO < (NUM |NTH |the NTH )?(MONTH|YEAR)",
    # Another calendar: "fiscal year 2021", "Orthodox Easter"
    f"{_OTHER_YEAR} <( UNIT)? (YEAR|SEASON|NTH UNIT)",
    "(chinese|lunar|jewish|islamic|persian|orthodox|canadian) < (new|easter|christmas|thanksgiving)",
    # Counted from something else: "the same period last year", "the following March", "next next week"
    f"same (UNIT|period|time)( of)? < {_STEP}",
    "(following|same|preceding) < (MONTH|SEASON)",
    f"({_STEP}|that|same) UNIT( on)? < (WEEKDAY|the NTH)",
    "(next < next|last < last|the < (next|previous) (WEEKDAY|MONTH|SEASON))",
    # "my last Friday at work", "the 3 past weeks"
    "(my|your|his|our|their) < (last|next) WEEKDAY",
    "NUM < (past|previous) UNIT",
    # Two times, and no range: "I moved it from Monday to Friday"
    "(rescheduled|postponed|pushed|switched|changed|moved (it|the))( [a-z]+){0,3} < from [^>]* TO",
    # A habit or a rate: "every other Friday", "every Monday and Friday", "8 rounds in 4 weeks"
    "(every|each)( other| single| NTH| WEEKDAY( ,)?( and| or)?)+ < WEEKDAY",
    "NUM (?!UNIT)[a-z]+s < in (a|an|NUM) UNIT >",
)
# Each pattern starts where the reading ends, or inside it.
_RIGHT_UNREAD = (
    # "winter 2020-21", "this week last year", "a year ago tomorrow", "Friday week"
    f">( /| ')? ({_NAMED}|fy|fiscal|(last|next) UNIT)",
    f"ago > {_STEP} {_NAMED}",
    "> - (YEAR|MONTH|SEASON)",
    f"WEEKDAY > (UNIT|next|last|coming) {_NO_NOUN}",
    # "Friday in the next week", "last year, same month", "today + 3 days"
    f"WEEKDAY > (in|,) the {_STEP} UNIT",
    ">( ,)? (same UNIT|the same UNIT|this time) END",
    "> ([+]|plus|minus) NUM UNIT",
    # "June 6 (2019)", "June back in 2019"
    "<( the)?( MONTH| WEEKDAY| SEASON| NUM| NTH| of)+ >( END|( [,(]| back| in| during){1,3}) YEAR",
    # "March 2nd week", "next month's first week", "last year's end"
    "NTH > (UNIT|half)",
    f"(UNIT|MONTH|YEAR) >( 's)? ((NTH|last) (UNIT|half)|PART {_NO_NOUN})",
    # "the past week and a half", "two years ago or more", "the next 3 days after Christmas"
    f"> (and a half|or (more|less|above|below|longer) {_NO_NOUN})",
    "(next|within) (NUM|a) UNIT > (after|from|following)",
    # "February 30", "Q3'21", "May 3, 21", "next month the 5th"
    f">( [-/']| the)? (NUM|NTH) {_NO_NOUN}",
    "MONTH (NUM|NTH) > , (NUM END|YEAR)",
    # "March of that year", "last week of school", "the Friday before the wedding"
    f"> of( the| that| each| every)?( same| {_STEP})? (UNIT|NUM|NTH|{_NAMED}|{_OTHER_YEAR})",
    "> in (that|the same|the following|the previous) UNIT",
    "<( the)? (last|next|final)( NUM)? (UNIT|WEEKDAY) > of",
    "(the < WEEKDAY|< the (SEASON|UNIT)) > (before|after)",
    # The start of a range: "from 2014 to 18", "from May 2021 to March 2021"
    f">( up)? TO( the)? (YEAR|MONTH|now|new UNIT|(NUM|NTH) {_NO_NOUN})",
    "between <[^>]* > (and|TO|-)",
    # A list that shares its month or its year: "March or April 2021", "the 3rd or 4th of May"
    "<( the)?( MONTH| WEEKDAY| SEASON| NUM| NTH)+ >"
    "( (,|and|or|&|, and)( the)?( MONTH| WEEKDAY| SEASON| NUM| NTH){1,2})+( ,| of)? (YEAR|(last|next) UNIT)",
    "< the NTH > (and|or|&)( the)? NTH( of)? MONTH",
    # "the 2021 tax year", "3pm UTC+2"
    f"YEAR > {_OTHER_YEAR} UNIT",
    "ZONE > [+-] (NUM|[0-9:]+)",
)
_UNREAD = re.compile(f" (?:{'|'.join(_LEFT_UNREAD + _RIGHT_UNREAD)})(?= )")
_JOINERS = frozenset({"of", "to", "until", "till", "through", "-", "/", "~"})
_OPEN_ENDS = frozenset({"later", "after", "before", "earlier", "beyond"})


def is_fragment(candidate: Candidate, last_fragment_end: int | None) -> bool:
    """`last_fragment_end` is where the last fragment in the row ended: what joins on to one is another."""
    joined_at = candidate.first - (candidate.before in _JOINERS)
    joined = last_fragment_end in (joined_at, candidate.first) and "since" not in candidate.words
    return joined or bool(_UNREAD.search(_outline(candidate)))


def overreaches(candidate: Candidate) -> bool:
    """As in "I stopped by yesterday" and "we met in 2019 and later married", where less is the whole time."""
    words = candidate.words
    if candidate.before in cues.VERBS_BEFORE.get(words[0], ()):
        return True
    if words[0] == "beginning" and "of" not in words and "ending" not in words:
        # "Beginning March 29" is a day, and no part of March.
        return True
    if words[0] == "a" and candidate.before in cues.BEFORE_A_RATE:
        # "Twice a week starting Monday" does not end after a week.
        return "starting" in words or "beginning" in words
    return words[-2:-1] == ["and"] and words[-1] in _OPEN_ENDS and candidate.after.isalpha()


def _outline(candidate: Candidate) -> str:
    def classes(first: int, end: int) -> list[str]:
        return [_class_of(candidate, place) for place in range(max(first, 0), min(end, len(candidate.row)))]

    first, end = candidate.first, candidate.end
    lead, trail = classes(first - _NEIGHBOURS, first), classes(end, end + _NEIGHBOURS)
    stop = "END " if end + _NEIGHBOURS >= len(candidate.row) else ""
    return " ".join(["", *lead, "<", *classes(first, end), ">", *trail, stop])


def _class_of(candidate: Candidate, place: int) -> str:
    word, _, _, tags = candidate.row[place]
    inside = candidate.first <= place < candidate.end
    if word in ("<", ">"):
        # The text's own must not pass for the edges of the reading.
        return ","
    if not inside and (word == "fall" or word in cues.ALSO_VERBS) and not candidate.capitalised(place):
        return word
    return _CLASSES[min(known, key=_PRECEDENCE.index)] if (known := tags.keys() & _CLASSES.keys()) else word
