import csv
import io
import json
import os
import re
from datetime import UTC, datetime

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

import hitherto
from hitherto.formats.formula_guard import guard, unguard
from hitherto.memory.vocabulary import load_vocabulary
from hitherto.text.outline import outline
from hitherto.text.sections import sections


@pytest.fixture
def db():
    with hitherto.open(":memory:", embedder=False) as opened:
        yield opened


@given(st.text("=+-@'\" ;\t\r\na1", max_size=8))
def test_the_guard_against_formulas_is_undone_exactly(text):
    assert unguard(guard(text)) == text


@pytest.mark.parametrize("separator", ",;\t")
def test_an_export_has_no_formula_whatever_separator_the_spreadsheet_expects(db, separator):
    values = ["=1+1", "a;=1+1;", 'a;"=1";', "a\t@SUM(1)", "a\n-1+cmd"]
    db.add(hitherto.Assertion(f"e{n}", "says", value, at="2020") for n, value in enumerate(values))
    db.export(out := io.StringIO(), format="csv")
    cells = [cell for row in csv.reader(io.StringIO(out.getvalue()), delimiter=separator) for cell in row]
    assert [cell for cell in cells if re.match('"*[=+@-]', cell)] == []


def test_a_csv_export_has_a_documents_facts_and_not_its_bookkeeping(db):
    db.put_document("a.md", "# Ada\nborn:: 1815")
    db.note("Ada", "tea", "She likes it.")
    assert db.export(out := io.StringIO(), format="csv") == 1
    assert "Ada,born,1815" in out.getvalue()


def test_a_long_heading_is_not_copied_for_each_section_under_it():
    found = sections(outline(f"# {'x' * 10_000}\n" + "## a\nb\n" * 3))
    assert [len(section.heading) for section in found] == [516] * 3


def test_a_long_name_in_a_memory_graph_is_refused_once(db):
    item = {"type": "entity", "name": "x" * 10_000, "entityType": "", "observations": ["a", "b", "c"]}
    receipt = db.import_file(io.StringIO(json.dumps(item)))
    assert (receipt.recorded, receipt.refused) == (0, 1)


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_a_vocabulary_is_read_as_editors_and_shells_save_it(tmp_path, encoding, end):
    (file := tmp_path / "v.toml").write_bytes(f'[classes]{end}insect = ["guêpe"]{end}'.encode(encoding))
    assert load_vocabulary(file).classes["insect"] == ("guêpe",)


def test_an_export_keeps_its_values_when_a_tool_puts_the_header_in_capitals(db):
    db.import_file(io.StringIO("HITHERTO_ID,ENTITY,RELATION,VALUE,AT\n1,a,b,'=1,2020\n"))
    assert [row.value for row in db.log()] == ["=1"]


def test_zero_with_an_exponent_is_a_number(db):
    line = '{"entity": "a", "relation": "b", "value": 0E-01, "at": "2020"}'
    assert db.import_file(io.StringIO(line)).recorded == 1
    assert db.import_file(io.StringIO(line.replace("0E-01", "0.0"))).duplicate == 1


@pytest.mark.parametrize(
    "saved",
    [
        {"compression": "zstd", "row_group_size": 1},
        {"compression": "gzip", "use_dictionary": False, "data_page_version": "2.0"},
        {"use_dictionary": False, "column_encoding": {"value": "DELTA_BYTE_ARRAY"}, "store_schema": False},
        {"version": "1.0", "use_deprecated_int96_timestamps": True, "store_schema": False},
    ],
)
@pytest.mark.parametrize(
    "text", [pa.string(), pa.large_string(), pa.binary(), pa.dictionary(pa.int8(), pa.string())]
)
def test_parquet_is_read_however_it_was_saved(db, saved, text):
    columns = {"entity": ["Inès", "Bo"], "relation": ["job", "job"], "value": ["Larch", "Birch"]}
    table = pa.table(
        {name: pa.array(cells, text) for name, cells in columns.items()}
        | {
            "at": [datetime(2020, 1, 2, tzinfo=UTC)] * 2,
            "tags": [["x"], []],
            "who": [{"a": "b"}, None],
            "none": [None] * 2,
        }
    )
    parquet.write_table(table, file := io.BytesIO(), **saved)
    db.import_file(io.BytesIO(file.getvalue()))
    assert [(row.entity, row.value, str(row.at)) for row in db.log()] == [
        ("Inès", "Larch", "2020-01-02"),
        ("Bo", "Birch", "2020-01-02"),
    ]


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_terminal_that_is_named_as_the_file_is_sent_no_control_sequence(db):
    db.add([hitherto.Assertion("a", "says", "zq\x1b]0;x\x07\x9b\r\u202eqz", at="2020")])
    screen, device = os.openpty()
    with os.fdopen(screen, "rb", buffering=0) as shown, os.fdopen(device, "wb"):
        db.export(os.ttyname(device), format="csv")
        shown.readline()
        assert rb"zq\u001b]0;x\u0007\u009b\u000d\u202eqz" in shown.readline()
