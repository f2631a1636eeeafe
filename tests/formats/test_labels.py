import gzip
import io
import json

import pytest
from click.testing import CliRunner

import hitherto
from hitherto.cli import group
from hitherto.formats.labels import label_rows

EXPECTED = [("Q1", "label", "Inès Vance"), ("Q1", "alias", "Nessie"), ("Q2", "label", "Larch")]


@pytest.mark.parametrize(
    "content",
    [
        "Q1\tInès Vance\tNessie\nQ2\tLarch\n".encode(),
        gzip.compress("Q1\tInès Vance\tNessie\r\n\r\nQ2\tLarch\t".encode(), mtime=0),
        'id,description,name,aliases\nQ1,"a, b",Inès Vance,Nessie|\nQ2,c,Larch\n'.encode("utf-8-sig"),
        "Entity ID;Label;Alt label\nQ1;Inès Vance;Nessie\nQ2;Larch;\n".encode("utf-16"),
        "Our names,,\n\nid,label,aliases\nQ1,Inès Vance,Nessie\nQ2,Larch,\n".encode(),
        "sep=;\naliases;label;id\nNessie;Inès Vance;Q1\n;Larch;Q2\n".encode(),
        '"Q1"\t"Inès Vance"\t"Nessie"\n"Q2"\t"Larch"\n'.encode(),
        json.dumps({"Q1": ["Inès Vance", "Nessie"], "Q2": "Larch"}).encode(),
    ],
)
def test_each_layout_gives_the_same_labels_once(tmp_path, content):
    (file := tmp_path / "labels").write_bytes(content)
    with hitherto.open(":memory:") as db:
        assert (db.import_labels(file).recorded, db.import_labels(file).duplicate) == (3, 3)
        assert [(row.entity, row.relation, row.value) for row in db.log()] == EXPECTED


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("Q1\tInes\nQ2\n", "line 2"),
        ('{"Q1": 7}', "Q1"),
        ("{", "JSON"),
        ("", "empty"),
        ('[{"id": "Q1", "label": "A"}]', "JSON object"),
        ('```json\n{"Q1": "A",\n"Q2": "B"}\n```', "JSON"),
    ],
)
def test_a_bad_file_names_the_place_and_writes_nothing(tmp_path, text, place):
    (file := tmp_path / "labels").write_text(text)
    with hitherto.open(":memory:") as db:
        with pytest.raises(hitherto.Error, match=place):
            db.import_labels(file)
        assert list(db.log()) == []


def test_import_takes_facts_and_labels_and_ask_shows_both(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "facts.csv").write_text("subject,relation,object,start\nQ1,P1,Q2,2020\n")
    (tmp_path / "labels.tsv").write_text('Q1\tInes\nQ2\t"Old" Larch\nP1\temployer\n')

    def run(*arguments):
        return CliRunner().invoke(group, [*arguments, "--db", "store.db"])

    assert run("import", "facts.csv", "--labels", "missing.tsv").exit_code == 1
    assert not (tmp_path / "store.db").exists()
    assert json.loads(run("import", "facts.csv", "--labels", "labels.tsv", "--json").stdout)["recorded"] == 1
    assert 'Answer: "Old" Larch (Q2)' in run("ask", "Where does Ines work?").stdout
    assert json.loads(run("ask", "Where does Ines work?", "--json").stdout)["values"] == ["Q2"]


def test_a_spreadsheets_quotes_between_tabs_come_off_and_a_titles_stay():
    text = 'Q1\t"Vance, Inès"\nQ2\t"""Old"" Larch"\nQ3\t"Tides"\n'
    assert [row["value"] for row in label_rows(io.StringIO(text))] == [
        "Vance, Inès",
        '"Old" Larch',
        '"Tides"',
    ]


def test_a_file_of_aliases_alone_gives_no_label():
    rows = label_rows(io.StringIO("id,aliases\nQ1,Nessie|Ness\n"))
    assert [(row["relation"], row["value"]) for row in rows] == [("alias", "Nessie"), ("alias", "Ness")]
