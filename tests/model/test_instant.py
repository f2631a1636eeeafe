import pickle
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hitherto
from hitherto import Instant
from hitherto.model.instant import END_OF_TIME, FIRST, Precision, parse_with_offset, period_around, period_end


@pytest.mark.parametrize(
    ("given_as", "shown_as"),
    [
        (1952, "1952"),
        ("1952", "1952"),
        ("1952-03", "1952-03"),
        (" 1952-3-4 ", "1952-03-04"),
        (date(1952, 3, 4), "1952-03-04"),
        ("360", "0360"),
        ("-405", "-0405"),
        ("44 BC", "-0043"),
        ("0000-02-29", "0000-02-29"),
        ("-9999-01-01", "-9999-01-01"),
        ("2024-03-09 20:00", "2024-03-09T20:00:00Z"),
        ("2024-03-10T01:30+09:00", "2024-03-09T16:30:00Z"),
        ("2024-03-10t01:30:00.5-0530", "2024-03-10T07:00:00.500000Z"),
        ("2024-03-10T01:30:00.123456789Z", "2024-03-10T01:30:00.123456Z"),
        ("2024-02-28T24:00", "2024-02-29T00:00:00Z"),
        (datetime(2024, 1, 1, 9, tzinfo=timezone(timedelta(hours=9))), "2024-01-01T00:00:00Z"),
        (datetime(2024, 1, 1, 9), "2024-01-01T09:00:00Z"),  # noqa: DTZ001
        ("Unknown", "unknown"),
        (" " * 60 + "9999", "9999"),
        ("10000", "+10000"),
        ("360-03", "0360-03"),
        ("2016-12-31T23:59:60", "2017-01-01T00:00:00Z"),
        ("2024-03-10T23:59:59+23:59", "2024-03-10T00:00:59Z"),
        ("-10000-12-31T23:59:59.999999Z", "-10000-12-31T23:59:59.999999Z"),
    ],
)
def test_an_instant_is_shown_with_the_precision_it_was_given(given_as, shown_as):
    assert str(Instant.parse(given_as)) == shown_as


@pytest.mark.parametrize(
    "when",
    [
        *["", "soon", "2023-02-29", "2023-13", "2023-00", "03-04-05", "01/02/2024", "20240101", "١٩٥٢"],
        *["2024-01-01T25:00", "2024-01-01T10:60", "2024-01-01T10:00+24:00", "-10000", "10001", "9" * 10**6],
        *["2024-01-01T10:00:61", "2024-01-01T10:00+01:60", " " * 61 + "1952"],
        *[True, 1952.0, None, 10**30, 1_700_000_000],
    ],
    ids=lambda when: repr(when)[:24],
)
def test_what_is_no_instant_is_refused_in_a_short_message(when):
    with pytest.raises(hitherto.Error) as refusal:
        Instant.parse(when)
    assert refusal.value.code == "bad_instant"
    assert len(str(refusal.value)) < 200


@settings(max_examples=30)
@given(st.integers(FIRST, END_OF_TIME))
def test_every_instant_reads_back_from_its_text(micros):
    assert Instant.parse(str(Instant(micros))).micros == micros


@settings(max_examples=30)
@given(st.datetimes(timezones=st.just(UTC)))
def test_the_calendar_agrees_with_datetime(moment):
    instant = Instant.parse(moment.isoformat())
    assert (instant.to_datetime(), instant.year, hash(instant)) == (moment, moment.year, hash(moment))
    assert instant == moment


@pytest.mark.parametrize(
    ("period", "end"),
    [
        ("1969", "1970"),
        ("2024-02", "2024-03"),
        ("2024-12", "2025"),
        ("2024-02-28", "2024-02-29"),
        ("-1", "0"),
    ],
)
def test_a_period_ends_where_the_next_begins(period, end):
    assert period_end(Instant.parse(period)) == Instant.parse(end).micros


def test_an_unknown_start_is_before_every_instant():
    assert (
        Instant.parse("unknown") < Instant.parse(-9999) < Instant.parse(1) < datetime(1970, 1, 1, tzinfo=UTC)
    )


@pytest.mark.parametrize("when", ["unknown", -44])
def test_what_no_datetime_can_hold_says_so(when):
    with pytest.raises(hitherto.Error, match="has no datetime"):
        Instant.parse(when).to_datetime()


def test_the_offset_that_was_given_is_available():
    assert parse_with_offset("2022-03-01T00:30-03:30")[1] == -12_600


def test_instants_and_errors_cross_process_boundaries():
    assert str(pickle.loads(pickle.dumps(Instant.parse("1952-03")))) == "1952-03"
    assert pickle.loads(pickle.dumps(hitherto.Error("why", "some_code"))).code == "some_code"


@pytest.mark.parametrize(
    ("when", "advice"),
    [
        ("soon", "Write it as 1952"),
        ("9" * 100, "Write it as 1952"),
        (1.5, "Give a string"),
        ("03-04-05", "year first"),
        ("2023-02-29", "no such date"),
        ("2023-02-28T25:00", "no such time"),
        (10001, "Years run"),
    ],
)
def test_a_refusal_shows_what_was_given_and_what_is_wrong(when, advice):
    for read in (Instant.parse, parse_with_offset):
        with pytest.raises(hitherto.Error, match=f"^Can't read the time .'?{str(when)[:20]}.*{advice}"):
            read(when)


@pytest.mark.parametrize("when", ["2024", 2024, "44 BC", "unknown", date(2024, 1, 1), Instant(0)])
def test_what_has_no_time_of_day_has_no_offset(when):
    assert parse_with_offset(when)[1] == 0


def test_a_datetime_keeps_its_offset_and_is_exact():
    instant, offset = parse_with_offset(datetime(2024, 1, 1, tzinfo=timezone(timedelta(hours=9))))
    assert (instant.precision, offset) == (Precision.EXACT, 32_400)
    assert Instant.parse("2024-01-01T09:00").precision is Precision.EXACT


@pytest.mark.parametrize(
    ("precision", "period", "end"),
    [
        (Precision.YEAR, "2024", "2025"),
        (Precision.MONTH, "2024-11", "2024-12"),
        (Precision.DAY, "2024-11-05", "2024-11-06"),
        (Precision.EXACT, "2024-11-05T06:07:08Z", "2024-11-05T06:07:08.000001"),
    ],
)
def test_an_instant_lies_in_one_period_of_each_precision(precision, period, end):
    around = period_around(Instant.parse("2024-11-05T06:07:08").micros, precision)
    assert (repr(around), around) == (f"Instant({period!r})", Instant.parse(period))
    assert period_end(around) == Instant.parse(end).micros


def test_an_instant_compares_with_instants_and_aware_datetimes_only():
    instant, naive = Instant.parse(2024), datetime(2024, 1, 1)  # noqa: DTZ001
    assert instant == Instant.parse("2024-01-01") == naive.replace(tzinfo=UTC)
    assert not instant < Instant.parse("2024-01-01")
    assert instant not in (naive, "2024", Instant.parse(2025))
    with pytest.raises(TypeError):
        _ = instant < naive


def test_datetime_covers_the_years_1_to_9999_and_every_instant_has_a_hash():
    first = datetime(1, 1, 1, tzinfo=UTC)
    assert (Instant.parse(1).to_datetime(), hash(Instant.parse(1))) == (first, hash(first))
    outside = [Instant.parse(when) for when in (0, 10000, "unknown")]
    assert len(set(map(hash, outside))) == 3
    for instant in outside:
        with pytest.raises(hitherto.Error) as refusal:
            instant.to_datetime()
        assert refusal.value.code == "outside_datetime"


def test_an_unknown_start_has_no_year():
    assert Instant.parse("-44-03-15").year == -44
    with pytest.raises(hitherto.Error, match="has no year") as refusal:
        _ = Instant.parse("unknown").year
    assert refusal.value.code == "unknown_instant"
