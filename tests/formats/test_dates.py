import tracemalloc
from datetime import date, timedelta

import pytest

from hitherto.errors import FileError
from hitherto.formats.options import ImportOptions
from hitherto.formats.reading import FileRows
from hitherto.formats.source import open_source
from hitherto.store import spool


def table(*spans):
    return "entity\trelation\tvalue\tstart\tend\n" + "".join(f"e\tr\tv\t{span}\n" for span in spans)


@pytest.mark.parametrize(
    ("meant", "spellings"),
    [
        (
            "1952",
            ["1952", " 1952 ", "1952.0", "1952-##-##", "1952-00-00", "1952-XX-XX", "AD 1952", "１９５２"],
        ),
        ("1952-03", ["1952-03", "1952-03-##", "1952/3", "03/1952", "03.1952", "March 1952", "Mar-52"]),
        ("1952-03-14", ["1952/03/14", "1952.3.14", "19520314", "14/03/1952", "3/14/1952", "14. 3. 1952"]),
        (
            "1952-03-14",
            ["14 Mar 1952", "March 14th, 1952", "14-MAR-52", "Friday, 14 March 1952", "14MAR1952"],
        ),
        ("1952-03-14", ["14. März 1952", "14 de marzo de 1952", "1952年3月14日", "1952–03–14", "3/14/52"]),
        ("1952-03-14", ["19067", "19067.0", "1952-03-14 00:00:00", "3/14/1952 12:00:00 AM", "1952-Mar-14"]),
        ("2015-03-14T18:00:00Z", ["2015-03-14 18:00", "3/14/2015 6:00 PM", "14 Mar 2015, 6pm", "42077,75"]),
        ("2015-03-14T18:00:00Z", ["2015-03-14T23:30:00+0530", "Sat, 14 Mar 2015 14:00:00 -0400"]),
        ("2015-03-14T18:00:00Z", ["2015-03-14 19:00 CET", "2015-03-14 20:00 GMT+2", "20150314T180000Z"]),
        ("2015-03-14T18:00:00Z", ["1426356000", "1426356000000", "2015-03-14T19:00+01:00[Europe/Paris]"]),
        ("2015-03-14", ["2015-03-14T00:00:00Z"]),
        ("2015-03-14T18:00:00.250000Z", ["2015-03-14 18:00:00.25"]),
        ("0360", ["360", "360-##-##", "0360"]),
        ("0097", ["97", "97-##-##"]),
        ("0360-05-06", ["360-05-06"]),
        ("-0405", ["-405", "-405-##-##", "406 BC", "−405"]),
        ("-0043-03-15", ["-0043-03-15"]),
        ("9999-12-31", ["9999-12-31", "2958465", "12/31/9999"]),
        ("unknown", ["", "####-##-##", "N/A", "NULL", "?", "-", "NaT", "\\N", "0000-00-00", "Unknown"]),
    ],
)
def test_a_spelling_gives_the_instant_that_it_means_at_its_precision(read, meant, spellings):
    assert {text: read(table(text)).column("at") for text in spellings} == {t: [meant] for t in spellings}


@pytest.mark.parametrize(
    "text",
    [
        *("19##-##-##", "195#-##-##", "1950s", "307-13047-09", "1952-##-14", "2023-02-30", "31/31/2020"),
        *("########", "#REF!", "March 15", "15-Mar", "2015.5", "2015-16", "c. 1950", "0", "05", "99999"),
        *("201503", "2015-03-14 25:00", "2015-03-14 13:00 PM", "2015-03-14 09:00 CST", "present", "9" * 500),
        *("1 Jan 2015 - 3 Feb 2016", "44 March BC", "March 2015 10:00", "1e3"),
    ],
)
def test_what_is_no_exact_date_refuses_its_row_alone(read, text):
    result = read(table(text, "2001-02-03"))
    assert result.codes == {2: "bad_instant"}
    assert result.column("at") == ["2001-02-03"]


@pytest.mark.parametrize("text", ["", "####-##-##", "present", "Ongoing", "n/a", "null", "—"])
def test_an_end_that_is_not_stated_is_open(read, text):
    assert read(table(f"2001\t{text}")).column("through") == [None]


@pytest.mark.parametrize(("witness", "meant"), [("25/12/2020", "2020-02-01"), ("12/25/2020", "2020-01-02")])
def test_one_date_in_any_date_column_settles_the_order_of_all(read, witness, meant):
    result = read(table(*["01/02/2020"] * 600, f"2019\t{witness}", "01/02/2020"))
    assert result.column("at") == [meant] * 600 + ["2019", meant]
    assert result.lines == list(range(2, 604))
    assert witness in result.notes


def test_an_order_that_stays_open_stops_and_names_the_flag(read):
    text = table("05/05/2020", "01/02/2020", "2020-12-25")
    with pytest.raises(FileError, match=r"line 3.*--date-order dmy or --date-order mdy"):
        read(text)
    assert read(text, date_order="mdy").column("at") == ["2020-05-05", "2020-01-02", "2020-12-25"]


def test_two_orders_in_one_file_stop_it_unless_one_is_named(read):
    text = table("25/12/2020", "01/02/2020", "12/25/2020")
    with pytest.raises(FileError, match=r"line 4.*different orders"):
        read(text)
    assert read(text, date_order="dmy").codes == {4: "bad_instant"}


def test_three_short_numbers_with_dashes_may_have_the_year_first(read):
    with pytest.raises(FileError, match="--date-order ymd"):
        read(table("15-03-14"))
    assert read(table("15-03-14", "98-10-30")).column("at") == ["2015-03-14", "1998-10-30"]


def test_the_century_of_short_years_is_stated_and_can_be_moved(read):
    text = table("14/3/49", "14/3/50")
    assert read(text).column("at") == ["2049-03-14", "1950-03-14"]
    assert "1950 to 2049" in read(text).notes
    assert read(text, century_start=1900).column("at") == ["1949-03-14", "1950-03-14"]


def test_five_digits_among_years_are_a_slip_not_a_serial(read):
    result = read(table("20155", "2015", "2016"))
    assert (result.codes, result.column("at")) == ({2: "bad_instant"}, ["2015", "2016"])


def test_four_digits_among_serials_are_not_taken_for_a_year(read):
    text = table("1827", "42077", "42078")
    with pytest.raises(FileError, match="--date-numbers excel"):
        read(text)
    assert read(text, date_numbers="excel").column("at") == ["1904-12-31", "2015-03-14", "2015-03-15"]


def test_midnight_is_a_moment_where_other_dates_have_times(read):
    result = read(table("2015-03-14 00:00:00", "2015-03-15 09:30:00"))
    assert result.column("at") == ["2015-03-14T00:00:00Z", "2015-03-15T09:30:00Z"]


def test_waiting_for_the_order_does_not_hold_the_rows_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "_ROWS_IN_MEMORY", 2_000)

    def peak(count):
        path = tmp_path / "late.tsv"
        path.write_text(table(*["01/02/2020"] * count, "25/12/2020").replace("\tv\t", f"\t{'v' * 400}\t"))
        tracemalloc.start()
        with open_source(path) as source:
            assert sum(1 for _ in FileRows(source, ImportOptions()).rows) == count + 1
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(16_000) < 1.5 * peak(4_000)


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%d %B %Y", "%b %d, %Y", "%Y%m%d"])
def test_every_day_of_a_leap_year_survives_a_spelling(read, form):
    days = [date(2012, 1, 1) + timedelta(n) for n in range(366)]
    assert read(table(*(day.strftime(form) for day in days))).column("at") == [str(day) for day in days]
