import gzip
import io
import sys
from datetime import date, datetime, time

import pytest
import xlsxwriter

import hitherto
from hitherto import limits

NAMES = ["Company No", "Officer", "Appointed"]
OPTIONS = {"facts": "{company_no} director @{officer}", "at": "appointed"}
ADA = ["007", "ada", date(2015, 3, 4)]
READ = [("007", "ada", "2015-03-04")]


def workbook(*rows, merges=(), others=None, **settings):
    """A cell is a value, or a value and its number format."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yyyy", **settings}) as book:
        for title, sheet_rows in {**(others or {}), "Officers": rows}.items():
            sheet = book.add_worksheet(title)
            for merge in merges if title == "Officers" else ():
                sheet.merge_range(merge, "")
            for number, row in enumerate(sheet_rows):
                for place, cell in enumerate(row):
                    value, form, *result = cell if isinstance(cell, tuple) else (cell, None)
                    sheet.write(number, place, value, form and book.add_format({"num_format": form}), *result)
    return io.BytesIO(file.getvalue())


@pytest.fixture
def load():
    def load(file, **options):
        with hitherto.open(":memory:") as db:
            receipt = db.import_file(file, **{**OPTIONS, **options})
            return [(row.entity, row.value, str(row.at)) for row in db.log()], receipt

    return load


def test_titles_gaps_totals_and_repeated_headers_are_passed_over(load):
    file = workbook(
        ["Officers"], [], ["", *NAMES], [], ["", *NAMES], ["", *ADA], ["Total", 1], merges=["A1:D1"]
    )
    rows, receipt = load(file)
    assert (rows, receipt.refused) == (READ, 0)
    assert "line 1 ('Officers'), line 7 ('Total')" in receipt.notes[-1]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ((7, "00000000"), "00000007"), ((123456, "000"), "123456"), ((7, '"SC"0000'), "SC0007"),
        ((12345, "000\\-0000"), "001-2345"), ((1200, "#,##0.00"), "1200"), (0.1 + 0.2, "0.3"),
        (123456789012345, "123456789012345"), (("=6+1", "000", 7), "007"), (True, "true"),
    ],
)  # fmt: skip
def test_an_id_is_what_the_sheet_shows(load, cell, text):
    assert load(workbook(NAMES, [cell, *ADA[1:]]))[0][0][0] == text


@pytest.mark.parametrize(
    ("cell", "start"),
    [
        ((date(2015, 3, 1), "mmm-yy"), "2015-03"), ((date(2015, 3, 1), "d mmm yy"), "2015-03-01"),
        ((datetime.combine(date(2015, 3, 4), time(9, 30)), "d/m/yy hh:mm"), "2015-03-04T09:30:00Z"),
        ("14/03/2015", "2015-03-14"), (2015, "2015"), (("=NA()", None, "#N/A"), "unknown"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("date_1904", [False, True])
def test_a_date_is_what_the_sheet_shows(load, cell, start, date_1904):
    assert load(workbook(NAMES, [*ADA[:2], cell], date_1904=date_1904))[0][0][2] == start


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (("=X!A1", None, "#REF!"), "error #REF!"),
        ("=6+1", "never calculated"),
        (("=6+1", None, ""), "never calculated"),
        (10**17, "digits are lost"),
    ],
)
@pytest.mark.parametrize(
    "options", [{}, {"facts": (), "columns": "entity=company_no,relation=role,object=officer"}]
)
def test_a_spoilt_cell_refuses_its_row_only_if_it_is_used(load, cell, message, options):
    file = workbook([*NAMES, "Role", "Note"], [cell, *ADA[1:], "director"], [*ADA, "director", cell])
    rows, receipt = load(file, **options)
    assert (rows, receipt.reasons[0].origin.line) == (READ, 2)
    assert message in receipt.reasons[0].message


def test_merged_cells_head_their_columns_and_fill_their_rows(load):
    file = workbook(
        ["Company", "", "Officer", "", "Appointed"], ["No", "Name", "Name", "Role"],
        ["007", "Acme", "ada", "x", 2015], ["", "", "bo", "x", 2016],
        merges=["A1:B1", "C1:D1", "E1:E2", "A3:A4"],
    )  # fmt: skip
    rows, receipt = load(file, facts="{company no} {role} @{officer name}")
    assert (rows, receipt.refused) == ([("007", "ada", "2015"), ("007", "bo", "2016")], 0)


def test_the_sheet_with_the_columns_is_read_and_two_need_a_choice(load):
    assert load(workbook(NAMES, ADA, others={"Cover": [["Read me"]], "Empty": []}))[0] == READ
    file = workbook(NAMES, ADA, others={"Former": [NAMES, ["008", "bo", 1999]]})
    with pytest.raises(hitherto.Error, match=r"'Former', 'Officers' each have .* --sheet"):
        load(io.BytesIO(file.getvalue()))
    assert load(io.BytesIO(file.getvalue()), sheet=2)[0] == READ
    assert len(load(io.BytesIO(file.getvalue()), sheet=["former", "officers"])[0]) == 2
    with pytest.raises(hitherto.Error, match="has no sheet 'Now'"):
        load(file, sheet="Now")


def test_a_gzipped_workbook_is_read(load):
    assert load(io.BytesIO(gzip.compress(workbook(NAMES, ADA).getvalue())))[0] == READ


@pytest.mark.parametrize("limit", ["WORKBOOK_BYTES", "WORKBOOK_TEXT_BYTES"])
def test_a_workbook_that_unpacks_to_too_much_is_refused(load, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 50_000)
    file = workbook(NAMES, ADA, ["a" * 30_000, "b" * 30_000])
    assert len(file.getvalue()) < 10_000
    with pytest.raises(hitherto.Error, match=r"unpacks to .* the limit is 50,000"):
        load(file)


def test_a_workbook_that_is_cut_short_is_refused(load):
    with pytest.raises(hitherto.Error, match="Can't read stream as a workbook"):
        load(io.BytesIO(workbook(NAMES, ADA).getvalue()[:-300]))


def test_without_the_extra_the_error_has_the_pip_line(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(hitherto.Error, match=r"pip install 'hitherto\[xlsx\]'"):
        load(workbook(NAMES, ADA))
