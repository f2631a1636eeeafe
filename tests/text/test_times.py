from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hitherto.errors import InvalidInput
from hitherto.model.instant import Instant, Precision, period_around
from hitherto.text.times import find_durations, find_times

# A Wednesday.
NOW = Instant.parse("2023-05-17T10:00Z")
TOKYO = 9 * 3600


def rows(table):
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]


def read(text, now=NOW, **options):
    found = find_times(text, now=Instant.parse(now), **options)
    return ", ".join(f"{phrase.start or ''}..{phrase.until or ''}" for phrase in found)


def only(text, now=NOW, **options):
    (phrase,) = find_times(text, now=Instant.parse(now), **options)
    return phrase


RELATIVE = """
    I sold it yesterday                  | 2023-05-16..2023-05-17
    yesterday's meeting                  | 2023-05-16..2023-05-17
    the day before yesterday             | 2023-05-15..2023-05-16
    I slept badly last night             | 2023-05-16..2023-05-17
    this morning                         | 2023-05-17..2023-05-18
    four weeks ago                       | 2023-04-19..2023-04-20
    a couple of days back                | 2023-05-15..2023-05-16
    a year and a half ago                | 2021-11-17..2021-11-18
    2-3 years ago                        | 2020-11-17..2020-11-18
    1 month and 3 days ago               | 2023-04-14..2023-04-15
    I stayed 3 days two weeks ago        | 2023-05-03..2023-05-04
    the race I took part in a week ago   | 2023-05-10..2023-05-11
    I'm moving in two weeks              | 2023-05-31..2023-06-01
    we're getting married in a year      | 2024-05-17..2024-05-18
    in four business days                | 2023-05-23..2023-05-24
    last Saturday                        | 2023-05-13..2023-05-14
    last Wednesday                       | 2023-05-10..2023-05-11
    next Friday                          | 2023-05-26..2023-05-27
    this coming Friday                   | 2023-05-19..2023-05-20
    Friday last week                     | 2023-05-12..2023-05-13
    two Fridays ago                      | 2023-05-05..2023-05-06
    a week from Friday                   | 2023-05-26..2023-05-27
    a year ago today                     | 2022-05-17..2022-05-18
    two years ago this month             | 2021-05..2021-06
    less than two weeks ago              | 2023-05-03..2023-05-18
    more than two weeks ago              | ..2023-05-04
    the last two summers                 | 2021-06..2022-09
    first Monday next month              | 2023-06-05..2023-06-06
    earlier last week                    | 2023-05-08..2023-05-11
    last week                            | 2023-05-08..2023-05-15
    last weekend                         | 2023-05-13..2023-05-15
    over the weekend                     | 2023-05-13..2023-05-15
    last month                           | 2023-04..2023-05
    last quarter                         | 2023-01..2023-04
    the year before last                 | 2021..2022
    the week after next                  | 2023-05-29..2023-06-05
    last May                             | 2022-05..2022-06
    last summer                          | 2022-06..2022-09
    last winter                          | 2022-12..2023-03
    the summer before last               | 2021-06..2021-09
    three summers ago                    | 2020-06..2020-09
    this time last year                  | 2022-05-17..2022-05-18
    in the past three months             | 2023-02-17..2023-05-18
    over the last week                   | 2023-05-10..2023-05-18
    the next 3 days                      | 2023-05-18..2023-05-21
    earlier this year                    | 2023-01-01..2023-05-18
    the rest of the month                | 2023-05-17..2023-06-01
"""
NAMED = """
    in March                             | 2023-03..2023-04
    in may i moved                       | 2023-05..2023-06
    in March and April                   | 2023-03..2023-04, 2023-04..2023-05
    on 8 May, 2021                       | 2021-05-08..2021-05-09
    Sept. 3rd, '99                       | 1999-09-03..1999-09-04
    the twenty-first of June             | 2022-06-21..2022-06-22
    Friday the 13th of January           | 2023-01-13..2023-01-14
    they came on the 11th.               | 2023-05-11..2023-05-12
    the 20th of last month               | 2023-04-20..2023-04-21
    Feb 29                               | 2020-02-29..2020-03-01
    2021-03-04                           | 2021-03-04..2021-03-05
    3/4/2021                             | 2021-03-04..2021-03-05
    13/4/2021                            | 2021-04-13..2021-04-14
    3.4.2021                             | 2021-04-03..2021-04-04
    bought on 2/5, I think               | 2023-02-05..2023-02-06
    Where did she work in 1913?          | 1913..1914
    in 1913 Einstein moved               | 1913..1914
    in 2019 and 2021                     | 2019..2020, 2021..2022
    as of 2020                           | 2020..2021
    in nineteen eighty-four              | 1984..1985
    he died in 44 BC                     | -0043..-0042
    15 March 44 B.C.                     | -0043-03-15..-0043-03-16
    built in AD 80                       | 0080..0081
    in the 90s                           | 1990..2000
    in the early 1990s                   | 1990..1993
    in the 1800s                         | 1800..1900
    in the 19th century                  | 1800..1900
    Q3 2022                              | 2022-07..2022-10
    H1 last year                         | 2022-01..2022-07
    the second half of last year         | 2022-07..2023-01
    the summer of '69                    | 1969-06..1969-09
    mid-February                         | 2023-02-10..2023-02-21
    late last year                       | 2022-09..2023-01
    the first Friday of July 2022        | 2022-07-01..2022-07-02
    the last day of February 2020        | 2020-02-29..2020-03-01
    the week of March 22nd               | 2023-03-20..2023-03-27
    on Valentine’s Day                   | 2023-02-14..2023-02-15
    Easter 2019                          | 2019-04-21..2019-04-22
    Easter 1981                          | 1981-04-19..1981-04-20
    Good Friday 2024                     | 2024-03-29..2024-03-30
    over Thanksgiving weekend            | 2022-11-24..2022-11-28
    Memorial Day weekend 2021            | 2021-05-29..2021-06-01
    two days before Christmas            | 2022-12-23..2022-12-24
    the week before Christmas            | 2022-12-18..2022-12-25
    the Monday after Easter              | 2023-04-10..2023-04-11
"""
BOUNDED = """
    since 2021                           | 2021..
    from 2020 onwards                    | 2020..
    after March                          | 2023-04..
    before March                         | ..2023-03
    pre-2020                             | ..2020
    until March                          | ..2023-04
    before the end of the month          | ..2023-06
    between March and May 2021           | 2021-03..2021-06
    from November to February            | 2022-11..2023-03
    from 2014 to 2018                    | 2014..2019
    2014–2018                            | 2014..2019
    in 2014-18                           | 2014..2019
    May 3-5, 2022                        | 2022-05-03..2022-05-06
    from February 10th to 12th           | 2023-02-10..2023-02-13
    from 4 to 22 January 1995            | 1995-01-04..1995-01-23
    from the 3rd to the 5th of March     | 2023-03-03..2023-03-06
    between March 3 and 5, 2020          | 2020-03-03..2020-03-06
    1/1/2020-3/1/2020                    | 2020-01-01..2020-03-02
    mid to late March                    | 2023-03-10..2023-04-01
    between Jan 22 and now               | 2023-01-22..2023-05-18
    between 50 and 44 BC                 | -0049..-0042
"""
TIMED = """
    yesterday at 3pm                     | 2023-05-16T15:00:00Z..2023-05-16T15:01:00Z
    last night at 11                     | 2023-05-16T23:00:00Z..2023-05-16T23:01:00Z
    last night at 1                      | 2023-05-17T01:00:00Z..2023-05-17T01:01:00Z
    12:30 a.m. on 3 March                | 2023-03-03T00:30:00Z..2023-03-03T00:31:00Z
    two hours ago                        | 2023-05-17T08:00:00Z..2023-05-17T08:01:00Z
    until noon on Monday                 | ..2023-05-15T12:00:00Z
    2023-05-01T10:00:00+02:00            | 2023-05-01T08:00:00Z..2023-05-01T08:00:01Z
    Wed Oct 26 15:50:06 2016             | 2016-10-26T15:50:06Z..2016-10-26T15:51:06Z
"""
COMPOSED = """
    next Friday, May 19                  | 2023-05-19..2023-05-20
    this Friday the 19th                 | 2023-05-19..2023-05-20
    tomorrow (May 18)                    | 2023-05-18..2023-05-19
    last summer in July                  | 2022-07..2022-08
    Saturday last weekend                | 2023-05-13..2023-05-14
    in June, back in 2019                | 2019-06..2019-07
    Monday of the first week of March    | 2023-02-27..2023-02-28
    the last three days in March         | 2023-03-29..2023-04-01
    the first decade of the 21st century | 2000..2010
    the 4th of July weekend              | 2022-07-02..2022-07-05
    a week ago yesterday                 | 2023-05-09..2023-05-10
    this month last year                 | 2022-05..2022-06
    3 days prior to Christmas            | 2022-12-22..2022-12-23
    the night before Christmas           | 2022-12-24..2022-12-25
    in 2 weeks from Friday               | 2023-06-02..2023-06-03
    at least 3 days before Christmas     | ..2022-12-23
    within 3 days of Christmas           | 2022-12-22..2022-12-29
    no more than 3 days ago              | 2023-05-14..2023-05-18
    I'll go in less than a week          | 2023-05-17..2023-05-25
    not before 2020                      | 2020..
    after the start of 2020              | 2020..
    after 2020 but before 2022           | 2021..2022
    halfway through March                | 2023-03-10..2023-03-21
    classes beginning March 29           | 2023-03-29..2023-03-30
    on Tuesday the seventh               | 2023-03-07..2023-03-08
    on Friday after Christmas            | 2022-12-30..2022-12-31
    next month from 7th to 9th           | 2023-06-07..2023-06-10
    the rest of May                      | 2023-05-17..2023-06-01
    earlier in May                       | 2023-05-01..2023-05-18
    the year ending December 31, 2021    | 2021-01-01..2022-01-01
    from March 3 up until March 9        | 2023-03-03..2023-03-10
    from March 3 for two weeks           | 2023-03-03..2023-03-17
    on the 17th and 18th of April        | 2023-04-17..2023-04-19
    from 3 to 5pm tomorrow               | 2023-05-18..2023-05-19
    tomorrow at 3pm EST                  | 2023-05-18T20:00:00Z..2023-05-18T20:01:00Z
"""
BESIDE_OTHER_WORDS = """
    I stopped by yesterday               | 2023-05-16..2023-05-17
    what I went through last year        | 2022..2023
    we met in 2019 and later married     | 2019..2020
    I saw her last week                  | 2023-05-08..2023-05-15
    it's next week                       | 2023-05-22..2023-05-29
    I came second last week              | 2023-05-08..2023-05-15
    I finished this last week            | 2023-05-08..2023-05-15
    I worked 3 days last week            | 2023-05-08..2023-05-15
    I got the iPhone 13 two weeks ago    | 2023-05-03..2023-05-04
    30 minutes on Tuesday                | 2023-05-16..2023-05-17
    on Saturday 5 friends came           | 2023-05-13..2023-05-14
    I went yesterday to 3 shops          | 2023-05-16..2023-05-17
    twice a week starting next Monday    | 2023-05-22..2023-05-23
    the school year ended last week      | 2023-05-08..2023-05-15
    a party last month on April 20th     | 2023-04-20..2023-04-21
    every Monday and Friday since March  | 2023-03..
"""
FRAGMENTS = """
    two Fridays after Easter | 3 business days from Monday | a week on Friday | the penultimate day of March
    week 2 of March | the second to last week of March | the first and second week of March | not until March
    on 31 April 2021 | on February 30 | on February 29, 2021 | on 3 May 21 | in Q3'21 | on 5 next month
    between 2 and 3 years ago | from the start to the end of March | from May 2021 to March 2021
    from 2014 to 18 | in fiscal year 2021 | the 2020-21 school year | Orthodox Easter 2021 | in winter 2020-21
    the same period last year | the following March | in March of that year | next next week | Friday week
    last week of school | the Friday before the wedding | every other Friday | 8 rounds in 4 weeks
    on March 3 and 7, 2021 | on June 6 (2019) | March 2nd week | two years ago or more | today at 3pm UTC+2
    I moved it from Monday to Friday | in her last year | the 1952 Winter Olympics | today + 3 days
"""
NOT_TIMES = """
    you may go | May I ask? | this may help | these 2 may work | the first may be wrong
    we march on | they march 5 miles | April called me | ask June about it | a variable APR of 20%
    when I last sat down | lying in the sun | prices fall | written in Spring Boot | a summer dress
    version 3.11.2 | I'm on 3.11 | upgrade to 1.2.19 | certifi 2024.7.4 | v2019 | Windows Server 2019
    it costs $2019 | 1999 dollars | from 1000 to 2000 users | in 2000 steps | increase it by 2048
    ticket 2019 | #2021 | QX-2021 | room 1913 | call 555-2019 | at 192.168.1.10 | 1920x1080
    add 1/2 cup | from 1/2 to 3/4 cup | open 24/7 | I rate it 8/10 | on the 3rd floor | the second one
    see logs/2021/03/04.txt | date.today() | last_week | in her 30s | retry after 30s | a 1970s radio
    every Tuesday 10:00 | on Mondays | twice a day | on a Sunday | at 5pm | week 3 of the plan
    I built it in two days | ready in 20 minutes | they can last three hours | I haven't been in a year
    my last year at school | the next day we left | the last week of the course | a Christmas tree
    the Good Friday Agreement | in the third quarter of the game | on 2021-02-30 | the following Monday
"""


@pytest.mark.parametrize(
    ("text", "interval"),
    [row for table in (RELATIVE, NAMED, BOUNDED, TIMED, COMPOSED, BESIDE_OTHER_WORDS) for row in rows(table)],
)
def test_a_phrase_gives_its_interval(text, interval):
    assert read(text) == interval
    assert read(f"{'Some more words come first. ' * 5}{text}. {'And others follow. ' * 5}") == interval


@pytest.mark.parametrize("text", [cell for row in rows(NOT_TIMES) for cell in row])
def test_words_that_only_look_like_a_time_are_not_read(text):
    assert read(text) == ""


@pytest.mark.parametrize("text", [cell for row in rows(FRAGMENTS) for cell in row])
def test_a_piece_of_a_longer_time_is_not_read(text):
    assert read(text) == ""
    assert read(f"It rained yesterday. We said {text}. It will rain tomorrow.") == read("yesterday; tomorrow")


def test_a_named_zone_overrides_the_speakers_offset():
    assert read("on 3 March at 9am PST", offset=TOKYO) == "2023-03-03T17:00:00Z..2023-03-03T17:01:00Z"


def test_yesterday_is_a_date_on_the_speakers_calendar():
    phrase = only("I sold my boat yesterday", now="2022-03-01T00:30+09:00", offset=TOKYO)
    assert (str(phrase.start), str(phrase.until), phrase.precision) == (
        "2022-02-28",
        "2022-03-01",
        Precision.DAY,
    )
    assert list(map(str, phrase.utc_bounds())) == ["2022-02-27T15:00:00Z", "2022-02-28T15:00:00Z"]


def test_a_time_of_day_is_a_real_instant():
    phrase = only("yesterday at 3pm", offset=TOKYO)
    assert str(phrase.start) == "2023-05-16T06:00:00Z"
    assert phrase.utc_bounds() == (phrase.start, phrase.until)


def test_a_now_that_is_only_a_date_is_not_moved_by_the_offset():
    assert read("today", now="2023-05-17", offset=-8 * 3600) == "2023-05-17..2023-05-18"


def test_a_month_is_a_calendar_month():
    assert read("a month ago", now="2024-03-31T12:00Z") == "2024-02-29..2024-03-01"


@pytest.mark.parametrize(
    ("text", "past", "future"),
    rows("""
        in March       | 2023-03..2023-04       | 2024-03..2024-04
        in May         | 2023-05..2023-06       | 2023-05..2023-06
        on Tuesday     | 2023-05-16..2023-05-17 | 2023-05-23..2023-05-24
        on Wednesday   | 2023-05-10..2023-05-11 | 2023-05-17..2023-05-18
        since June     | 2022-06..              | 2022-06..
        last March     | 2023-03..2023-04       | 2023-03..2023-04
    """),
)
def test_prefer_settles_only_what_the_words_leave_open(text, past, future):
    assert (read(text, prefer="past"), read(text, prefer="future")) == (past, future)


def test_on_a_monday_this_weekend_follows_the_preference():
    monday = "2023-05-15T09:00Z"
    assert read("this weekend", now=monday) == "2023-05-13..2023-05-15"
    assert read("this weekend", now=monday, prefer="future") == "2023-05-20..2023-05-22"


def test_another_preference_is_refused():
    with pytest.raises(InvalidInput, match="'present'"):
        find_times("in March", now=NOW, prefer="present")


@pytest.mark.parametrize(
    ("text", "approximate", "unit"),
    [
        ("four weeks ago", True, "week"),
        ("a few days ago", True, "day"),
        ("around 1913", True, "year"),
        ("three days ago", False, "day"),
        ("last month", False, "month"),
    ],
)
def test_a_rounded_count_is_approximate_in_its_unit(text, approximate, unit):
    assert (only(text).approximate, only(text).unit) == (approximate, unit)


def test_slack_widens_only_what_is_approximate():
    assert only("four weeks ago").utc_bounds(slack=1) == (
        Instant.parse("2023-04-12"),
        Instant.parse("2023-04-27"),
    )
    assert only("last week").utc_bounds(slack=1) == only("last week").utc_bounds()


def test_spans_count_characters_in_any_script():
    text = "İyi 😀 京都 since last May, and again on Friday."
    assert [text[slice(*phrase.span)] for phrase in find_times(text, now=NOW)] == ["since last May", "Friday"]


def test_a_time_that_is_empty_or_outside_the_calendar_is_not_read():
    assert read("in 9000 years") == read("9999 centuries ago") == read("the next 0 days") == ""


def test_a_phrase_has_a_greatest_length():
    assert read("the day before Christmas") == "2022-12-24..2022-12-25"
    assert read("the day before " * 3000 + "Christmas") == ""


@given(st.dates(date(1000, 1, 1), date(2199, 12, 31)), st.sampled_from(["%B %d, %Y", "%d %b %Y", "%m/%d/%Y"]))
def test_a_written_date_reads_back(day, spelling):
    assert read(f"It was on {day.strftime(spelling)}.") == f"{day}..{day + timedelta(days=1)}"


WORDS = """the of in on last next this since before after from to between and early end first 31st 0 00 2 29
    99 2019 9999 1.5 2/30 0-0 25:00 3pm a few half week weeks day month years century ago March Feb
    Friday Fridays summer Easter weekend night yesterday 90s BC Q1 h2 - , . 's"""


@settings(max_examples=1500)
@given(
    st.lists(st.sampled_from(WORDS.split()), max_size=7).map(" ".join),
    st.sampled_from(["past", "future"]),
)
def test_any_words_give_well_formed_phrases(text, prefer):
    read_to = 0
    for phrase in find_times(text, now=NOW, offset=TOKYO, prefer=prefer):
        assert phrase.span[0] >= read_to
        read_to = phrase.span[1]
        sides = [side for side in (phrase.start, phrase.until) if side is not None]
        assert sides and sides == sorted(set(sides))
        assert all(period_around(side.micros, phrase.precision) == side for side in sides)
    assert all(found.text == text[slice(*found.span)] for found in find_durations(text))


@pytest.mark.parametrize(
    ("text", "months", "hours", "approximate"),
    [
        ("I've lived here for three years", 36, 0, False),
        ("for a year and a half", 18, 0, False),
        ("for about two weeks", 0, 336, True),
        ("it took half an hour", 0, 0.5, False),
        ("1 year, 2 months and 1 day", 14, 24, False),
        ("3 hours a day", 0, 3, False),
    ],
)
def test_a_duration_is_calendar_months_and_a_rest(text, months, hours, approximate):
    (found,) = find_durations(text)
    assert (found.months, found.micros, found.approximate) == (months, hours * 3_600_000_000, approximate)


@pytest.mark.parametrize(
    "text", ["two days ago", "30 years old", "a 5-year-old", "twice a week", "every 3 days"]
)
def test_ages_rates_and_times_are_not_durations(text):
    assert find_durations(text) == []


def test_a_duration_moves_an_instant_at_the_precision_of_its_unit():
    years, weeks = find_durations("for three years, then for two weeks")
    assert (str(years.before(NOW)), str(weeks.after(NOW))) == ("2020", "2023-05-31")
