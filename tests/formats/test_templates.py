import io
import json

import pytest

import hitherto

HEADER = "Company No,Company,Role,Officer ID,Name,Appointed,Resigned\n"
ADA = "007,Acme,director,P1,Ada,14/03/2015,\n"
OFFICERS = {"facts": "{company_no} {role} @{officer_id}", "at": "appointed", "through": "resigned"}
LABELLED = {**OFFICERS, "label_columns": {"company_no": "company", "officer_id": "name"}}


def triples(read):
    return [(row["entity"], row["relation"], row["value"]) for row in read.rows]


def test_each_template_makes_a_fact_and_a_repeated_label_comes_once(read):
    file = read(HEADER + ADA + "007,Acme,secretary,P2,Bo,01/02/2016,2019\n", **LABELLED)
    assert triples(file) == [
        ("007", "director", "P1"), ("007", "label", "Acme"), ("P1", "label", "Ada"),
        ("007", "secretary", "P2"), ("P2", "label", "Bo"),
    ]  # fmt: skip
    assert file.column("names") == [True, False, False, True, False]
    assert file.column("at") == ["2015-03-14", None, None, "2016-02-01", None]
    assert file.column("through") == [None, None, None, "2019", None]


def test_a_record_whose_dates_wait_for_a_later_one_is_read_once(read):
    facts = ["{company_no} named {company} at=-", OFFICERS["facts"]]
    file = read(HEADER + ADA.replace("14/", "01/") + ADA, facts=facts, at="appointed")
    assert file.column("at") == [None, "2015-03-01", None, "2015-03-14"]


def test_a_template_may_join_columns_pad_ids_and_have_its_own_dates(read):
    file = read(
        'no,first,middle,last,since\n7,Ada,,Byron,2015\n="08",Bo,C,Dahl,\n',
        facts='company:{no:04} "is run by" "{first} {middle} {last}" at={since} evidence="row {no}"',
    )
    assert triples(file) == [
        ("company:0007", "is run by", "Ada Byron"),
        ("company:0008", "is run by", "Bo C Dahl"),
    ]
    assert (file.column("at"), file.column("evidence")) == (["2015", "unknown"], ["row 7", "row 08"])


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (",Acme,director,P1,Ada,2015,", "blank_field"),
        ("007,Acme,director,,Ada,2015,", "blank_field"),
        ("007,Acme,director,NULL,Ada,2015,", "blank_field"),
        ("007,Acme,,P1,Ada,2015,", "blank_field"),
        ("1.23457E+11,Acme,director,P1,Ada,2015,", "rounded_id"),
        ("007,Acme,director,P1,Ada,soon,", "bad_instant"),
    ],
)
def test_half_a_fact_is_refused(read, line, code):
    assert read(HEADER + line, **OFFICERS).codes == {2: code}


def test_a_blank_value_gives_no_fact_and_is_counted(read):
    file = read(HEADER + "007,Acme,,,,,\n", **OFFICERS)
    assert (file.rows, file.codes) == ([], {})
    assert "blank 'officer_id', which gave no fact from it: 1." in file.notes


def test_spellings_that_would_split_a_relation_or_an_id_are_pointed_out(read):
    notes = read(HEADER + ADA + ADA.replace("director,P", "Director.,Ｐ"), **OFFICERS).notes
    assert "different relations: 'director', 'Director.'" in notes and "full-width" in notes


def test_a_total_is_skipped_but_a_company_called_total_is_not(read):
    file = read(
        "name,staff,town\nTotal,90,Paris\n#12,3,\nTotal,93,\nSource: us,,\n", facts="{name} staff {staff}"
    )
    assert triples(file) == [("Total", "staff", "90"), ("#12", "staff", "3")]


def test_templates_read_json_one_column_and_a_file_with_no_header(read):
    expected = [("7", "type", "company")]
    assert triples(read('[{"No": 7, "tags": []}]', facts="{no} type company")) == expected
    assert triples(read("no\n7\n", facts="{no} type company")) == expected
    assert triples(read("7,a,b\n", facts="{no} type company", columns="no,x,y")) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"facts": "{company} {role}"}, "Give an entity, a relation and a value"),
        ({"facts": "{company} {role} {name"}, "close each brace"),
        ({"facts": "{company} run by {name}"}, 'in "quotes"'),
        ({"facts": "company role name"}, "names no column"),
        ({"facts": "{company} {post} {name}"}, "no column 'post'.*It has: 'Company No'"),
        ({**OFFICERS, "at": "joined"}, "no column 'joined'"),
        ({**OFFICERS, "label_columns": "name"}, "officer_id=name"),
        ({"label_columns": "officer_id=name"}, "goes with --fact"),
        ({"effective": "2025"}, "go with --snapshot"),
    ],
)
def test_a_mistaken_mapping_says_what_is_wrong(read, options, message):
    with pytest.raises(hitherto.Error, match=message):
        read(HEADER + ADA, **options)


def test_two_columns_of_one_name_are_not_guessed_between(read):
    with pytest.raises(hitherto.Error, match="Columns 2 and 3 could each be 'name'"):
        read("id,Name,Name\n1,a,b\n", facts="{id} called {name}")


def load(db, text, effective, **options):
    return db.import_file(io.StringIO(HEADER + text), snapshot="register", effective=effective, **options)


def test_a_new_name_changes_the_label_and_not_the_identity(db):
    load(db, ADA, "2025-01-31", **LABELLED)
    assert load(db, ADA.replace("Ada", "Ada King"), "2025-02-28", **LABELLED).recorded == 1
    load(db, "", "2025-03-31", **LABELLED)
    assert [db.resolve("P1", "label", as_of=when).values for when in ("2016", None)] == [
        ["Ada"],
        ["Ada King"],
    ]
    assert [(str(term.at), str(term.until)) for term in db.history("007", "director")] == [
        ("2015-03-14", "2025-03-31")
    ]


def test_in_a_snapshot_a_blank_start_is_the_snapshots_date(db):
    load(db, ADA.replace("14/03/2015", ""), "2025-01-31", **OFFICERS)
    assert str(db.resolve("007", "director").held[0].at) == "2025-01-31"


@pytest.mark.parametrize(
    "options", [OFFICERS, {"columns": "entity=company_no,relation=role,object=officer_id", "at": "appointed"}]
)
@pytest.mark.parametrize(
    ("bad", "ended"), [(ADA.replace("14/03/2015", "soon"), 1), ('007,"Acme,director\n', 0)]
)
def test_a_line_that_cannot_be_read_does_not_vanish(db, options, bad, ended):
    load(db, ADA + ADA.replace("P1", "P2"), "2025-01-31", **options)
    receipt = load(db, bad, "2025-02-28", **options)
    assert (receipt.refused, receipt.ended) == (1, ended)
    assert "P1" in db.resolve("007", "director").values


def test_a_wide_row_is_written_once_among_the_refused(db):
    refused = io.StringIO()
    receipt = db.import_file(io.StringIO(HEADER + ADA.replace("007", "")), refused=refused, **LABELLED)
    assert (receipt.refused, refused.getvalue().count("Acme")) == (2, 1)


def test_a_saved_mapping_reads_the_next_file_and_yields_to_what_is_given(db, tmp_path):
    saved = tmp_path / "officers.json"
    load(db, ADA, "2025-01-31", save_mapping=saved, **LABELLED)
    assert json.loads(saved.read_text()) == {**LABELLED, "snapshot": "register"}
    assert db.import_file(io.StringIO(HEADER + ADA), mapping=saved).duplicate == 3
    assert db.import_file(io.StringIO(HEADER + ADA), mapping=saved, snapshot="other").added == 3


@pytest.mark.parametrize("text", ["[]", "{", '{"fact": "x"}', '{"facts": [1]}', '{"known": "2020"}'])
def test_a_broken_mapping_is_refused(db, text):
    with pytest.raises(hitherto.Error) as error:
        db.import_file(io.StringIO(HEADER + ADA), mapping=io.StringIO(text))
    assert error.value.code == "bad_mapping"
