"""The words around a phrase that speak for or against its being a time."""

from hitherto.text.times.words import listed

BOUNDS = listed("since until till til before after during through thru")
MODIFIERS = listed("last next this past coming early mid late beginning start end middle rest")
CUES = BOUNDS | MODIFIERS | listed("in on by from between around circa starting due pre post prior")
YEAR_CUES = BOUNDS | listed("in circa early mid late pre post prior beginning start end middle onwards")
# Words that follow a date, where a noun would show that the number counts it or the name describes it.
FOLLOWERS = listed(
    """a about after again an and are as at because before but by did do does for from had has have he her his
    how i if in instead is it its my of on onward onwards or our right she so that the their then there they
    this though to too until us was we were what when where which while who will with you your"""
)
LABELS = listed(
    """version v ver release build ticket issue bug pr port room flight order invoice model number no id code
    error page line row step chapter section rfc iso windows office pin apartment apt suite ext score scored
    rated"""
)
MEASURES = listed(
    """% percent k m ms px x kb mb gb tb kg g lb lbs km mi cm mm ft ml oz cup cups tsp tbsp inch inches rpm hz
    mhz usd eur gbp dollars euros pounds bucks yen people feet miles calories kcal times words steps points"""
)
HABITS = listed("every each per")
OWNERS = listed("my your his her its our their 's")
ALSO_WORDS = listed("may march mar apr april june jun august jan dec sep oct aug sat sun wed mon")
ALSO_VERBS = listed("may march mar sat sun wed")
PAST_VERBS = listed(
    """was were been haven hasn had did done made ran built wrote written read got went gone seen saw lost won
    spent took slept"""
)
FUTURE_WORDS = listed("will ll going gonna due starts starting begins leave leaves leaving back remind see")
BEFORE_A_PASSIVE = listed("be is am are m re 's get getting")
# Tokens that say "time" wherever they stand.
SURE_KINDS = frozenset(
    {"MONTH", "WEEKDAY", "WEEKDAYS", "SEASONS", "AWAY", "UNIT", "CALENDAR", "STAMP", "DAYPART"}
)
SURE_WORDS = listed("weekend weekends nights nite ytd bc bce")

# What comes before the verb in "batteries can last three hours".
BEFORE_A_VERB = listed(
    "to can will would should may might could usually typically often only they that which"
)
# What comes before "a week" when it is a length, and not a rate as in "twice a week".
BEFORE_A_LENGTH = listed("for in within after take takes took spend spent been last lasts lasted wait waited")
SPANNING = listed("in over for during within throughout from")
# What shows that a weekday is not the nearest one: "on a Sunday", "the following Monday".
BEFORE_SOME_WEEKDAY = listed("a any one following same first second third fourth fifth 1st 2nd 3rd 4th 5th")
# Verbs that take a word of time for their own: "stopped by yesterday" sets no deadline.
VERBS_BEFORE = {
    "by": listed("stop stopped drop dropped dropping came come swing swung passed inspired"),
    "through": listed("go goes going went gone been came got get lived"),
    "after": listed("look looks looked looking named"),
}
# What comes before "her" when she owns the year in "her last year", and is not just seen then.
BEFORE_AN_OWNER = listed("in during on of is was since until spent")
BEFORE_A_RATE = listed("once twice times days hours minutes")
