"""Files that look odd and are ordinary, imported whole."""

import io

import pytest

import hitherto

HEADER = "subject,relation,object,start,end"


def load(db, text, **options):
    return db.import_file(io.BytesIO(text.encode()), **options)


def test_dates_written_as_midnight_utc_are_whole_days(db):
    load(db, f"{HEADER}\na,r,b,2015-01-01T00:00:00Z,2015-01-31T00:00:00.000+00:00\n")
    assert db.resolve("a", "r", as_of="2015-01-31T12:00").values == ["b"]


def test_an_inclusive_end_at_midnight_among_real_times_is_pointed_out(db):
    receipt = load(db, f"{HEADER}\na,r,b,2015-01-30T16:00Z,2015-01-31T00:00Z\n")
    assert any("inclusive end at 00:00" in note for note in receipt.notes)


def test_a_remark_in_an_unnamed_last_column_costs_no_row_but_a_shifted_row_is_refused(db):
    receipt = load(db, f"{HEADER},\na,r,b,2010,,check this\nAcme, Inc.,r,b,2010,2012,\n")
    assert (receipt.recorded, receipt.refused_by_code) == (1, {"extra_cells": 1})


def test_a_broken_first_line_of_json_lines_is_refused_alone(db, tmp_path):
    (file := tmp_path / "facts.jsonl").write_text(
        '{"entity": "a",\n{"entity": "a", "relation": "r", "value": "v"}\n'
    )
    receipt = db.import_file(file)
    assert (receipt.recorded, receipt.reasons[0].origin.line) == (1, 1)


def test_refused_rows_are_read_again_under_the_first_files_encoding(db, tmp_path):
    refused = tmp_path / "refused.csv"
    db.import_file(
        io.BytesIO(f"{HEADER}\nJosé,r,b,2020,2010\n".encode("cp1252")), encoding="cp1252", refused=refused
    )
    refused.write_bytes(refused.read_bytes().replace(b"2020,2010", b"2010,2020"))
    db.import_file(refused, encoding="cp1252")
    assert [row.entity for row in db.log()] == ["José"]


def test_a_failure_to_write_the_refused_rows_says_that_the_import_is_done(db):
    class FullDisk(io.StringIO):
        def write(self, _):
            raise OSError(28, "No space left on device")

    with pytest.raises(hitherto.Error, match="import itself is done: 1 recorded, 1 refused"):
        load(db, f"{HEADER}\na,r,b,2010,\na,r,c,2020,2010\n", refused=FullDisk())
