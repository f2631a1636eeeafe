import pickle
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hitherto
from hitherto import Instant
from hitherto.model.instant import END_OF_TIME, FIRST, parse_with_offset, period_end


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
    ],
)
def test_an_instant_is_shown_with_the_precision_it_was_given(given_as, shown_as):
    assert str(Instant.parse(given_as)) == shown_as


@pytest.mark.parametrize(
    "when",
    [
        *["", "soon", "2023-02-29", "2023-13", "2023-00", "03-04-05", "01/02/2024", "20240101", "١٩٥٢"],
        *["2024-01-01T25:00", "2024-01-01T10:60", "2024-01-01T10:00+24:00", "-10000", "10001", "9" * 10**6],
        *[True, 1952.0, None, 10**30, 1_700_000_000],
    ],
    ids=lambda when: repr(when)[:24],
)
def test_what_is_no_instant_is_refused_in_a_short_message(when):
    with pytest.raises(hitherto.Error) as refusal:
        Instant.parse(when)
    assert refusal.value.code == "bad_instant"
    assert len(str(refusal.value)) < 200


@given(st.integers(FIRST, END_OF_TIME))
def test_every_instant_reads_back_from_its_text(micros):
    assert Instant.parse(str(Instant(micros))).micros == micros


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
