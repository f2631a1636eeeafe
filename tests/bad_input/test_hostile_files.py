import csv
import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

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
